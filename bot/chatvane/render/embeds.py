"""A Document as one Discord message, within all of Discord's limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from chatvane import wording
from chatvane.document import Block, Button, Buttons, Chart, Document, Figure, Figures, File, Text
from chatvane.render import files
from chatvane.render.chat_text import Detail, escape, paragraphs

# Discord allows 6,000 characters in ten embeds. The rest is room for a footer and a note on what was cut.
_TOTAL = 5800
_EMBEDS = 10
_DESCRIPTION = 4096
_FIELDS = 25
_BUTTONS = 25
_FILES = 10
_CHARTS = 4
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
_SIGNS = {"neutral": "", "good": "🟢 ", "bad": "🔴 ", "warning": "🟠 "}
_CUT = "-# The rest does not fit in one message. Ask for a shorter time or one channel."


@dataclass(frozen=True)
class ChatMessage:
    embeds: list[dict[str, Any]]
    """As Discord's API takes them."""
    files: dict[str, bytes]
    buttons: list[Button]


@dataclass
class _Embed:
    """Discord shows an embed's text, then its fields, then its picture."""

    lines: list[str] = field(default_factory=list)
    fields: list[dict[str, Any]] = field(default_factory=list)
    chart: Chart | None = None


_Piece = str | Figure | Chart


def render(document: Document, *, attach: bool = True) -> ChatMessage:
    """Blocks while it draws charts. Without `attach`, charts and files are left out."""
    attached, notes = _attachments(document.blocks) if attach else ({}, [])
    charts = [block for block in document.blocks if isinstance(block, Chart)][: _CHARTS * attach]
    blocks = [Text(document.subtitle, "small"), *notes, *document.blocks]
    title = _clip(document.title, 120)
    for detail in _DETAILS:
        layout, whole = _lay_out(_pieces(blocks, charts, detail), _TOTAL - _length(title))
        if whole:
            break
    else:
        layout.append(_Embed([_CUT]))
    embeds = []
    for number, part in enumerate(layout, 1):
        embed: dict[str, Any] = {"color": _COLOURS[document.tone], "fields": part.fields}
        if part.lines:
            embed["description"] = "\n".join(part.lines)
        if part.chart:
            from chatvane.render.charts import png

            attached[f"chart-{number}.png"] = png(part.chart, document.zone)
            embed["image"] = {"url": f"attachment://chart-{number}.png"}
        embeds.append(embed)
    embeds[0]["title"] = title
    buttons = [button for block in document.blocks if isinstance(block, Buttons) for button in block.buttons]
    return ChatMessage(embeds, attached, buttons[:_BUTTONS])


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


def _pieces(blocks: Sequence[Block], charts: Sequence[Chart], detail: Detail) -> Iterator[_Piece]:
    for block in blocks:
        if isinstance(block, Figures):
            yield from block.figures
        elif isinstance(block, Chart):
            yield from (chart for chart in charts if chart is block)
        else:
            yield from paragraphs(block, detail)


def _lay_out(pieces: Iterator[_Piece], room: int) -> tuple[list[_Embed], bool]:
    """As many of the pieces as fit, in order, and whether that is all."""
    layout = [_Embed()]
    for piece in pieces:
        size = _size(piece)
        fits = _takes(layout[-1], piece)
        if size > min(room, _DESCRIPTION) or (not fits and len(layout) == _EMBEDS - 1):
            return layout, False
        if not fits:
            layout.append(_Embed())
        room -= size
        if isinstance(piece, str):
            layout[-1].lines.append(piece)
        elif isinstance(piece, Figure):
            layout[-1].fields.append(_field(piece))
        else:
            layout[-1].chart = piece
    return layout, True


def _takes(embed: _Embed, piece: _Piece) -> bool:
    if embed.chart:
        return False
    if isinstance(piece, str):
        return not embed.fields and sum(map(_size, [*embed.lines, piece])) <= _DESCRIPTION
    return len(embed.fields) < _FIELDS


def _field(figure: Figure) -> dict[str, Any]:
    value = f"{_SIGNS[figure.tone]}**{_clip(figure.value, 100)}**\n{figure.note and _clip(figure.note, 200)}"
    return {"name": _clip(figure.label, 100), "value": value.strip(), "inline": True}


def _clip(text: str, limit: int) -> str:
    """Escaping at most doubles a text, so the limits above are under half of Discord's."""
    return escape(wording.shorten(text, limit)) or "\u200b"


def _size(piece: _Piece) -> int:
    if isinstance(piece, Figure):
        shown = _field(piece)
        return _length(shown["name"] + shown["value"])
    return _length(piece) + 1 if isinstance(piece, str) else 0


def _length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways in which Discord may count."""
    return len(text.encode("utf-16-le")) // 2
