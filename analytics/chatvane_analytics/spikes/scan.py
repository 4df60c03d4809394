"""The test for a spike: a scan over channels and starting times for the least likely crowd of complaints.

Evidence is a log likelihood ratio with two independent parts: how many people complain, against how many
were expected, and, given that many, how many of them use the same unusual word.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from chatvane_analytics.spikes.recent import Complaint, Recent
from chatvane_analytics.spikes.usual import EVERYWHERE, HOUR, MINUTE, Usual

FRESH = 5 * MINUTE
"""A spike needs a complaint this new, so that old messages raise nothing when they are stored late."""
LONGEST = 6 * HOUR
LEAST_PEOPLE = 4

# Complaints that come closer together than this are no more telling: people answer each other that fast.
_SHORTEST = 5 * MINUTE
# By this many complaints, chance is small beside the wander of the usual rate, and more add nothing.
_MOST_SCANNED = 200
# People in one conversation repeat each other's words, so a shared word is worth less than it seems.
_SUBJECT_WEIGHT = 0.4
_SUBJECT_FIRMNESS = 12
# Any word is taken to have been seen in 2 complaints of a further 100.
_PRIOR_HOLDERS, _PRIOR_COMPLAINTS = 2, 100


class Spike(NamedTuple):
    evidence: float
    channel: int
    complaints: Sequence[Complaint]
    """Newest first."""
    excess: float
    """How many times as many people as expected."""
    term: str | None
    """The word that most sets them apart, if three people use one."""


def surprise(seen: float, expected: float, firmness: float) -> float:
    """The log likelihood ratio of a negative binomial count against its mean; 0 unless it is above it."""
    if seen <= expected:
        return 0.0
    wander = (seen + firmness) * math.log((seen + firmness) / (expected + firmness))
    return seen * math.log(seen / expected) - wander


def strongest(recent: Recent, usual: Mapping[int, Usual], now: float, skip: Collection[int]) -> Spike | None:
    """The best case for a spike in any channel or in all together, leaving out the ids in `skip`."""
    fresh = [complaint for complaint in recent.since(now - FRESH) if complaint.id not in skip]
    terms = frozenset[str]().union(*(complaint.terms for complaint in fresh))
    spikes = []
    for channel in [*sorted({complaint.channel for complaint in fresh}), EVERYWHERE] if fresh else []:
        heard = (complaint for complaint in recent.since(now - LONGEST, channel) if complaint.id not in skip)
        complaints = list(islice(heard, _MOST_SCANNED))
        spikes.append(_best_start(channel, complaints, terms, recent, usual.get(channel, Usual()), now))
    return max(filter(None, spikes), key=lambda spike: spike.evidence, default=None)


def _best_start(
    channel: int,
    complaints: Sequence[Complaint],
    terms: frozenset[str],
    recent: Recent,
    usual: Usual,
    now: float,
) -> Spike | None:
    """Widens the window back in time, one complaint at a time."""
    weights: dict[str, float] = {}
    subject = _Subject(recent)
    seen, most, best = 0.0, 0.0, None
    for count, complaint in enumerate(complaints, 1):
        before = weights.get(complaint.person, 0)
        if complaint.weight > before:
            weights[complaint.person] = complaint.weight
            seen += complaint.weight - before
        shared = subject.add(complaint.person, complaint.terms & terms, len(weights))
        if len(weights) < LEAST_PEOPLE:
            continue
        length = max(now - complaint.time, _SHORTEST)
        expected = usual.expected(length, recent.calm_voices(channel, now - length, now))
        evidence = surprise(seen, expected, usual.firmness) + _SUBJECT_WEIGHT * shared
        if evidence > most:
            most, best = evidence, Spike(evidence, channel, complaints[:count], seen / expected, subject.term)
    return best


class _Subject:
    """The word that a growing set of complaints most surprisingly shares."""

    def __init__(self, recent: Recent) -> None:
        self.term: str | None = None
        self._recent = recent
        self._users: defaultdict[str, list[str]] = defaultdict(list)
        self._outside = len(recent)

    def add(self, person: str, terms: frozenset[str], people: int) -> float:
        """The evidence for the best term, now that `people` have complained."""
        self._outside -= 1
        rivals = [self.term] if self.term else []
        for term in terms:
            self._users[term].append(person)
            if len(self._users[term]) > 2:
                rivals.append(term)
        if not rivals:
            return 0.0
        evidence, term = max((self._evidence(term, people), term) for term in rivals)
        self.term = term if evidence else None
        return evidence

    def _evidence(self, term: str, people: int) -> float:
        users = self._users[term]
        if (distinct := len(set(users))) < 3:
            return 0.0
        share = (self._recent.holders[term] - len(users) + _PRIOR_HOLDERS) / (
            self._outside + _PRIOR_COMPLAINTS
        )
        # The first to use a word only names it. The evidence is in how many others do.
        return surprise(distinct - 1, share * (people - 1), _SUBJECT_FIRMNESS)
