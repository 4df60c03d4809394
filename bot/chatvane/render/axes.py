"""The scales, ticks and colours that pictures and pages share."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise

from chatvane.document import Series, Timeline, Tone
from chatvane.records import DAY, HOUR, MINUTE

# Blue-green against vermilion stays apart for colour-blind readers.
TONES: dict[Tone, str] = {"good": "#12917a", "bad": "#dd4b2f", "warning": "#d9950b", "neutral": "#4f7fd1"}
_BESIDE_TONES = ("#b9c2d0", "#4f7fd1", "#8a6fd1")
_PLAIN = ("#4f7fd1", "#b9c2d0", "#8a6fd1")

_MOST_TICKS = 7
_CLOCK_STEPS = (5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR)
_DAY_STEPS = (1, 2, 4, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6)


def colours(series: Sequence[Series]) -> list[str]:
    """Beside a series with a tone, a neutral one is grey, so that the other stands out."""
    spare = _BESIDE_TONES if any(one.tone != "neutral" for one in series) else _PLAIN
    neutral = iter(spare * len(series))
    return [next(neutral) if one.tone == "neutral" else TONES[one.tone] for one in series]


def usual_name(chart: Timeline) -> str:
    """`usual` belongs to the first series."""
    return f"Usual {chart.series[0].name.lower()}" if len(chart.series) > 1 and not chart.bars else "Usual"


def step(chart: Timeline) -> float:
    return min((later - time for time, later in pairwise(chart.times)), default=HOUR)


def extent(chart: Timeline) -> tuple[float, float]:
    return chart.times[0], chart.times[-1] + step(chart)


def value_ticks(chart: Timeline) -> list[float]:
    """Round values that cover the chart and zero, from the bottom up."""
    columns = zip(*(one.values for one in chart.series), strict=True)
    known = [[value for value in column if value is not None] for column in columns]
    values = [sum(column) for column in known] if chart.bars else [v for column in known for v in column]
    low, high = min([0, *values]), max([1, chart.usual or 0, *values])
    unit = 10 ** math.floor(math.log10(max((high - low) / 4, 1)))
    gap = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= high - low)
    return [gap * n for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]


def time_ticks(since: float, until: float, zone: tzinfo) -> list[tuple[float, str]]:
    """A few round local times and their labels."""
    least = (until - since) / _MOST_TICKS
    midnight = datetime.fromtimestamp(since, zone).replace(hour=0, minute=0, second=0, microsecond=0)
    if gap := next((s for s in (*_CLOCK_STEPS, *(d * DAY for d in _DAY_STEPS)) if s >= least), 0):
        steps = range(int((until - midnight.timestamp()) / gap) + 2)
        times = [midnight + timedelta(seconds=gap * n) for n in steps]
        labels = [f"{t:%H:%M}" if t.hour or t.minute else f"{t.day} {t:%b}" for t in times]
    else:
        months = next((m for m in _MONTH_STEPS if m * 31 * DAY >= least), 12 * math.ceil(least / 366 / DAY))
        count = (datetime.fromtimestamp(until, zone).year - midnight.year + 1) * 12
        times = [midnight.replace(midnight.year + n // 12, n % 12 + 1, 1) for n in range(0, count, months)]
        labels = [f"{t:%b %Y}" for t in times]
    ticks = zip((t.timestamp() for t in times), labels, strict=True)
    return [(time, label) for time, label in ticks if since <= time < until]
