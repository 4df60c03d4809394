"""A Document's blocks in Discord's Markdown, at a chosen level of detail."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

from chatvane import wording
from chatvane.document import (
    Block,
    Figure,
    Figures,
    Heading,
    Item,
    Items,
    Line,
    Link,
    Quote,
    Quotes,
    Span,
    Strong,
    Table,
    Text,
    span_words,
    spans,
)
from chatvane.render.text import excerpt, printable, safe_url

# discord.py's own escaping leaves a line's second masked link, and mentions, alive. A colon is escaped
# where it would make a bare address clickable.
_INLINE = re.compile(r"[\\`*_~|\[\]<>]|:(?=//)")
_LINE_START = re.compile(r"^\s*(\d*)([#-]|(?<=\d)\.(?=\s))")
# In a link's label Discord shows backslashes, so the marks give way to lookalikes.
_IN_LABEL = str.maketrans("\\`*_~|[]<>", "＼ˋ∗ˍ∼∣()‹›")
_LONGEST_URL = 300
# What a code block holds without wrapping in an embed on a desktop.
_TABLE_WIDTH = 50
_SIGNS = {"neutral": "", "good": "🟢 ", "bad": "🔴 ", "warning": "🟠 "}


class Detail(NamedTuple):
    rows: int
    """Of each list or table."""
    links: int
    quote: int
    """Characters; 0 leaves an item its links alone."""
    text: int


def escape(text: str) -> str:
    return re.sub("@(?=everyone|here)", "@\u200b", _INLINE.sub(r"\\\g<0>", printable(text)))


def _address(url: str | None) -> str | None:
    address = safe_url(url)
    return address if address and len(address) <= _LONGEST_URL else None


def _link(text: str, url: str | None) -> str:
    """Discord makes no link of a label that holds an emoji, as many channel names do, or an address."""
    letters = "".join(c for c in text if unicodedata.category(c) not in ("So", "Cf") and c != "\ufe0f")
    label = escape(letters.translate(_IN_LABEL).replace("://", ":⁄⁄")).strip() or "link"
    return f"[{label}]({address})" if (address := _address(url)) else escape(text)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return sum(bool(re.match(r"[-+−]?\d", cell)) for cell in cells) > len(cells) / 2


@dataclass(frozen=True)
class Markup:
    detail: Detail
    zone: tzinfo

    def paragraphs(self, block: Block) -> list[str]:
        """Pieces that each stand alone, so that a message may break between any two.

        One that ends in a quote ends in a line break too, which sets it off from what follows.
        """
        most = self.detail.rows
        match block:
            case Heading(text):
                return [f"### {self._span(text[:200])}"]
            case Text(line, style):
                text = self._line(line).strip()
                return [{"plain": text, "small": f"_{text}_", "warning": f"⚠️ {text}"}[style]] * bool(text)
            case Figures(figures):
                return list(map(self._figure, figures))
            case Items(items, quoted):
                return [self._item(item, quoted) for item in items[:most]] + self._more(items)
            case Quotes(quotes):
                return [self._dated(quote) for quote in quotes[:most]] + self._more(quotes)
            case Table(columns, rows) if rows:
                return self._table(columns, rows[:most]) + self._more(rows)
        return []

    def _span(self, span: Span) -> str:
        text = span_words(span, self.zone)
        if len(text) > self.detail.text:
            text = wording.shorten(text, self.detail.text)
        if isinstance(span, Link):
            return _link(text, span.url)
        return f"**{escape(text).strip()}**" if isinstance(span, Strong) and text.strip() else escape(text)

    def _line(self, line: Line) -> str:
        return _LINE_START.sub(r"\1\\\2", "".join(map(self._span, spans(line))))

    def _figure(self, figure: Figure) -> str:
        note = figure.note and f" · {figure.note}"
        return _SIGNS[figure.tone] + self._line([figure.label, ": ", Strong(figure.value), note])

    def _quote(self, quote: Quote) -> str:
        source = _link(wording.shorten(quote.where, 40), quote.url)
        return f"> “{escape(excerpt(quote, self.detail.quote or 60))}” {source}"

    def _dated(self, quote: Quote) -> str:
        unbroken = wording.moment(quote.time, self.zone).replace(" ", "\u00a0")
        return f"{self._quote(quote)} {unbroken}\n"

    def _item(self, item: Item, quoted: int) -> str:
        title = self._line([Strong(item.title)] if isinstance(item.title, str) else item.title)
        facts = self._line(item.detail)
        shown = item.quotes[: min(quoted, self.detail.links) if self.detail.quote else 0]
        others = filter(None, (_address(quote.url) for quote in item.quotes[len(shown) : self.detail.links]))
        links = "".join(f" [[{n}]]({address})" for n, address in enumerate(others, len(shown) + 1))
        if not shown:
            between = "\n  " if facts.endswith(".") else " · "
            return f"- {between.join(filter(None, [title, facts]))}{links}"
        return "\n".join(filter(None, [title, facts, *map(self._quote, shown)])) + f"{links}\n"

    def _table(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
        """A grid where it fits, and otherwise a list."""
        grid = [[wording.shorten(printable(cell), 60) for cell in row] for row in (columns, *rows)]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        if sum(widths) + 2 * (len(widths) - 1) > _TABLE_WIDTH:
            return [self._record(columns, row) for row in grid[1:]]
        numeric = [_mostly_numbers(column[1:]) for column in zip(*grid, strict=True)]
        pads = [str.rjust if right else str.ljust for right in numeric]
        lines = (
            "  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True))
            for row in grid
        )
        return ["```\n" + "\n".join(line.rstrip().replace("`", "ˋ") for line in lines) + "\n```"]

    def _record(self, columns: Sequence[str], row: Sequence[str]) -> str:
        facts = (f" · {name}: {cell}" for name, cell in zip(columns[1:], row[1:], strict=True) if cell)
        return f"- {self._line([Strong(row[0]), *facts])}"

    def _more(self, rows: Sequence[object]) -> list[str]:
        left = len(rows) - self.detail.rows
        return [f"_and {left:,} more_\n"] * (left > 0)
