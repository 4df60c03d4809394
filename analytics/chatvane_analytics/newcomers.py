"""Finding a channel whose newcomers come back less often than they should."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chatvane_analytics.topics.change import Share, of_shares

_FEWEST = 8


class Arrival(NamedTuple):
    """Somebody's first message."""

    pk: int
    time: float
    channel: int
    returned: bool


class Leak(NamedTuple):
    lost: list[Arrival]
    here: Share
    elsewhere: Share

    @property
    def excess(self) -> float:
        """How many more would have come back at the other channels' rate."""
        return self.elsewhere.value * self.here.among - self.here.people


def worst_leak(arrivals: Sequence[Arrival]) -> Leak | None:
    """The channel that loses most, among those that clearly keep under half the share that others do."""
    by_channel = defaultdict(list)
    for arrival in arrivals:
        by_channel[arrival.channel].append(arrival)
    returned = sum(arrival.returned for arrival in arrivals)
    leaks = []
    for came in by_channel.values():
        lost = [arrival for arrival in came if not arrival.returned]
        here = Share(len(came) - len(lost), len(came))
        elsewhere = Share(returned - here.people, len(arrivals) - here.among)
        enough = min(here.among, elsewhere.among) >= _FEWEST
        if enough and 2 * here.value < elsewhere.value and of_shares(here, elsewhere).clear:
            leaks.append(Leak(lost, here, elsewhere))
    return max(leaks, key=lambda leak: leak.excess, default=None)
