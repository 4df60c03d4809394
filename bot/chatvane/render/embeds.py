"""A Document as one Discord message, within all of Discord's limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from chatvane import wording
from chatvane.document import Block, Button, Buttons, Chart, Document, File, Heading, Text
from chatvane.render import files
from chatvane.render.chat_text import Detail, Markup, escape
from chatvane.render.text import printable

# Discord allows 6,000 characters in all. The rest is for a post's reference and a note on what was cut.
_TOTAL = 5800
_DESCRIPTION = 4096
_FOOTNOTE = 600
_BUTTONS = 25
_FILES = 10
_CHARTS = 4  # With 6,000 characters around them, they make at most eight embeds.
_FILE_BYTES = 10 * 2**20 - 2**19  # With the charts, one request stays far below its 25 MiB.

# What gives way first is what a click can bring back.
_DETAILS = (
    Detail(rows=15, links=3, quote=240, text=1500),
    Detail(rows=10, links=3, quote=160, text=1500),
    Detail(rows=10, links=2, quote=140, text=1000),
    Detail(rows=8, links=1, quote=120, text=800),
    Detail(rows=5, links=1, quote=90, text=500),
    Detail(rows=3, links=1, quote=0, text=300),
)
_COLOURS = {"neutral": 0x5B7FDB, "good": 0x2FA36B, "bad": 0xE5484D, "warning": 0xF0A020}
_CUT = "_The rest does not fit in one message. Ask for a shorter time or one channel._"


@dataclass(frozen=True)
class ChatMessage:
    embeds: list[dict[str, Any]]
    """As Discord's API takes them."""
    files: dict[str, bytes]
    buttons: list[Button]


@dataclass
class _Embed:
    """Discord shows an embed's picture below its text, so a chart ends one."""

    lines: list[str] = field(default_factory=list)
    chart: Chart | None = None


def render(document: Document, *, attach: bool = True) -> ChatMessage:
    """Blocks while it draws charts. Without `attach`, charts and files are left out."""
    attached, notes = _attachments(document.blocks) if attach else ({}, [])
    charts = [block for block in document.blocks if isinstance(block, Chart)][: _CHARTS * attach]
    blocks, footnote = _footnote(
        [block for block in document.blocks if not isinstance(block, Buttons | File)]
    )
    # Discord allows a title 256 units. Escaping doubles a character, and so may counting in UTF-16.
    title = escape(wording.shorten(" · ".join(filter(None, [document.title, document.subtitle])), 120))
    for detail in _DETAILS:
        sections = _sections([*notes, *blocks], charts, Markup(detail, document.zone))
        layout, whole = _lay_out(sections, _TOTAL - _size([title, footnote]))
        if whole:
            break
    else:
        layout.append(_Embed([_CUT]))
    embeds = []
    for number, part in enumerate(layout, 1):
        text = "\n".join(part.lines).replace("\n\n### ", "\n### ").strip()
        embed: dict[str, Any] = {"color": _COLOURS[document.tone]} | ({"description": text} if text else {})
        if part.chart:
            from chatvane.render.charts import png

            attached[f"chart-{number}.png"] = png(part.chart, document.zone)
            embed["image"] = {"url": f"attachment://chart-{number}.png"}
        embeds.append(embed)
    embeds[0]["title"] = title or "Chatvane"
    embeds[-1] |= {"footer": {"text": footnote}} if footnote else {}
    buttons = [button for block in document.blocks if isinstance(block, Buttons) for button in block.buttons]
    return ChatMessage(embeds, attached, buttons[:_BUTTONS])


def _footnote(blocks: list[Block]) -> tuple[list[Block], str]:
    """The blocks without the small print at their end, and that print. A footer shows no markup."""
    lines: list[str] = []
    while (
        blocks
        and isinstance(last := blocks[-1], Text)
        and last.style == "small"
        and isinstance(last.line, str)
    ):
        lines.insert(0, printable(last.line))
        blocks = blocks[:-1]
    return blocks, "\n".join(lines)[:_FOOTNOTE].strip()


def _attachments(blocks: Sequence[Block]) -> tuple[dict[str, bytes], list[Text]]:
    attached, notes, room = {}, [], _FILE_BYTES
    for file in [block for block in blocks if isinstance(block, File)][: _FILES - _CHARTS]:
        if len(content := files.content(file)) <= room:
            attached[file.name] = content
            room -= len(content)
        else:
            notes.append(
                Text(f"{file.name} is too large for Discord. Ask whoever runs the bot for it.", "warning")
            )
    return attached, notes


def _sections(
    blocks: Sequence[Block], charts: Sequence[Chart], markup: Markup
) -> Iterator[list[str] | Chart]:
    """The paragraphs from one heading or chart to the next."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Heading | Chart):
            yield lines
            lines = []
        yield from (chart for chart in charts if chart is block)
        lines += markup.paragraphs(block)
    yield lines


def _lay_out(sections: Iterator[list[str] | Chart], room: int) -> tuple[list[_Embed], bool]:
    """As much as fits, in order, and whether that is all. A section is split only if it must be."""
    layout = [_Embed()]
    for section in sections:
        if isinstance(section, Chart):
            layout += [_Embed()] * bool(layout[-1].chart)
            layout[-1].chart = section
            continue
        for lines in [section] if _size(section) <= min(room, _DESCRIPTION) else ([line] for line in section):
            if _size(lines) > min(room, _DESCRIPTION):
                return layout, False
            if lines and (layout[-1].chart or _size(layout[-1].lines + lines) > _DESCRIPTION):
                layout.append(_Embed())
            layout[-1].lines += lines
            room -= _size(lines)
    return layout, True


def _size(lines: Sequence[str]) -> int:
    """In UTF-16 units, the stricter of the ways in which Discord may count."""
    return sum(len(line.encode("utf-16-le")) // 2 + 1 for line in lines)
