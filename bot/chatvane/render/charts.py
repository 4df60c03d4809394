"""Charts as PNG pictures, for chat."""

import io
import math
import threading
from collections.abc import Sequence
from datetime import tzinfo
from functools import cache

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from chatvane import wording
from chatvane.document import Bars, Chart, Heatmap, Timeline
from chatvane.render import axes as scales
from chatvane.render.text import number, printable

_INK, _FAINT, _GRID = "#1f2733", "#66707f", "#e6e9ef"
_WIDTH, _DPI = 7.2, 130
# Matplotlib's font caches are shared and not thread-safe.
_DRAWING = threading.Lock()


def png(chart: Chart, zone: tzinfo) -> bytes:
    with _DRAWING:
        match chart:
            case Timeline():
                axes = _timeline(chart, zone)
            case Bars():
                axes = _bars(chart)
            case Heatmap():
                axes = _heatmap(chart)
        picture = io.BytesIO()
        FigureCanvasAgg(axes.figure.figure).print_png(picture, pil_kwargs={"compress_level": 3})  # type: ignore[no-untyped-call]
    return picture.getvalue()


@cache
def _drawable() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap())


def _label(text: str, limit: int = 40) -> str:
    """The text without what the font lacks, and with no dollar sign left to start a formula."""
    drawable = "".join(letter for letter in printable(text) if ord(letter) in _drawable())
    return wording.shorten(drawable, limit).replace("$", r"\$")


def _axes(title: str, height: float, left: float) -> Axes:
    """Margins are fixed, in inches, because measuring the labels would double the drawing time."""
    figure = Figure((_WIDTH, height), _DPI)
    bottom, top, right = 0.4, 0.6, 0.3
    width = _WIDTH - left - right
    axes = figure.add_axes((left / _WIDTH, bottom / height, width / _WIDTH, 1 - (bottom + top) / height))
    figure.text(0.025, 1 - 0.3 / height, _label(title, 55), color=_INK, size=11.5, weight="bold")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=_FAINT, labelsize=9.5, pad=5)
    axes.set_axisbelow(True)
    return axes


def _legend(axes: Axes) -> None:
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.figure.legend(
            loc="upper right", ncols=4, frameon=False, fontsize=9, labelcolor=_FAINT,
            handlelength=1, columnspacing=1, handletextpad=0.4, borderaxespad=0.9,
        )  # fmt: skip


def _floats(values: Sequence[float | None]) -> NDArray[np.float64]:
    return np.array(values, dtype=np.float64)


def _timeline(chart: Timeline, zone: tzinfo) -> Axes:
    axes = _axes(chart.title, 3.1, 0.65)
    if not chart.times:
        axes.set(xticks=[], yticks=[])
        return axes
    step, (since, until) = scales.step(chart), scales.extent(chart)
    middles = _floats(chart.times) + step / 2
    floor = np.zeros(len(middles))
    for series, colour in zip(chart.series, scales.colours(chart.series), strict=True):
        values, name = _floats(series.values), _label(series.name, 18)
        if chart.bars:
            axes.bar(middles, np.nan_to_num(values), step * 0.82, floor, color=colour, label=name)
            floor = floor + np.nan_to_num(values)
        else:
            axes.plot(middles, values, "o-", color=colour, label=name, lw=2, ms=3, clip_on=False)
    if chart.usual is not None:
        axes.axhline(
            chart.usual, color=_FAINT, lw=1, ls=(0, (4, 3)), label=_label(scales.usual_name(chart), 18)
        )
    ticks = scales.value_ticks(chart)
    axes.set_yticks(ticks, [number(tick, "%" if chart.unit == "%" else "") for tick in ticks])
    times = scales.time_ticks(since, until, zone)
    axes.set_xticks([time for time, _ in times], [label for _, label in times])
    axes.grid(axis="y", color=_GRID)
    _events(axes, chart, ticks[-1])
    axes.set(xlim=(since, until), ylim=(ticks[0], ticks[-1]))
    _legend(axes)
    return axes


def _events(axes: Axes, chart: Timeline, top: float) -> None:
    since, until = scales.extent(chart)
    for row, mark in enumerate(mark for mark in chart.marks if since <= mark.time <= until):
        late = mark.time > since + 0.75 * (until - since)
        axes.axvline(mark.time, color=_INK, lw=0.9)
        axes.annotate(
            _label(mark.name, 22), (mark.time, top), (-4 if late else 4, -10 - 12 * (row % 3)),
            textcoords="offset points", ha="right" if late else "left", color=_INK, size=8.5,
            bbox={"facecolor": "white", "alpha": 0.8, "pad": 1, "lw": 0},
        )  # fmt: skip
    if alerts := [alert.time for alert in chart.alerts if since <= alert.time <= until]:
        colour = scales.TONES["warning"]
        axes.plot(alerts, [top] * len(alerts), "v", color=colour, ms=8, clip_on=False, label="Alert")


def _bars(chart: Bars) -> Axes:
    labels = [_label(label, 26) for label in chart.labels]
    axes = _axes(chart.title, 1.1 + 0.32 * len(labels), 0.35 + 0.08 * max(map(len, labels), default=0))
    rows = np.arange(len(labels))
    floor = np.zeros(len(labels))
    for series, colour in zip(chart.series, scales.colours(chart.series), strict=True):
        values = np.nan_to_num(_floats(series.values))
        axes.barh(rows, values, 0.68, floor, color=colour, label=_label(series.name, 18))
        floor = floor + values
    axes.set_yticks(rows, labels)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(lambda value, _: number(value, "%" if chart.unit == "%" else ""))
    axes.grid(axis="x", color=_GRID)
    _legend(axes)
    return axes


def _heatmap(chart: Heatmap) -> Axes:
    axes = _axes(chart.title, 1.1 + 0.3 * len(chart.rows), 0.65)
    shades = LinearSegmentedColormap.from_list("shades", ["#f4f6f9", scales.TONES[chart.tone]])
    values = np.array(chart.values, dtype=np.float64).reshape(len(chart.rows), len(chart.columns))
    axes.pcolormesh(values, cmap=shades, vmin=0, edgecolors="white", lw=1.5)
    axes.set_yticks(np.arange(len(chart.rows)) + 0.5, [_label(row, 8) for row in chart.rows])
    every = math.ceil(len(chart.columns) / 12) or 1
    columns = [_label(column, 8) for column in chart.columns]
    axes.set_xticks((np.arange(len(columns)) + 0.5)[::every], columns[::every])
    axes.invert_yaxis()
    return axes
