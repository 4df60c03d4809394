"""What a reply holds, apart from how it looks.

Every string here is plain text. Renderers alone escape it and fit it to their limits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Literal, Self

from chatvane import wording
from chatvane.records import Mark, Post

Tone = Literal["neutral", "good", "bad", "warning"]


@dataclass(frozen=True)
class Link:
    """Without a URL it shows as its text."""

    text: str
    url: str | None


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Moment:
    """A time, shown in the reader's or the document's zone."""

    time: float


Span = str | Link | Strong | Moment
Line = str | Sequence[Span]


@dataclass(frozen=True)
class Quote:
    """A real message, whole. It never names its author."""

    text: str
    where: str
    time: float
    url: str | None = None

    @classmethod
    def of(cls, post: Post) -> Self:
        where = post.place.label + (" (forwarded)" if post.forwarded else "")
        return cls(post.text, where, post.time, post.url)


@dataclass(frozen=True)
class Button:
    """Runs a registered command as whoever presses it. Only chat shows buttons."""

    label: str
    command: str
    arguments: Mapping[str, str | int | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Heading:
    text: str
    major: bool = False
    """Starts a section that may hold other headings."""


@dataclass(frozen=True)
class Text:
    line: Line
    style: Literal["plain", "small", "warning"] = "plain"
    hint: bool = False
    """It tells of a command to run, which a page's reader can't do."""


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Figures:
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Item:
    """One claim and the messages behind it, best first."""

    title: Line
    detail: Line = ""
    quotes: Sequence[Quote] = ()
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Items:
    """A ranked list. Chat and the terminal quote `quoted` messages of each item and link up to three."""

    items: Sequence[Item]
    quoted: int = 1


@dataclass(frozen=True)
class Quotes:
    quotes: Sequence[Quote]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float | None]
    """None is a gap."""
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Timeline:
    """Values over evenly spaced `times`, each the start of its step."""

    title: str
    times: Sequence[float]
    series: Sequence[Series]
    unit: str = ""
    """Follows each value, such as "%" or " people"."""
    bars: bool = False
    """Stacked bars instead of lines."""
    usual: float | None = None
    marks: Sequence[Mark] = ()
    alerts: Sequence[Mark] = ()


@dataclass(frozen=True)
class Bars:
    """Horizontal bars, stacked where there are several series."""

    title: str
    labels: Sequence[str]
    series: Sequence[Series]
    unit: str = ""


@dataclass(frozen=True)
class Heatmap:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    unit: str = ""
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Buttons:
    buttons: Sequence[Button]


@dataclass(frozen=True)
class File:
    """An attachment. A Document is attached as an HTML page."""

    name: str
    content: "bytes | Document"


Chart = Timeline | Bars | Heatmap
Block = Heading | Text | Figures | Items | Quotes | Table | Chart | Buttons | File


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    tone: Tone = "neutral"
    zone: tzinfo = UTC


def spans(line: Line) -> Sequence[Span]:
    return [line] if isinstance(line, str) else line


def span_words(span: Span, zone: tzinfo) -> str:
    if isinstance(span, Moment):
        return wording.moment(span.time, zone)
    return span if isinstance(span, str) else span.text


def words_of(line: Line, zone: tzinfo) -> str:
    return "".join(span_words(span, zone) for span in spans(line))
