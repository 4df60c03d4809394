"""A Document's blocks in Discord's Markdown, at a chosen level of detail."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chatvane import wording
from chatvane.document import (
    Block,
    Heading,
    Item,
    Items,
    Line,
    Link,
    Moment,
    Quote,
    Quotes,
    Span,
    Strong,
    Table,
    Text,
    spans,
)
from chatvane.render.text import excerpt, printable, safe_url

# discord.py's own escaping leaves a line's second masked link, and mentions, alive. A colon is escaped
# where it would make a bare address clickable.
_INLINE = re.compile(r"[\\`*_~|\[\]<>]|:(?=//)")
_LINE_START = re.compile(r"^\s*(\d*)([#-]|(?<=\d)\.(?=\s))")
# Discord shows a backslash inside a link's label, so there the marks give way to lookalikes.
_IN_LABEL = str.maketrans("\\`*_~|[]<>", "＼ˋ∗ˍ∼∣()‹›")
_LONGEST_URL = 300
# What a code block holds without wrapping in an embed on a desktop.
_TABLE_WIDTH = 56


class Detail(NamedTuple):
    rows: int
    """Of each list or table."""
    links: int
    quote: int
    """Characters; 0 leaves an item its links alone."""
    text: int


def escape(text: str) -> str:
    return re.sub("@(?=everyone|here)", "@\u200b", _INLINE.sub(r"\\\g<0>", printable(text)))


def _link(label: str, url: str | None) -> str:
    address = safe_url(url)
    if not address or len(address) > _LONGEST_URL or not label.strip():
        return escape(label)
    return f"[{escape(label.translate(_IN_LABEL).replace('://', ':⁄⁄'))}]({address})"


def _span(span: Span, limit: int) -> str:
    if isinstance(span, Moment):
        return f"<t:{int(span.time)}:f>"
    text = span if isinstance(span, str) else span.text
    if len(text) > limit:
        text = wording.shorten(text, limit)
    if isinstance(span, Link):
        return _link(text, span.url)
    return f"**{escape(text)}**" if isinstance(span, Strong) and text.strip() else escape(text)


def _line(line: Line, detail: Detail) -> str:
    return _LINE_START.sub(r"\1\\\2", "".join(_span(span, detail.text) for span in spans(line)))


def _source(quote: Quote) -> str:
    return _link(wording.shorten(quote.where, 40), quote.url)


def _said(quote: Quote, detail: Detail) -> str:
    return f"> “{escape(excerpt(quote, detail.quote or 60))}”"


def _item(number: int, item: Item, quoted: int, detail: Detail) -> Iterator[str]:
    title = _line([Strong(item.title)] if isinstance(item.title, str) else item.title, detail)
    yield f"**{number}.** {title}" if number else title
    if facts := _line(item.detail, detail):
        yield facts
    shown = item.quotes[: min(quoted, detail.links) if detail.quote else 0]
    others = [quote for quote in item.quotes[len(shown) : detail.links] if safe_url(quote.url)]
    links = [_link(f"↗{n}", quote.url) for n, quote in enumerate(others, len(shown) + 1)]
    lines = [f"{_said(quote, detail)} {_source(quote)}" for quote in shown] or ["-#"] * bool(links)
    yield from lines[:-1]
    if lines:
        yield " ".join([lines[-1], *links])


def _table(table: Table, detail: Detail) -> list[str]:
    rows = [[wording.shorten(printable(cell), 60) for cell in row] for row in table.rows[: detail.rows]]
    grid = [list(table.columns), *rows]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    if sum(widths) + 2 * (len(widths) - 1) > _TABLE_WIDTH:
        return [_record(table.columns, row) for row in rows]
    numeric = [all(re.match(r"[-+−–]?(\d|$)", row[n]) for row in rows) for n in range(len(widths))]
    lines = (
        "  ".join(
            c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=True)
        )
        for row in grid
    )
    return ["```\n" + "\n".join(line.rstrip().replace("`", "ˋ") for line in lines) + "\n```"]


def _record(columns: Sequence[str], row: Sequence[str]) -> str:
    facts = (f"{name}: {cell}" for name, cell in zip(columns[1:], row[1:], strict=True) if cell)
    return " · ".join([_span(Strong(row[0]), 60), *map(escape, facts)])


def _more(count: int, detail: Detail) -> list[str]:
    return [f"-# and {count - detail.rows:,} more"] * (count > detail.rows)


def paragraphs(block: Block, detail: Detail) -> list[str]:
    """Pieces that each stand alone, so that a message may break between any two."""
    match block:
        case Heading(text):
            return [f"### {_span(text, 200)}"]
        case Text(line, style):
            text = _line(line, detail)
            return [{"plain": "", "small": "-# ", "warning": "⚠️ "}[style] + text] * bool(text)
        case Items(items, quoted):
            numbered = enumerate(items[: detail.rows], 1)
            texts = ["\n".join(_item(n * (len(items) > 1), item, quoted, detail)) for n, item in numbered]
            return texts + _more(len(items), detail)
        case Quotes(quotes):
            lines = [f"{_said(q, detail)} {_source(q)} <t:{int(q.time)}:R>" for q in quotes[: detail.rows]]
            return lines + _more(len(quotes), detail)
        case Table(_, rows) if rows:
            return _table(block, detail) + _more(len(rows), detail)
    return []
