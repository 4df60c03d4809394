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
_MOST_SCANNED = 150
# Complaints an hour up to which a channel has no handicap.
_QUIET_RATE = 0.5
# Each window that is tried holds this many times the complaints of the last.
_WIDENING = 1.15
# Two people who use the same word are talking to each other. The evidence is in how many more do.
_CONVERSATION = 2
# People in one conversation repeat each other's words, so a shared word is worth less than it seems.
_SUBJECT_WEIGHT = 0.5
_SUBJECT_FIRMNESS = 12
# Any word is taken to have been seen in 2 complaints of a further 20. A community's everyday words are
# about that common, and on its first day they must not look like a subject.
_PRIOR_HOLDERS, _PRIOR_COMPLAINTS = 2, 20


class Spike(NamedTuple):
    evidence: float
    channel: int
    complaints: Sequence[Complaint]
    """Newest first."""
    excess: float
    """How many times as many people as expected."""
    term: str | None
    """The word that most sets them apart, if several people use one."""


def surprise(seen: float, expected: float, firmness: float) -> float:
    """The log likelihood ratio of a negative binomial count against its mean; 0 unless it is above it."""
    if seen <= expected:
        return 0.0
    wander = (seen + firmness) * math.log((seen + firmness) / (expected + firmness))
    return seen * math.log(seen / expected) - wander


def strongest(recent: Recent, usual: Mapping[int, Usual], now: float, skip: Collection[int]) -> Spike | None:
    """The best case for a spike in any channel or in all together, leaving out the ids in `skip`."""
    fresh = {complaint.channel for complaint in recent.since(now - FRESH) if complaint.id not in skip}
    scanned: list[list[Complaint]] = []
    spikes = []
    for channel in [*sorted(fresh), EVERYWHERE] if fresh else []:
        heard = (complaint for complaint in recent.since(now - LONGEST, channel) if complaint.id not in skip)
        if (complaints := list(islice(heard, _MOST_SCANNED))) not in scanned:
            scanned.append(complaints)
            spikes.append(_best_start(channel, complaints, recent, usual.get(channel, Usual())))
    return max(filter(None, spikes), key=lambda spike: spike.evidence, default=None)


def _best_start(channel: int, complaints: Sequence[Complaint], recent: Recent, usual: Usual) -> Spike | None:
    """Widens the window back in time from the newest complaint."""
    end = complaints[0].time
    crowd = _Crowd(frozenset[str]().union(*(c.terms for c in complaints if c.time > end - FRESH)), recent)
    # Each complaint is another look, and the more looks, the more often chance alone draws a crowd.
    handicap = math.log(min(max(usual.rate / _QUIET_RATE, 1), HOUR / _SHORTEST))
    best, weighed = None, 0
    for count, complaint in enumerate(complaints, 1):
        crowd.add(complaint)
        if crowd.people < LEAST_PEOPLE or count < min(_WIDENING * weighed, len(complaints)):
            continue
        weighed, length = count, max(end - complaint.time, _SHORTEST)
        expected = usual.expected(length, recent.calm_voices(channel, end - length, end))
        shared, term = crowd.subject()
        evidence = surprise(crowd.weight, expected, usual.firmness) + _SUBJECT_WEIGHT * shared - handicap
        if best is None or evidence > best.evidence:
            best = Spike(evidence, channel, complaints[:count], crowd.weight / expected, term)
    return best


class _Crowd:
    """A growing set of complaints, in which each person counts once, by their clearest."""

    def __init__(self, terms: frozenset[str], recent: Recent) -> None:
        """Only `terms` can be its subject."""
        self.weight = 0.0
        self._terms, self._recent, self._outside = terms, recent, len(recent)
        self._weights: dict[str, float] = {}
        self._users: defaultdict[str, list[str]] = defaultdict(list)
        self._rivals: set[str] = set()

    @property
    def people(self) -> int:
        return len(self._weights)

    def add(self, complaint: Complaint) -> None:
        person = complaint.person
        if (gain := complaint.weight - self._weights.get(person, 0)) > 0:
            self._weights[person] = complaint.weight
            self.weight += gain
        self._outside -= 1
        for term in complaint.terms & self._terms:
            self._users[term].append(person)
            if len(self._users[term]) > _CONVERSATION:
                self._rivals.add(term)

    def subject(self) -> tuple[float, str | None]:
        """The evidence that they share a word, and the word. One that loses must be used again to win."""
        evidence, term = max(((self._evidence(term), term) for term in self._rivals), default=(0.0, ""))
        self._rivals = {term} if evidence else set()
        return evidence, term if evidence else None

    def _evidence(self, term: str) -> float:
        users = self._users[term]
        others = self._recent.holders[term] - len(users)
        share = (others + _PRIOR_HOLDERS) / (self._outside + _PRIOR_COMPLAINTS)
        seen = sum(map(self._weights.__getitem__, set(users)))
        return surprise(seen - _CONVERSATION, share * self.weight, _SUBJECT_FIRMNESS)
