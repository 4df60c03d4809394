"""Readable titles for groups of messages, made only of phrases that people wrote."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from chatvane_analytics.words import clauses, stem

MAX_LENGTH = 70
UNTITLED = "Untitled"

# A few hundred messages settle a group's vocabulary.
_MOST_READ = 300
# Without a background, every word is taken to be in one message of a hundred.
_USUAL_SHARE = 0.01
_LINKS = frozenset({"of", "to", "in", "on", "for", "with", "over", "from", "not"})
_BEFORE_NOUN = frozenset(
    "the a an my your our their his her its this these those any some each every no of in on for with "
    "from about new another other same".split()
)
_BEFORE_VERB = frozenset(
    "to i you we they it he she can can't will won't would could should don't doesn't didn't i'll i'm "
    "i've be been is are was were very so too just not".split()
)

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Background:
    """The share of all messages that hold each stem. It tells a subject from a community's usual words."""

    shares: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, stemmed: Sequence[Iterable[str]]) -> "Background":
        holders = Counter(root for stems in stemmed for root in set(stems))
        # The added messages keep a small window from making its own subject look commonplace.
        return cls({root: (count + 1) / (len(stemmed) + 100) for root, count in holders.items()})


class _Usage:
    """How a group of messages uses words. Counts are of people, so that repeating oneself adds nothing."""

    def __init__(self, texts: Sequence[str], people: Sequence[str] | None, background: Background) -> None:
        self.voices: defaultdict[Phrase, set[object]] = defaultdict(set)
        self.written: defaultdict[Phrase, Counter[str]] = defaultdict(Counter)
        self.noun: Counter[str] = Counter()
        self.verb: Counter[str] = Counter()
        speakers = (people or range(len(texts)))[:_MOST_READ]
        self.clauses = [clauses(text) for text in texts[:_MOST_READ]]
        for speaker, parts in zip(speakers, self.clauses, strict=True):
            for words in parts:
                self._read(words, speaker)
        self.weights: dict[str, float] = {}
        for phrase, voices in self.voices.items():
            if len(phrase) == 1:
                share = (len(voices) - 0.8) / len(set(speakers))
                usual = background.shares.get(phrase[0], _USUAL_SHARE)
                self.weights[phrase[0]] = share * math.log1p(share / usual)

    def _read(self, words: list[str], speaker: object) -> None:
        roots = [stem(word) for word in words]
        for start, end in _spans(words, roots):
            phrase = tuple(roots[at] or words[at].lower() for at in range(start, end))
            self.voices[phrase].add(speaker)
            self.written[phrase][" ".join(words[start:end])] += 1
        for before, root in zip(words, roots[1:], strict=False):
            self.noun[root] += before.lower() in _BEFORE_NOUN
            self.verb[root] += before.lower() in _BEFORE_VERB

    def score(self, phrase: Phrase) -> float:
        """High for a noun phrase, of words that mark the group, which often occur as that phrase."""
        roots = {root for root in phrase if root in self.weights}
        voices = len(self.voices[phrase])
        if len(phrase) > 1 and voices < 2:
            return 0.0
        cohesion = voices / max(len(self.voices[root,]) for root in roots)
        head = phrase[-1]
        noun = (self.noun[head] + 1) / (self.noun[head] + self.verb[head] + 1.5)
        length = 1.0 if len(phrase) == 1 else 1.6
        return sum(self.weights[root] for root in sorted(roots)) * math.sqrt(cohesion) * noun * length

    def spell(self, phrase: Phrase) -> str:
        """The commonest wording, in lower case if anybody wrote it so and it isn't mostly a name."""
        forms = self.written[phrase]
        folded: Counter[str] = Counter()
        for form, count in forms.items():
            folded[form.lower()] += count
        best = folded.most_common(1)[0][0]
        return max((form for form in forms if form.lower() == best), key=lambda f: (forms[f], f == best))


def _spans(words: Sequence[str], roots: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Runs of up to three words that begin and end with a word of substance."""
    for start, root in enumerate(roots):
        if not root:
            continue
        for end in range(start + 1, min(start + 3, len(roots)) + 1):
            if roots[end - 1]:
                yield start, end
            elif words[end - 1].lower() not in _LINKS:
                break


def _capital(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[0].upper() + text[1:] if first.islower() else text


def title(
    texts: Sequence[str], people: Sequence[str] | None = None, background: Background | None = None
) -> str:
    """What the texts are about, such as "Solar panels and batteries". Put the most typical first."""
    usage = _Usage(texts, people, background or Background())
    scores = {phrase: usage.score(phrase) for phrase in usage.voices}
    chosen: list[Phrase] = []
    for phrase in sorted(scores, key=lambda phrase: -scores[phrase]):
        taken = [root for other in chosen for root in other]
        if len(taken) >= 3 or (chosen and scores[phrase] < 0.25 * scores[chosen[0]]):
            break
        fits = sum(len(usage.spell(other)) + 5 for other in [*chosen, phrase]) <= MAX_LENGTH
        if fits and set(phrase).isdisjoint(taken):
            chosen.append(phrase)
    if not chosen:
        return UNTITLED
    *others, last = map(usage.spell, chosen)
    return _capital(f"{', '.join(others)} and {last}" if others else last)


def symptom(
    texts: Sequence[str], people: Sequence[str] | None = None, background: Background | None = None
) -> str:
    """The clause that best states what the reports share, such as "Can't log in since the patch"."""
    usage = _Usage(texts, people, background or Background())
    best, most = "", 0.0
    for words in (words for parts in usage.clauses for words in parts):
        line = " ".join(words)
        if len(words) >= 3 and len(line) <= MAX_LENGTH:
            roots = sorted({stem(word) for word in words} - {""})
            score = sum(usage.weights[root] for root in roots) / math.sqrt(len(words) + 4)
            if score > most:
                best, most = line, score
    return _capital(best) if best else title(texts, people, background)
