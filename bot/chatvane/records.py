"""The records that every layer shares. Times are seconds since the epoch, in UTC."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from chatvane_analytics.sentiment.score import Kind, Label

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

DISCORD = "discord"
"""The `source` of every place that Discord's own permissions cover, live or exported."""

NO_SERVER = ""
"""The server of places that no Discord server may see."""


@dataclass(frozen=True, slots=True)
class Place:
    """A channel, or a thread within one, as a source describes it."""

    source: str
    key: str
    """Unique within the source; for Discord, the channel's or thread's id."""
    name: str
    server: str = NO_SERVER
    parent: "Place | None" = None
    url: str | None = None
    """With a message's id appended, the link to that message."""
    forum_post: bool = False
    solved: bool = False
    open_thread: bool = False
    """A Discord thread that is known to be open to everyone who can read its channel."""


@dataclass(frozen=True, slots=True)
class Message:
    """A message as a source yields it. Saving it again with a later `edited` replaces its text."""

    place: Place
    id: str
    time: float
    text: str
    author: str | None = None
    reply_to: str | None = None
    reactions: int = 0
    bot: bool = False
    staff: bool = False
    forwarded: bool = False
    edited: float | None = None
    url: str | None = None
    """Only where the place's `url` can't give the link."""
    variant: int = 0
    """Tells apart a table's rows that share an id and a time."""


@dataclass(frozen=True, slots=True)
class Deletion:
    """Removes one message, all of one author's in the place or, with neither, the place itself."""

    source: str
    place_key: str
    id: str | None = None
    author: str | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """Changes the text of a message if it is stored, and never adds one."""

    source: str
    place_key: str
    id: str
    text: str
    edited: float | None


@dataclass(frozen=True, slots=True)
class Reaction:
    """Changes a message's reaction count; a `change` of None clears it."""

    source: str
    place_key: str
    id: str
    change: int | None


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far a source has read. It is saved in the same transaction as the events before it."""

    name: str
    value: str


Event = Message | Place | Edit | Deletion | Reaction | Cursor


@dataclass(frozen=True, slots=True)
class Scope:
    """What one reader may see: every read of messages takes one."""

    server: str
    """Whose marks, issues, glossary and settings apply."""
    places: frozenset[int] | None
    """Row ids of the visible channels and threads. None is the operator, who sees them all."""
    since: float
    until: float
    """The window is since < time <= until."""

    @property
    def length(self) -> float:
        return self.until - self.since

    def between(self, since: float, until: float) -> Self:
        return replace(self, since=since, until=until)

    def before(self, length: float | None = None) -> Self:
        """The window that ends where this one starts, as long as this one unless told."""
        return self.between(self.since - (length or self.length), self.since)


class StoredPlace(NamedTuple):
    pk: int
    source: str
    key: str
    server: str
    channel_pk: int
    """A thread's channel; a channel's own pk."""
    channel: str
    thread: str | None
    url: str | None
    forum_post: bool
    solved: bool

    @property
    def label(self) -> str:
        channel = f"#{self.channel or 'imported'}"
        return f"{channel} › {self.thread}" if self.thread else channel


class Post(NamedTuple):
    """A stored message by a person, with its score."""

    pk: int
    id: str
    time: float
    place: StoredPlace
    person: str
    """The author or, where the source names none, a value that is unique to the message."""
    text: str
    reply_to: str | None
    reactions: int
    staff: bool
    forwarded: bool
    own_url: str | None
    label: Label
    score: float
    confidence: float
    kind: Kind
    negative: float
    problem: float
    complaint: float
    foreign: bool

    @property
    def url(self) -> str | None:
        return self.own_url or (self.place.url and self.place.url + self.id)


class Mark(NamedTuple):
    """An event that staff recorded, such as a patch."""

    time: float
    name: str
