"""How many people usually complain in a channel at an hour of the day."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MINUTE, HOUR, DAY = 60, 3600, 86400

EVERYWHERE = 0
"""Stands for a channel where the whole server is meant."""
MEMORY = 14 * DAY
TURN = 10 * MINUTE
"""In one turn and channel, a person has at most one unhappy, one cheerful and one plain voice."""
CHEERFUL = 3
"""A cheerful voice counts as this many calm ones: among happy people, jokes and relief read as complaints."""

VOICE = np.dtype([("time", float), ("channel", np.int64), ("unhappy", float), ("calm", np.int64)])
Voices = NDArray[np.void]
"""Rows of VOICE, oldest first. `unhappy` is a complaint's weight. `calm` is 1 or CHEERFUL for any other."""
Tallies = NDArray[np.float64]
"""Rows of an hour's start, a channel, and its unhappy and its calm voices then, oldest first."""

# How much an hour counts, by how long ago it ended: 23 hours is the coming hour yesterday.
_ALIKE = np.array([0.5, *[0] * 21, 0.5, 1])
# A channel without a past is taken to have had one unhappy voice to six calm ones.
_PRIOR_ODDS, _PRIOR_VOICES = 1 / 6, 30
# In a channel for bug reports, a few calm answers don't explain a crowd of complaints.
_MOST_ODDS = 0.6
# Even a quiet channel has a conversation now and then, with a complaint an hour while it lasts.
_LEAST_RATE, _LEAST_HOURS = 1.0, 1.5
# Trouble that comes at the same hour on more days than this is routine, like a nightly restart.
_ROUTINE_DAYS = 3
# The shape of the gamma distribution by which rates wander, without a past and with a long one.
_LOOSEST, _FIRMEST = 4.0, 16.0


class Usual(NamedTuple):
    rate: float = 0
    """Unhappy people an hour, each by the weight of their complaint."""
    odds: float = _PRIOR_ODDS
    """Unhappy voices for each calm one."""
    firmness: float = _LOOSEST
    """Counts stray from these by about one part in its square root, beyond what chance does."""

    def expected(self, seconds: float, calm_voices: int) -> float:
        """A crowd brings complaints with it, so a busy spell is held to its share and not to the clock."""
        least = _LEAST_RATE * min(seconds / HOUR, _LEAST_HOURS)
        return max(self.rate * seconds / HOUR, self.odds * calm_voices, least)


def tally(voices: Voices) -> Tallies:
    hours = voices["time"] // HOUR * HOUR
    cells, rows = np.unique(np.column_stack([hours, voices["channel"]]), axis=0, return_inverse=True)
    sums = [np.bincount(rows, weights) for weights in (voices["unhappy"], voices["calm"])]
    return np.column_stack([cells, *sums])


def learn(tallies: Tallies, hour: float, troubled: Iterable[tuple[float, float]]) -> dict[int, Usual]:
    """What is usual in each channel, and EVERYWHERE, for the hour that starts at `hour`.

    It reads the MEMORY before then, except the spans of `troubled`.
    """
    first, last = np.searchsorted(tallies[:, 0], [hour - MEMORY, hour])
    if first == last:
        return {}
    starts, where, *sums = tallies[first:last].T
    ago = ((hour - starts) / HOUR).astype(int) - 1
    channels, columns = np.unique(where.astype(int), return_inverse=True)
    counted = _ordinary_hours(hour, troubled)[: ago[0] + 1]
    table = np.zeros((2, len(counted), 1 + len(channels)))
    table[:, ago, 1 + columns] = sums
    table[:, :, 0] = table.sum(axis=2)
    unhappy, calm = table[:, counted]
    hours = np.flatnonzero(counted)
    alike = _ALIKE[hours % 24]
    average = unhappy.sum(axis=0) / max(len(hours), 1)
    # One average hour is added to those at this time of day, of which the first day has few.
    rates = (alike @ unhappy + average) / (alike.sum() + 1)
    odds = (unhappy.sum(axis=0) + _PRIOR_ODDS * _PRIOR_VOICES) / (calm.sum(axis=0) + _PRIOR_VOICES)
    firmness = min(_LOOSEST + len(hours) / 2, _FIRMEST)
    return {
        channel: Usual(float(rate), min(float(own_odds), _MOST_ODDS), firmness)
        for channel, rate, own_odds in zip([EVERYWHERE, *channels.tolist()], rates, odds, strict=True)
    }


def _ordinary_hours(hour: float, troubled: Iterable[tuple[float, float]]) -> NDArray[np.bool_]:
    """For each hour of the MEMORY, latest first, whether to learn from it."""
    ends = hour - HOUR * np.arange(MEMORY // HOUR)
    trouble = np.zeros(len(ends), bool)
    for since, until in troubled:
        if until >= hour - MEMORY:
            trouble |= (since < ends) & (until >= ends - HOUR)
    days = trouble.reshape(-1, 24)
    ordinary: NDArray[np.bool_] = (~days | (days.sum(axis=0) > _ROUTINE_DAYS)).ravel()
    return ordinary
