"""Association rules over messages, less those that are trivial, redundant or down to chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import chain, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from chatvane_analytics import itemsets
from chatvane_analytics.drivers import feelings
from chatvane_analytics.topics.space import count_terms
from chatvane_analytics.words import stem, stems

FEWEST_PEOPLE = 5
# A rule also needs one basket in this many, or a large window would have millions of itemsets.
_RAREST = 4000
_LEAST_CONFIDENCE = 0.15
# Any word goes two or three times as often with a community's commonest words, which is no news.
_LEAST_LIFT = {"mood": 2, "word": 5}
# The share of each family's rules that may be luck, and the chance that a second condition helps by luck.
_FALSE_SHARE, _CHANCE_OF_GAIN = 0.05, 0.01
# The rate among messages of one length starts from this many at the overall rate.
_PRIOR = 10
# Beside the words that carry feeling, these only say what kind of message it is.
_KIND_WORDS = """request feature option ability suggest add support implement allow future absolutely unable
feedback effort"""
# Two words that stand side by side in this share of their messages are one name, as "solar panel" is.
_ONE_NAME = 0.3
# A rule is dropped when more than this share of its messages are under a stronger one.
_MOST_OVERLAP = 0.5
# Of each family, only the surest are compared with each other, which is quadratic.
_MOST_JUDGED = 500

Rows = NDArray[np.int32]
_Judged = tuple[float, itemsets.Itemset, int]


class Thing(NamedTuple):
    sort: Literal["word", "topic", "channel", "mood"]
    name: str


class Basket(NamedTuple):
    """One message."""

    person: str
    words: Sequence[str]
    """Stems, in the order written."""
    tags: Sequence[Thing]

    @property
    def things(self) -> list[Thing]:
        return [*(Thing("word", word) for word in dict.fromkeys(self.words)), *self.tags]


class Rule(NamedTuple):
    given: tuple[Thing, ...]
    then: Thing
    rows: frozenset[int]
    """The baskets that hold all of it."""
    people: int
    support: float
    confidence: float
    lift: float


def least_count(baskets: int) -> int:
    return max(FEWEST_PEOPLE, baskets // _RAREST)


class Miner:
    def __init__(self, baskets: Sequence[Basket]) -> None:
        self._baskets = baskets
        counts, self._things = count_terms([basket.things for basket in baskets])
        self._holders = counts.tocsc()
        self._counts = itemsets.frequent(self._holders, least_count(len(baskets)), 3)
        self._people = np.unique([basket.person for basket in baskets], return_inverse=True)[1]
        self._sizes = np.array([len(basket.words).bit_length() for basket in baskets])
        self._of_size = np.bincount(self._sizes)
        self._outcomes = cache(self._by_size)

    def rules(self) -> list[Rule]:
        """Those about moods, then pairs of words; the surest first."""
        families = defaultdict(list)
        for given, then in self._candidates():
            family = then if self._things[then].sort == "mood" else None
            families[family, len(given)].append((self._chance(given, then), given, then))
        # Every frequent condition had its chance, including those that fell short of the support.
        tried = Counter(map(len, self._counts))
        sure = (
            _sure(judged, tried[length] if mood is not None else tried[1] ** 2 // 2)
            for (mood, length), judged in families.items()
        )
        kept: defaultdict[str, list[Rule]] = defaultdict(list)
        for _, given, then in sorted(chain.from_iterable(sure)):
            rule = self._rule(given, then)
            stronger = kept[rule.then.sort]
            if not self._is_one_name(rule) and not any(_repeats(rule, other) for other in stronger):
                stronger.append(rule)
        return kept["mood"] + kept["word"]

    def _candidates(self) -> Iterator[tuple[itemsets.Itemset, int]]:
        """Subjects that lead to a mood, and pairs of words."""
        trivial = {item for item, thing in enumerate(self._things) if _names_a_mood(thing)}
        for itemset in self._counts:
            pair = [self._things[item].sort for item in itemset] == ["word", "word"]
            for then in itemset:
                given = tuple(item for item in itemset if item != then)
                if given and (pair or self._things[then].sort == "mood") and trivial.isdisjoint(given):
                    yield given, then

    def _chance(self, given: itemsets.Itemset, then: int) -> float:
        """How likely so strong a rule is by luck; 1 for a weak one, or one that a shorter rule explains."""
        confidence = self._confidence(given, then)
        usual = self._counts[then,] / len(self._baskets)
        if confidence < max(_LEAST_CONFIDENCE, _LEAST_LIFT[self._things[then].sort] * usual):
            return 1
        # One person's many messages are one piece of evidence.
        people = len(np.unique(self._people[self._rows(*given, then)]))
        if people < FEWEST_PEOPLE:
            return 1
        parts = (self._confidence((item,), then) for item in given if len(given) > 1)
        if any(_tail(people, confidence, part) > _CHANCE_OF_GAIN for part in parts):
            return 1
        return _tail(people, confidence, self._expected(given, then))

    def _is_one_name(self, rule: Rule) -> bool:
        pair = {thing.name for thing in (*rule.given, rule.then)}
        beside = (pair in map(set, pairwise(self._baskets[row].words)) for row in rule.rows)
        return rule.then.sort == "word" and sum(beside) >= _ONE_NAME * len(rule.rows)

    def _rule(self, given: itemsets.Itemset, then: int) -> Rule:
        rows, total = self._rows(*given, then), len(self._baskets)
        confidence = self._confidence(given, then)
        return Rule(
            given=tuple(self._things[item] for item in given),
            then=self._things[then],
            rows=frozenset(rows.tolist()),
            people=len(np.unique(self._people[rows])),
            support=len(rows) / total,
            confidence=confidence,
            lift=confidence * total / self._counts[then,],
        )

    def _count(self, *items: int) -> int:
        return self._counts[tuple(sorted(items))]

    def _confidence(self, given: itemsets.Itemset, then: int) -> float:
        return self._count(*given, then) / self._count(*given)

    def _rows(self, *items: int) -> Rows:
        ends = self._holders.indptr
        columns = (self._holders.indices[ends[item] : ends[item + 1]] for item in items)
        rows: Rows = reduce(lambda one, other: np.intersect1d(one, other, assume_unique=True), columns)
        return rows

    def _expected(self, given: itemsets.Itemset, then: int) -> float:
        """The outcome's rate in other messages as long as the rule's: long ones hold more of everything."""
        own, hits = self._by_size(*given), self._by_size(*given, then)
        others, their_hits = self._of_size - own, self._outcomes(then) - hits
        rates = (their_hits + _PRIOR * self._count(then) / len(self._baskets)) / (others + _PRIOR)
        return float(own @ rates / own.sum())

    def _by_size(self, *items: int) -> NDArray[np.intp]:
        return np.bincount(self._sizes[self._rows(*items)], minlength=len(self._of_size))


def _sure(family: list[_Judged], tried: int) -> list[_Judged]:
    """Benjamini and Hochberg's procedure, as thousands of rules are tried."""
    ranked = sorted(family)
    passing = (nth for nth, judged in enumerate(ranked, 1) if judged[0] * tried <= nth * _FALSE_SHARE)
    return ranked[: min(max(passing, default=0), _MOST_JUDGED)]


def _tail(hits: int, rate: float, usual: float) -> float:
    """The binomial chance of so many hits or more, at the usual rate, in the tries that this rate implies."""
    return float(betainc(hits, hits / rate - hits + 1, usual)) if not math.isclose(rate, usual) else 1


def _names_a_mood(thing: Thing) -> bool:
    """That "error" goes with problems, or "thanks" with pleasure, explains nothing."""
    if thing.sort == "topic":
        return _mood_words().issuperset(stems(thing.name))
    return thing.sort == "mood" or (thing.sort == "word" and thing.name in _mood_words())


@cache
def _mood_words() -> frozenset[str]:
    return feelings().union(stems(_KIND_WORDS)) - {stem("update")}


def _repeats(rule: Rule, stronger: Rule) -> bool:
    """A rule that adds a condition to another has already shown that it says more."""
    if rule.then == stronger.then and set(rule.given) > set(stronger.given):
        return False
    return len(rule.rows & stronger.rows) > _MOST_OVERLAP * len(rule.rows)
