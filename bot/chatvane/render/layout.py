"""Where the parts of a page's charts go, in percent of the plot, so that they fit any screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby

from chatvane import wording
from chatvane.document import Bars, Heatmap, Timeline
from chatvane.records import DAY, Mark
from chatvane.render import axes


@dataclass(frozen=True)
class Column:
    """One step of a timeline."""

    when: str
    values: Sequence[float | None]
    heights: Sequence[float]
    events: Sequence[str]


@dataclass(frozen=True)
class Plot:
    columns: Sequence[Column]
    paths: Sequence[str]
    """Each series as SVG path data."""
    levels: Sequence[tuple[float, float]]
    """Each grid line's height and value."""
    ticks: Sequence[tuple[float, str]]
    marks: Sequence[tuple[float, str]]
    alerts: Sequence[tuple[float, str]]
    usual: float | None


def timeline(chart: Timeline, zone: tzinfo) -> Plot:
    step, (since, until) = axes.step(chart), axes.extent(chart)
    levels = axes.value_ticks(chart)

    def up(value: float) -> float:
        return round(100 * (value - levels[0]) / (levels[-1] - levels[0]), 2)

    def across(events: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
        inside = [(time, name) for time, name in events if since <= time <= until]
        return [(round(100 * (time - since) / (until - since), 2), name) for time, name in inside]

    events = [*chart.marks, *(Mark(alert.time, f"Alert: {alert.name}") for alert in chart.alerts)]
    steps = zip(chart.times, [*chart.times[1:], until], *(s.values for s in chart.series), strict=True)
    columns = [
        Column(
            _when(start, step, zone),
            values,
            [up(value or 0) for value in values],
            [event.name for event in events if start <= event.time < end],
        )
        for start, end, *values in steps
    ]
    return Plot(
        columns,
        [_path([None if value is None else up(value) for value in one.values]) for one in chart.series],
        [(up(level), level) for level in levels],
        across(axes.time_ticks(since, until, zone)),
        across(chart.marks),
        across(chart.alerts),
        None if chart.usual is None else up(chart.usual),
    )


def _when(start: float, step: float, zone: tzinfo) -> str:
    # A day on which the clocks go forward has 23 hours.
    if step < 0.9 * DAY:
        return f"From {wording.moment(start, zone)}"
    day = datetime.fromtimestamp(start, zone)
    return f"{'From ' if step > 1.1 * DAY else ''}{day:%a} {day.day} {day:%b %Y}"


def _path(heights: Sequence[float | None]) -> str:
    """A line that breaks at gaps. Each run repeats its first point, so that a lone one shows as a dot."""
    points = [
        h is not None and f"{100 * (n + 0.5) / len(heights):.2f},{100 - h:.2f}" for n, h in enumerate(heights)
    ]
    runs = ([str(point) for point in run] for known, run in groupby(points, bool) if known)
    return " ".join(f"M{run[0]} L{' '.join(run)}" for run in runs)


def bars(chart: Bars) -> list[tuple[str, list[float], list[float]]]:
    """Each row's label, values and widths."""
    rows = [[series.values[n] or 0 for series in chart.series] for n in range(len(chart.labels))]
    longest = max(map(sum, rows), default=0) or 1
    return [
        (label, values, [round(100 * max(value, 0) / longest, 2) for value in values])
        for label, values in zip(chart.labels, rows, strict=True)
    ]


def peak(chart: Heatmap) -> float:
    return max((value or 0 for row in chart.values for value in row), default=0)
