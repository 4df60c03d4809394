"""The test for a spike: a scan over channels and windows for the least likely crowd of complaints.

Evidence is a log likelihood ratio, and has two independent parts: how many people complain, against how
many were expected, and, given that many, how many of them use the same unusual word.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from chatvane_analytics.spikes.recent import Complaint, Recent, count_people
from chatvane_analytics.spikes.usual import EVERYWHERE, HOUR, MINUTE, Usual

WINDOWS = (5 * MINUTE, 10 * MINUTE, 20 * MINUTE, 45 * MINUTE, 90 * MINUTE, 3 * HOUR, 6 * HOUR)
FRESH = 5 * MINUTE
"""A spike needs a complaint this new, so that old messages raise nothing when they are stored late."""
LEAST_PEOPLE = 4
_SUBJECT_WEIGHT = 0.4


class Spike(NamedTuple):
    evidence: float
    channel: int
    complaints: Sequence[Complaint]
    """Newest first."""
    term: str | None
    """The word that most sets them apart, if several people use one."""


def surprise(seen: float, expected: float, firmness: float) -> float:
    """The log likelihood ratio of a negative binomial count against its mean; 0 unless it is above it."""
    if seen <= expected:
        return 0.0
    wander = (seen + firmness) * math.log((seen + firmness) / (expected + firmness))
    return seen * math.log(seen / expected) - wander


def strongest(
    complaints: Sequence[Complaint], recent: Recent, usual: Mapping[int, Usual], now: float
) -> Spike | None:
    """The best case for a spike among complaints, which come newest first."""
    fresh = sorted({complaint.channel for complaint in complaints if complaint.time > now - FRESH})
    spikes = (
        spike
        for channel in ([*fresh, EVERYWHERE] if fresh else [])
        for spike in _windows(channel, complaints, recent, usual.get(channel, Usual()), now)
    )
    return max(spikes, key=lambda spike: spike.evidence, default=None)


def _windows(
    channel: int, complaints: Sequence[Complaint], recent: Recent, usual: Usual, now: float
) -> Iterator[Spike]:
    here = [complaint for complaint in complaints if channel in (complaint.channel, EVERYWHERE)]
    for length in WINDOWS:
        inside = [complaint for complaint in here if complaint.time > now - length]
        if len({complaint.person for complaint in inside}) < LEAST_PEOPLE:
            continue
        expected = usual.expected(length, recent.calm_voices(channel, now - length, now))
        shared, term = subject(inside, recent)
        evidence = surprise(count_people(inside), expected, usual.firmness) + _SUBJECT_WEIGHT * shared
        yield Spike(evidence, channel, inside, term)


def subject(complaints: Sequence[Complaint], recent: Recent) -> tuple[float, str | None]:
    """The evidence that the complaints share a subject, and the term that gives it."""
    voices = Counter(term for _, term in {(c.person, term) for c in complaints for term in c.terms})
    uses = Counter(term for complaint in complaints for term in complaint.terms)
    people, others = len({c.person for c in complaints}), len(recent.complaints) - len(complaints)
    best: tuple[float, str | None] = (0.0, None)
    for term, count in sorted(voices.items()):
        if count > 2:
            share = (recent.holders[term] - uses[term] + 2) / (others + 100)
            evidence = surprise(count - 1, share * (people - 1), 12)
            if evidence > best[0]:
                best = evidence, term
    return best
