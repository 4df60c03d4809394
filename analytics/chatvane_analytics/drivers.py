"""The subjects that unhappy, or happy, people write about far more than others do."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress, pairwise
from statistics import fmean
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from chatvane_analytics.words import clauses, stem

_LEAST_PEOPLE = 3
# Thousands of words are tried, so the bar rises with their number: this many may pass it by chance.
_CHANCE_FINDS = 0.3
# A subject is dropped when more than this share of its messages are already under another.
_MOST_OVERLAP = 0.5
# Words for how things go, which say nothing about what is going.
_VERDICTS = """work wait help fix issue problem unfortunately finally anymore longer time keep start
stop fail wrong won works working seems already fast super job lot bunch update updated answer reply
info advice tip explanation response everyone forward ideas check"""

Term = tuple[str, ...]


class Driver(NamedTuple):
    subject: str
    rows: list[int]
    """The messages in the mood that name the subject."""
    mentions: int
    """How many people named it, in any mood."""


class Corpus:
    """Messages, and who wrote each, indexed by the subjects that several people name."""

    def __init__(self, texts: Sequence[str], people: Sequence[str]) -> None:
        self._people = people
        self._terms = [_terms(text) for text in texts]
        rows = defaultdict(list)
        for row, terms in enumerate(self._terms):
            for term in terms:
                rows[term].append(row)
        self._rows = {term: found for term, found in rows.items() if len(found) >= _LEAST_PEOPLE}

    def drivers(self, in_mood: Sequence[bool], limit: int) -> list[Driver]:
        """The subjects behind the messages that are `in_mood`, those of the most people first."""
        usual = self._usual(in_mood)
        felt = {term: [row for row in rows if in_mood[row]] for term, rows in self._rows.items()}
        surprise = {
            term: self._surprise(term, in_mood, usual)
            for term, rows in felt.items()
            if self._count_people(rows) >= _LEAST_PEOPLE
        }
        bar = max(math.log(max(len(self._rows), 1) / _CHANCE_FINDS), 3)
        drivers: list[Driver] = []
        taken: set[int] = set()
        # A phrase says more than either of its words, so it wins unless far fewer people use it.
        for term in sorted(surprise, key=lambda term: (-surprise[term] * (1 + len(term)), term)):
            rows = felt[term]
            fresh = len(taken.intersection(rows)) <= _MOST_OVERLAP * len(rows)
            if fresh and surprise[term] >= bar and len(drivers) < limit:
                taken.update(rows)
                [(spelling, _)] = Counter(self._terms[row][term] for row in rows).most_common(1)
                drivers.append(Driver(spelling, rows, self._count_people(self._rows[term])))
        return sorted(drivers, key=lambda driver: -self._count_people(driver.rows))

    def _count_people(self, rows: Sequence[int]) -> int:
        return len({self._people[row] for row in rows})

    def _usual(self, in_mood: Sequence[bool]) -> list[float]:
        """Each message's chance of the mood, given its length: long ones name more and feel more."""
        sizes = [len(terms).bit_length() for terms in self._terms]
        alike, felt = Counter(sizes), Counter(compress(sizes, in_mood))
        # Held below a half, so that in a window full of anger its commonest subject still stands out.
        return [min((felt[size] + 1) / (alike[size] + 6), 0.4) for size in sizes]

    def _surprise(self, term: Term, in_mood: Sequence[bool], usual: Sequence[float]) -> float:
        """How unlikely so many of the term's mentions are to be in the mood, with one vote a person.

        It is the log-likelihood ratio of the binomial, so the chance is at most `exp(-surprise)`.
        """
        by_person = defaultdict(list)
        for row in self._rows[term]:
            by_person[self._people[row]].append(in_mood[row])
        share = fmean(sum(moods) / len(moods) for moods in by_person.values())
        expected = fmean(usual[row] for row in self._rows[term])
        if share <= expected:
            return 0.0
        sides = ((share, expected), (1 - share, 1 - expected))
        return len(by_person) * sum(seen * math.log(seen / due) for seen, due in sides if seen)


def _terms(text: str) -> dict[Term, str]:
    """The text's subject words, and pairs of neighbouring words with a subject in them, as written."""
    felt = feelings()
    found: dict[Term, str] = {}
    for clause in clauses(text):
        words = [(stem(word), word) for word in clause]
        found |= {(root,): word for root, word in words if root and root not in felt}
        for (first, one), (second, other) in pairwise(words):
            if first and second and first != second and not (first in felt and second in felt):
                found[first, second] = f"{one} {other}"
    return found


@cache
def feelings() -> frozenset[str]:
    return frozenset(map(stem, [*SentimentIntensityAnalyzer().lexicon, *_VERDICTS.split()]))
