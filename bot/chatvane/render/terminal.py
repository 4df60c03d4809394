"""A Document as text for a terminal. `click.echo` drops the colours where the output is not one."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from datetime import tzinfo

import click

from chatvane import wording
from chatvane.document import (
    Bars,
    Block,
    Document,
    Figure,
    Figures,
    Heading,
    Item,
    Items,
    Line,
    Link,
    Quote,
    Quotes,
    Table,
    Text,
    Timeline,
    spans,
)
from chatvane.render.text import MOST_LINKS, excerpt, number, plain, printable, safe_url

_COLOURS = {"neutral": None, "good": "green", "bad": "red", "warning": "yellow"}
_LEVELS = "▁▂▃▄▅▆▇█"
_BAR_WIDTH = 30


def render(document: Document) -> str:
    head = [click.style(printable(document.title), bold=True, fg=_COLOURS[document.tone])]
    if document.subtitle:
        head.append(_dim(printable(document.subtitle)))
    lines = head
    after_heading = False
    for block in document.blocks:
        if body := list(_block(block, document.zone)):
            lines += body if after_heading else ["", *body]
            after_heading = isinstance(block, Heading)
    return "\n".join(lines)


def _dim(text: str) -> str:
    return click.style(text, dim=True)


def _width() -> int:
    return min(max(shutil.get_terminal_size((100, 24)).columns, 40), 110)


def _wrap(text: str, first: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        _width(),
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _addresses(*lines: Line) -> list[str]:
    links = (span for line in lines for span in spans(line) if isinstance(span, Link))
    return [url for link in links if (url := safe_url(link.url))]


def _quote(quote: Quote, zone: tzinfo, indent: str) -> Iterator[str]:
    yield from _wrap(f"“{excerpt(quote)}”", indent)
    source = printable(f"{quote.where}, {wording.moment(quote.time, zone)}")
    yield _dim(f"{indent} {source}  {safe_url(quote.url) or ''}".rstrip())


def _item(item: Item, prefix: str, quoted: int, zone: tzinfo) -> Iterator[str]:
    indent = " " * len(prefix)
    for line in _wrap(plain(item.title, zone), prefix):
        yield click.style(line, bold=True, fg=_COLOURS[item.tone])
    yield from _wrap(plain(item.detail, zone), indent)
    for quote in item.quotes[:quoted]:
        yield from _quote(quote, zone, indent)
    shown = {safe_url(quote.url) for quote in item.quotes[:quoted]}
    others = [url for quote in item.quotes[quoted:MOST_LINKS] if (url := safe_url(quote.url))]
    for url in dict.fromkeys(_addresses(item.title, item.detail) + others):
        if url not in shown:
            yield _dim(f"{indent} {url}")


def _figures(figures: Sequence[Figure]) -> Iterator[str]:
    label_width = max((len(figure.label) for figure in figures), default=0)
    for figure in figures:
        value = click.style(printable(figure.value), bold=True, fg=_COLOURS[figure.tone])
        note = figure.note and "  " + _dim(printable(figure.note))
        yield f"{printable(figure.label):<{label_width}}  {value}{note}"


def _table(table: Table) -> Iterator[str]:
    rows = [[printable(wording.shorten(cell, 70)) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for n, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        yield line if n else _dim(line)


def _timeline(chart: Timeline, zone: tzinfo) -> Iterator[str]:
    """One row of blocks for each series, with neighbouring steps merged to fit."""
    if not chart.times:
        return
    yield _dim(printable(f"{chart.title}, from {wording.moment(chart.times[0], zone)}"))
    name_width = max((len(series.name) for series in chart.series), default=0)
    merged = -(-len(chart.times) // max(_width() - name_width - 24, 10))
    for series in chart.series:
        top = max((value for value in series.values if value is not None), default=0)
        peaks = (
            max((value for value in series.values[start : start + merged] if value is not None), default=None)
            for start in range(0, len(chart.times), merged)
        )
        blocks = "".join(" " if p is None else _LEVELS[round(7 * max(p, 0) / (top or 1))] for p in peaks)
        row = click.style(blocks, fg=_COLOURS[series.tone])
        yield f"{printable(series.name):<{name_width}}  {row}  {_dim(f'peak {number(top, chart.unit)}')}"


def _bars(chart: Bars) -> Iterator[str]:
    yield _dim(printable(chart.title))
    labels = [printable(wording.shorten(label, 32)) for label in chart.labels]
    rows = [[series.values[n] or 0 for series in chart.series] for n in range(len(labels))]
    top = max(map(sum, rows), default=0) or 1
    for label, values in zip(labels, rows, strict=True):
        bar = "".join(
            click.style("█▒░"[n % 3] * round(_BAR_WIDTH * value / top), fg=_COLOURS[series.tone])
            for n, (series, value) in enumerate(zip(chart.series, values, strict=True))
        )
        legend = ", ".join(
            number(value, chart.unit) + (f" {printable(series.name).lower()}" if len(values) > 1 else "")
            for series, value in zip(chart.series, values, strict=True)
        )
        yield f"{label:<{max(map(len, labels))}}  {bar} {legend}"


def _text(block: Text, zone: tzinfo) -> Iterator[str]:
    warning = block.style == "warning"
    for line in _wrap(plain(block.line, zone), "! " if warning else ""):
        yield click.style(line, fg="yellow" if warning else None, dim=block.style == "small" or None)
    yield from map(_dim, _addresses(block.line))


def _block(block: Block, zone: tzinfo) -> Iterator[str]:
    match block:
        case Heading(text):
            yield click.style(printable(text), bold=True, underline=True)
        case Text():
            yield from _text(block, zone)
        case Figures(figures):
            yield from _figures(figures)
        case Items(items, quoted):
            for n, item in enumerate(items, 1):
                yield from _item(item, f"{n}. ", quoted, zone)
        case Quotes(quotes):
            for quote in quotes:
                yield from _quote(quote, zone, "  ")
        case Table():
            yield from _table(block)
        case Timeline():
            yield from _timeline(block, zone)
        case Bars():
            yield from _bars(block)
