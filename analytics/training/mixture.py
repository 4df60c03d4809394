"""Draw a round of training from the corpus, and turn it into targets."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chatvane_analytics.sentiment.opinion import HEADS, OUTPUTS
from chatvane_analytics.sentiment.reading import Reader
from chatvane_analytics.sentiment.score import KINDS, LABELS
from training.corpus import CHAT, Example

Floats = NDArray[np.float32]

_NEUTRAL = LABELS.index("neutral")
_PROBLEM, _REQUEST, _QUESTION, _OTHER = range(len(KINDS))
_HEAD_WEIGHTS = (1.0, 0.7, 0.4, 0.3)
# SemEval's organisers sampled few negative tweets (16%). These rates even the three moods out.
_SEMEVAL_RATES = (1.5, 0.62, 0.52)
# Tweets and Reddit comments have no kind, but few are about a product. As a weak guess, that
# teaches that anger at politics, sport or a film is no complaint.
_GUESSED = ("semeval", "goemotions")
_GUESS_WEIGHT = 0.08
# In public sets laughter and thanks mean a positive mood. Around a fault or a question they don't.
_AROUND = {
    _PROBLEM: (
        *("lol {}", "lmao {}", "haha {}", "{} lol", "{} 😂", "{} 😅", "{} :)", "{} 💀", "{} 🙃", "{} :("),
        *("hey guys, {}", "Hi all! {}", "hmm {}", "ok so {}", "thanks, but {}", "great, {}", "wow {}"),
        *("{}, any ideas?", "{}. Is that normal?", "{}, anyone else?", "{}. Thanks!", "{} pls help"),
    ),
    _QUESTION: ("hey guys, {}", "Hi all! {}", "hmm {}", "btw {}", "{} thanks", "{} 🤔", "{} :)"),
    _REQUEST: ("hey, {}", "also {}", "btw {}", "{} 🙏", "{} :)", "{} lol", "{}. Thanks"),
}
_ASKING = re.compile(r"(?i)(?:wh\w+|how|is|are|does|do|can|any\w*) ")


class Lessons(NamedTuple):
    """Token ids, with the probabilities to learn and the weight of each head."""

    tokens: list[list[int]]
    targets: Floats
    weights: Floats


def draw(examples: Sequence[Example], rates: Mapping[str, float], rng: random.Random) -> list[Example]:
    """Take each source's examples `rates[source]` times on average, varying those from chat."""
    filler = defaultdict(list)
    for example in examples:
        if example.classes == (_NEUTRAL, _OTHER, 0, 0) and 4 <= len(example.text.split()) <= 20:
            filler[example.source].append(example.text)
    drawn = []
    for example in examples:
        rate = rates.get(example.source, 0.0)
        if example.source == "semeval" and example.mood is not None:
            rate *= _SEMEVAL_RATES[example.mood]
        for _ in range(int(rate + rng.random())):
            if example.source in CHAT and not example.foreign:
                drawn.append(example._replace(text=vary(example, filler[example.source], rng)))
            else:
                drawn.append(example)
    return drawn


def vary(example: Example, filler: Sequence[str], rng: random.Random) -> str:
    """Change what doesn't bear on the labels: a neutral sentence beside it, a mention, punctuation."""
    text = example.text
    if example.kind in _AROUND and rng.random() < 0.15:
        text = rng.choice(_AROUND[example.kind]).format(text)
    if example.kind == _QUESTION and _ASKING.match(text) and rng.random() < 0.15:
        text = text.removesuffix("?")
    if filler and rng.random() < 0.12:
        first, second = rng.sample([text, rng.choice(filler)], 2)
        text = f"{first}{'.' if first[-1].isalnum() else ''} {second}"
    if rng.random() < 0.1:
        text = f"@user {text}"
    if rng.random() < 0.12:
        text = text.replace("'", "")
    if rng.random() < 0.25:
        text = f"{text}." if text[-1:].isalnum() else text.removesuffix(".")
    return text


def lessons(examples: Sequence[Example], reader: Reader, *, guess: bool = True) -> Lessons:
    """Give each known class a target of 1, and each unknown head no weight."""
    targets = np.zeros((len(examples), OUTPUTS), np.float32)
    weights = np.zeros((len(examples), len(HEADS)), np.float32)
    for row, example in enumerate(examples):
        guesses: tuple[int | None, ...] = (None,) * len(HEADS)
        if guess and example.source in _GUESSED:
            guesses = (None, None if "?" in example.text else _OTHER, 0, None)
        for head, (known, guessed) in enumerate(zip(example.classes, guesses, strict=True)):
            if (chosen := guessed if known is None else known) is not None:
                targets[row, HEADS[head].start + chosen] = 1
                weights[row, head] = _HEAD_WEIGHTS[head] * (_GUESS_WEIGHT if known is None else 1)
    return Lessons([reader.tokens(example.text) for example in examples], targets, weights)


def imitation(tokens: list[list[int]], probabilities: Floats) -> Lessons:
    """Ask for a teacher's probabilities on every head."""
    return Lessons(tokens, probabilities, np.tile(np.array(_HEAD_WEIGHTS, np.float32), (len(tokens), 1)))
