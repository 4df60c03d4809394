"""Readable titles for groups of messages, made only of phrases that people wrote."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from chatvane_analytics.words import clauses, prose, stem_each, stems, vague_stems

MAX_LENGTH = 80
UNTITLED = "Untitled"

# This many messages settle a group's vocabulary.
MOST_READ = 120
_CANDIDATES = 40
# Without a background, every word is taken to be in one message of a hundred.
_USUAL_SHARE = 0.01
# Without a tagger, the word before is the best sign of a noun.
_BEFORE_NOUN = re.compile(
    r"the|an?|my|y?our|their|his|her|its|this|these|those|any|some|each|every|no|of|[io]n|for|with|from"
    r"|about|new|another|other|same"
)
_BEFORE_VERB = re.compile(
    r"to|i|you|we|they|it|s?he|can|will|[cw]ould|should|\w+n't|\w+'(?:ll|m|ve|re)|it's|be|been|is|are|was"
    r"|were|very|so|too|just|not|pretty|really|still|more|quite"
)
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]|\b[A-Z]{2,3}\b")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\s*\n\s*|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])")
_CLAUSE_END = re.compile(r"[,;:]\s+|\s+[-–—]+\s+|\s*[()]\s*|\s+(?=(?:but|and|so|because|which|as)\s)")
_PREAMBLE = re.compile(
    r"""(?:\W*(?:and|but|so|also|as|because|which|now|then|ok|okay|well|yeah|yes|yep|oh|ah|hm+|ugh|lol|btw|fyi
      |hi|hey|hello|guys|all|everyone|team|sorry|thanks(?!\ for)
      |unfortunately|however|though|actually|anyway|wtf|omg
      |(?:i\ )?(?:just\ )?(?:think|guess|noticed|found|see)(?:\ that)?|(?:it\ )?(?:seems|looks)\ (?:like|that)
    )(?=[\s,.!:]))*[^\w$#/]*""",
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_WHAT = re.compile(
    r"n'?t\b|\b(?:not?|never|cannot|unable|fail|crash|error|broke|stuck|down|lost|missing|gone|slow|lag"
    r"|free?z|froz|bug|dead|wrong|keeps?|stop|drop|disconnect|add|option|support|wish|feature|allow)",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|that|this|they|these|those|s?he|your?|if|same|mine|something|with|for|including|must|should"
    r"|none|let|thanks|trying)\b",
    re.IGNORECASE,
)
# What is left where a link or code was cut out, a shell's prompt, and somebody's id or wallet address.
_UNFIT = re.compile(
    r"\b(?:got|get|is|are|the|a|to|of|with|says|following|see)$|\s[$#]\s|\w@\w|\d{12}|[^\W_]{25}", re.I
)
_AFTERTHOUGHT = re.compile(r"(?:\s(?:lol|lmao|haha\w*|tho|btw))?[^\w?%)\"”]*$", re.IGNORECASE)
_SECOND_HAND = re.compile(r"\b(?:also|too|either|still|your|try)\b", re.IGNORECASE)

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Background:
    """The share of all messages that hold each stem. It tells a subject from a community's usual words."""

    shares: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, stemmed: Sequence[Iterable[str]]) -> "Background":
        holders = Counter(root for found in stemmed for root in set(found))
        # The added messages keep a small window from making its own subject look commonplace.
        return cls({root: (count + 1) / (len(stemmed) + 100) for root, count in holders.items()})


class _Usage:
    """How a group of messages uses words. Counts are of people, so that repeating oneself adds nothing."""

    def __init__(self, texts: Sequence[str], people: Sequence[str] | None, background: Background | None):
        self.voices: defaultdict[Phrase, set[object]] = defaultdict(set)
        self._written: defaultdict[Phrase, list[str]] = defaultdict(list)
        self._before: defaultdict[str, list[str]] = defaultdict(list)
        self._alone: Counter[Phrase] = Counter()
        speakers = (people or range(len(texts)))[:MOST_READ]
        for speaker, text in zip(speakers, texts, strict=False):
            self._read([word for clause in clauses(text) for word in (*clause, "")], speaker)
        usual, self.everyone = (background or Background()).shares, len(set(speakers))
        self.weights: dict[str, float] = {}
        for (root, *rest), voices in self.voices.items():
            if not rest:
                share = (len(voices) - 0.8) / self.everyone
                self.weights[root] = share * math.log1p(share / usual.get(root, _USUAL_SHARE)) ** 1.5

    def _read(self, words: list[str], speaker: object) -> None:
        roots = stem_each(words)
        for start, root in enumerate(roots):
            if root:
                self._before[root].append(words[start - 1])
                for end in _phrase_ends(words, roots, start):
                    phrase = tuple(roots[start:end])
                    self.voices[phrase].add(speaker)
                    self._alone[phrase] += not roots[end] and not roots[start - 1]
                    self._written[phrase].append(" ".join(words[start:end]))

    def phrases(self) -> list[tuple[float, Phrase]]:
        """The best first: noun phrases, of words that mark the group, which often occur as that phrase."""
        shared = [phrase for phrase, voices in self.voices.items() if len(voices) > 1]
        marks = {phrase: self._marks(phrase) for phrase in shared or [(root,) for root in self.weights]}
        likely = sorted(marks, key=lambda phrase: -marks[phrase])[:_CANDIDATES]
        return sorted(
            ((marks[phrase] * self._noun(phrase), phrase) for phrase in likely), key=lambda p: -p[0]
        )

    def _marks(self, phrase: Phrase) -> float:
        roots = [root for root in phrase if root]
        if len(set(roots)) < len(roots):
            return 0.0
        # A phrase stands for its commonest word only as far as that word is used in it.
        cohesion = (len(self.voices[phrase]) - 0.8) / (max(len(self.voices[root,]) for root in roots) - 0.8)
        weight = sum(self.weights[root] for root in roots)
        return float(weight * cohesion**0.7 * (2.2 if len(roots) > 1 else 1))

    def _noun(self, phrase: Phrase) -> float:
        """From 0 to 1: how much the phrase is used as the name of a thing."""
        chances = []
        for root in (phrase[0], phrase[-1]):
            before = [word.lower() for word in self._before[root][:30]]
            noun, verb = (
                sum(map(bool, map(sign.fullmatch, before))) for sign in (_BEFORE_NOUN, _BEFORE_VERB)
            )
            chances.append((noun + 1) / (noun + 1.5 * verb + 1.5))
        vague = 0.05 if vague_stems().issuperset(filter(None, phrase)) else 1
        # An adjective, or half of a name, nearly always stands beside another word of substance.
        alone = min(2.5 * (self._alone[phrase] + 0.2) / len(self._written[phrase]), 1)
        return min(chances) * alone * vague * (0.4 if self.spell(phrase).endswith(("ly", "ed")) else 1)

    def spell(self, phrase: Phrase) -> str:
        """The commonest wording. A plural names a subject better, so it wins if it is at all usual."""
        forms = Counter(form.removesuffix("'s") for form in self._written[phrase])
        folded = Counter(form.lower() for form in forms.elements())
        best = folded.most_common(1)[0][0]
        if folded[best + "s"] >= 0.25 * folded[best]:
            best += "s"
        # Many people don't bother with capitals, so those who write "GPS" or "MeshCore" count for more.
        cases = (form for form in forms if form.lower() == best)
        return max(cases, key=lambda f: (forms[f] * (2.5 if _INNER_CAPITAL.search(f) else 1), f == best))


def _phrase_ends(words: Sequence[str], roots: Sequence[str], start: int) -> Iterator[int]:
    """Where a phrase of up to three words can end. Only "of" may stand between words of substance."""
    for last in range(start, min(start + 3, len(roots))):
        if roots[last]:
            yield last + 1
        elif words[last] != "of":
            return


def _capital(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def title(
    texts: Sequence[str],
    people: Sequence[str] | None = None,
    background: Background | None = None,
    otherwise: str | None = None,
) -> str:
    """What the texts are about, such as "Solar panels and batteries". Put the most typical first.

    `otherwise` is the title if no two people use the same name for a thing.
    """
    usage = _Usage(texts, people, background)
    chosen: list[Phrase] = []
    ranked = usage.phrases()
    if otherwise and not any(
        len(usage.voices[p]) > 1 and not vague_stems().issuperset(p) for _, p in ranked[:1]
    ):
        return otherwise
    for score, phrase in ranked:
        taken = [root for other in chosen for root in other if root]
        # One word alone says little, so it takes weaker company than a phrase does.
        least = 0.07 if len(taken) == 1 else 0.25
        if len(taken) >= 3 or (chosen and score <= least * ranked[0][0]):
            break
        fits = sum(len(usage.spell(other)) + 5 for other in [*chosen, phrase]) <= MAX_LENGTH
        shared = not chosen or len(usage.voices[phrase]) >= max(
            min(3, usage.everyone / 4), usage.everyone / 9
        )
        if fits and shared and not any(_overlap(root, other) for root in phrase if root for other in taken):
            chosen.append(phrase)
    if not chosen:
        return UNTITLED
    *others, last = map(usage.spell, chosen)
    return _capital(f"{', '.join(others)} and {last}" if others else last)


def _overlap(root: str, other: str) -> bool:
    """Whether one stem repeats the other, as "log" does "login"."""
    return root == other or (min(len(root), len(other)) > 2 and (root in other or other in root))


def symptom(
    texts: Sequence[str], people: Sequence[str] | None = None, background: Background | None = None
) -> str:
    """The clause that best states what the reports share, such as "Can't log in since the patch"."""
    usage = _Usage(texts, people, background)

    def merit(line: str) -> float:
        said = sum(usage.weights.get(root, 0) for root in sorted(set(stems(line)) - vague_stems()))
        plain = (1.7 if _SAYS_WHAT.search(line) else 1) * (0.5 if _LEANS_ON_CONTEXT.match(line) else 1)
        first = 0.8 if _SECOND_HAND.search(line) else 1
        return said * plain * first / math.sqrt(len(line) + 80)

    lines = [
        (merit(line) / (1 + 0.5 * rank / len(texts)), line)
        for rank, text in enumerate(texts[:30])
        for line in _statements(text)
    ]
    most, best = max(lines, key=lambda pair: pair[0], default=(0, ""))
    return _capital(best) if most else title(texts, people, background)


def _statements(text: str) -> Iterator[str]:
    """Each run of whole clauses within a sentence that is short enough for a title."""
    for sentence in _SENTENCE_END.split(prose(text)):
        breaks = list(_CLAUSE_END.finditer(sentence))
        starts, ends = [0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(sentence)]
        for at, start in enumerate(starts):
            for end in ends[at : at + 3]:
                if end - start > 2 * MAX_LENGTH:
                    break
                line = _PREAMBLE.sub("", sentence[start:end], count=1)
                line = _AFTERTHOUGHT.sub("", line.replace("`", ""), count=1)
                whole = (
                    all(line.count(a) == line.count(b) for a, b in ("()", "“”")) and line.count('"') % 2 == 0
                )
                if whole and len(line) <= MAX_LENGTH and len(line.split()) >= 3 and not _UNFIT.search(line):
                    yield line
