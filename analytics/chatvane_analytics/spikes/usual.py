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
"""In one turn and channel, a person has one calm voice and one unhappy voice at most."""

VOICE = np.dtype([("time", float), ("channel", np.int64), ("unhappy", float)])
Voices = NDArray[np.void]
"""Rows of VOICE, oldest first. `unhappy` is 0 for a calm voice, else the weight of its complaint."""

# A channel without a past is taken to have had one unhappy voice to five calm ones.
_PRIOR_ODDS, _PRIOR_VOICES = 0.2, 30
# In a channel for bug reports, a few calm answers don't explain a crowd of complaints.
_MOST_ODDS = 0.6
# A rare event is not an impossible one. Unhappy people an hour.
_LEAST_RATE = 0.5
# Trouble that comes at the same hour on more days than this is routine, like a nightly restart.
_ROUTINE_DAYS = 3
# The shape of the gamma distribution by which rates wander, without a past and with a long one.
_LOOSEST, _FIRMEST = 2.0, 12.0


class Usual(NamedTuple):
    rate: float = _LEAST_RATE
    """Unhappy people an hour."""
    odds: float = _PRIOR_ODDS
    """Unhappy voices for each calm one."""
    firmness: float = _LOOSEST
    """Counts stray from these by about one part in its square root, beyond what chance does."""

    def expected(self, seconds: float, calm_voices: int) -> float:
        """A crowd brings complaints with it, so a busy spell is held to its share and not to the clock."""
        return max(self.rate * seconds / HOUR, self.odds * calm_voices)


def learn(voices: Voices, hour: float, troubled: Iterable[tuple[float, float]]) -> dict[int, Usual]:
    """What is usual in each channel, and EVERYWHERE, for the hour that starts at `hour`.

    It reads the MEMORY before then, except the spans of `troubled`.
    """
    first, last = np.searchsorted(voices["time"], [hour - MEMORY, hour])
    past = voices[first:last]
    if not len(past):
        return {}
    ago = ((hour - past["time"]) // HOUR).astype(int).clip(max=MEMORY // HOUR - 1)
    channels, columns = np.unique(past["channel"], return_inverse=True)
    counted = _ordinary_hours(hour, troubled)[: ago[0] + 1]

    def by_hour(weights: NDArray[np.generic]) -> NDArray[np.float64]:
        cells = np.bincount(ago * len(channels) + columns, weights, len(counted) * len(channels))
        table = cells.reshape(len(counted), -1)
        return np.column_stack([table.sum(axis=1), table])[counted]

    unhappy, calm = by_hour(past["unhappy"]), by_hour(past["unhappy"] == 0)
    hours = np.flatnonzero(counted)
    # Row 23 is this hour yesterday. Its neighbours count half, and one average hour is added.
    alike = np.select([hours % 24 == 23, np.isin(hours % 24, (22, 0))], [1, 0.5])
    average = unhappy.sum(axis=0) / max(len(hours), 1)
    rates = np.maximum((alike @ unhappy + average) / (alike.sum() + 1), _LEAST_RATE)
    odds = (unhappy.sum(axis=0) + _PRIOR_ODDS * _PRIOR_VOICES) / (calm.sum(axis=0) + _PRIOR_VOICES)
    firmness = min(_LOOSEST + len(hours) / 4, _FIRMEST)
    return {
        channel: Usual(float(rate), min(float(own_odds), _MOST_ODDS), firmness)
        for channel, rate, own_odds in zip([EVERYWHERE, *channels.tolist()], rates, odds, strict=True)
    }


def _ordinary_hours(hour: float, troubled: Iterable[tuple[float, float]]) -> NDArray[np.bool_]:
    """For each hour of the MEMORY, latest first, whether to learn from it."""
    ends = hour - HOUR * np.arange(MEMORY // HOUR)
    trouble = np.zeros(len(ends), bool)
    for since, until in troubled:
        trouble |= (since < ends) & (until >= ends - HOUR)
    days = trouble.reshape(-1, 24)
    ordinary: NDArray[np.bool_] = (~days | (days.sum(axis=0) > _ROUTINE_DAYS)).ravel()
    return ordinary
