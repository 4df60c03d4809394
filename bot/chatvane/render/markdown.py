"""A Document as Markdown. Charts, buttons and files are left out."""

import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from chatvane import wording
from chatvane.document import (
    Block,
    Document,
    Figures,
    Heading,
    Item,
    Items,
    Line,
    Link,
    Quote,
    Quotes,
    Strong,
    Table,
    Text,
    spans,
)
from chatvane.render.text import MOST_LINKS, excerpt, printable, safe_url, span_text

_INLINE = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^\s*(\d*)([#+=-]|(?<=\d)[.)](?=\s))")


def render(document: Document) -> str:
    parts = [f"# {_escape(document.title)}"]
    if document.subtitle:
        parts.append(_line(document.subtitle, document.zone))
    parts += filter(None, (_block(block, document.zone) for block in document.blocks))
    return "\n\n".join(parts)


def _escape(text: str) -> str:
    escaped = _INLINE.sub(r"\\\g<0>", printable(text))
    # Wherever the Markdown is pasted, an invisible space keeps a mention from pinging.
    return re.sub(r"(?<!\w)@(?=\w)", "@\u200b", escaped)


def _link(text: str, url: str | None) -> str:
    return f"[{text}]({address})" if (address := safe_url(url)) else text


def _line(line: Line, zone: tzinfo) -> str:
    parts = []
    for span in spans(line):
        text = _escape(span_text(span, zone))
        if isinstance(span, Link):
            text = _link(text, span.url)
        parts.append(f"**{text}**" if isinstance(span, Strong) and text else text)
    return _BLOCK_START.sub(r"\1\\\2", "".join(parts))


def _quote(quote: Quote, zone: tzinfo) -> str:
    source = _link(_escape(f"{quote.where}, {wording.moment(quote.time, zone)}"), quote.url)
    return f"> “{_escape(excerpt(quote))}” ({source})"


def _item(item: Item, quoted: int, zone: tzinfo) -> Iterator[str]:
    title = _line([Strong(item.title)] if isinstance(item.title, str) else item.title, zone)
    others = enumerate(item.quotes[quoted:MOST_LINKS], quoted + 1)
    links = [_link(f"message {n}", quote.url) for n, quote in others if safe_url(quote.url)]
    yield " · ".join(filter(None, [title, _line(item.detail, zone), *links]))
    for quote in item.quotes[:quoted]:
        yield _quote(quote, zone)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(map(_escape, cells)) + " |"


def _block(block: Block, zone: tzinfo) -> str:
    match block:
        case Heading(text):
            return f"## {_escape(text)}"
        case Text(line, style):
            return ("⚠ " if style == "warning" else "") + _line(line, zone)
        case Figures(figures):
            return "\n".join(
                f"- {_line([f.label, ': ', Strong(f.value), f.note and f' ({f.note})'], zone)}"
                for f in figures
            )
        case Items(items, quoted):
            return "\n".join(
                f"{n}. " + f"\n{' ' * len(f'{n}. ')}".join(_item(item, quoted, zone))
                for n, item in enumerate(items, 1)
            )
        case Quotes(quotes):
            return "\n\n".join(_quote(quote, zone) for quote in quotes)
        case Table(columns, rows):
            return "\n".join([_row(columns), "|" + " --- |" * len(columns), *map(_row, rows)])
    return ""
