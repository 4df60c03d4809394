"""What the detector has heard lately."""

from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from chatvane_analytics.spikes.usual import EVERYWHERE, MEMORY, Voices

LEAST_CHANCE = 0.2
"""A message that is less likely than this to be a complaint is calm."""
CHATTY = 5
"""Whoever talks enough says something that reads as a complaint. So its weight falls with each message
that its writer sent there in the hour before, down to a half at this many."""
MOST_COMPLAINTS = 2000
"""Enough to know which words complaints usually hold."""


class Complaint(NamedTuple):
    id: int
    time: float
    channel: int
    person: str
    weight: float
    """The probability that the writer is unhappy with the product, lowered if they are CHATTY."""
    terms: frozenset[str]


class Recent:
    """The latest complaints, and when calm people spoke."""

    def __init__(self) -> None:
        self.holders: Counter[str] = Counter()
        """How many of the complaints hold each term."""
        self._complaints: defaultdict[int, deque[Complaint]] = defaultdict(deque)
        self._calm: dict[int, list[float]] = {}

    def __len__(self) -> int:
        return len(self._complaints[EVERYWHERE])

    def hear(self, complaints: Iterable[Complaint], now: float) -> None:
        """They come oldest first, and none is older than one heard before."""
        heard = self._complaints[EVERYWHERE]
        for complaint in complaints:
            heard.append(complaint)
            self._complaints[complaint.channel].append(complaint)
            self.holders.update(complaint.terms)
        while heard and (len(heard) > MOST_COMPLAINTS or heard[0].time <= now - MEMORY):
            for term in self._complaints[heard.popleft().channel].popleft().terms:
                self.holders[term] -= 1
                if not self.holders[term]:
                    del self.holders[term]

    def hear_voices(self, voices: Voices) -> None:
        """Replaces those heard before."""
        calm = np.repeat(voices, voices["calm"])
        self._calm = {EVERYWHERE: calm["time"].tolist()}
        for channel in np.unique(calm["channel"]).tolist():
            self._calm[channel] = calm["time"][calm["channel"] == channel].tolist()

    def calm_voices(self, channel: int, since: float, until: float) -> int:
        times = self._calm.get(channel, ())
        return bisect(times, until) - bisect(times, since)

    def since(self, time: float, channel: int = EVERYWHERE) -> Iterator[Complaint]:
        """The later complaints, newest first."""
        return takewhile(lambda complaint: complaint.time > time, reversed(self._complaints[channel]))


def count_people(complaints: Iterable[Complaint]) -> float:
    """How many people are likely to be unhappy: each counts once, by their clearest complaint."""
    weights: dict[str, float] = {}
    for complaint in complaints:
        weights[complaint.person] = max(complaint.weight, weights.get(complaint.person, 0))
    return sum(weights.values())
