"""What every format's reader is given: the operator's choices, and a record of what it left out."""

import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

from chatvane.errors import ChatvaneError
from chatvane.records import NO_SERVER, Message, Place
from chatvane.sources.files import limits

Record = Mapping[str, Any]
DateOrder = Literal["dmy", "mdy", "ymd"]

# A key names its server too, so that two servers' imports of a #general never share a channel.
_ATTACHED, _THREAD = "\x1f", "\x1e"

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
"""What reading JSON of an unexpected shape raises."""

NOTICE = "system notice"
NO_TEXT = "no text"

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 60, 1
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class BadFile(ChatvaneError):
    """The file, or the rest of it, can't be read. The text doesn't name the file."""


class NotChat(BadFile):
    """A sound file of another kind. In a folder or zip, it is passed over."""


class Skip(Exception):
    """An entry that holds no message, for the reason given."""


class Fault(Exception):
    """An entry that should hold a message, but can't be read: the reason, and the value at fault."""

    def __init__(self, reason: str, value: object = None) -> None:
        self.reason, self.value = reason, value


@dataclass(frozen=True)
class Options:
    zone: tzinfo = UTC
    encoding: str = "utf-8-sig"
    date_order: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds each field, where its usual names won't do."""
    sheet: str | None = None
    channel: str | None = None
    server: str = NO_SERVER


@dataclass
class Reading:
    """The reading of one file."""

    options: Options
    format: str = ""
    skipped: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)
    """Where each reason in `skipped` that loses a message first came up."""
    notes: set[str] = field(default_factory=set)

    def place(
        self, source: str, key: str, name: str, url: str | None = None, *, private: bool = False
    ) -> Place:
        """A channel outside Discord, attached to the chosen server unless it is private."""
        server, key, name = self.options.server, mended(key), mended(name)
        if server and private:
            self.notes.add("Private chats were not attached to the server.")
        if private or not server:
            return Place(source, key, name, url=url)
        return Place(source, f"{key}{_ATTACHED}{server}", name, server, url=url)

    def seconds(self, time: datetime) -> float:
        if time.tzinfo is None:
            self.notes.add(f"Times without a zone were read as {self.options.zone} (--timezone).")
            time = time.replace(tzinfo=self.options.zone)
        return time.timestamp()

    def skip(self, fault: Fault, where: str) -> None:
        self.skipped[fault.reason] += 1
        shown = where if fault.value is None else f"{where}: {_SHORT.repr(fault.value)}"
        self.faults.setdefault(fault.reason, shown)

    def convert(
        self,
        entries: Iterable[tuple[int, Record | Fault]],
        message: Callable[[Record], Message],
        unit: str = "entry",
    ) -> Iterator[Message]:
        """The message in each numbered entry. One bad entry costs only itself."""
        for number, entry in entries:
            try:
                if isinstance(entry, Fault):
                    raise entry
                yield _checked(message(entry))
            except Skip as skip:
                self.skipped[str(skip)] += 1
            except Fault as fault:
                self.skip(fault, f"{unit} {number}")
            except MALFORMED as error:
                self.skip(Fault("missing or malformed field", str(error)), f"{unit} {number}")


def _checked(message: Message) -> Message:
    if len(message.text) > limits.MESSAGE_CHARACTERS:
        raise Fault(f"longer than {limits.MESSAGE_CHARACTERS:,} characters")
    if not isinstance(message.author or "", str) or message.reactions > 10**12:
        raise ValueError(message.id)
    text = mended(message.text)
    return message if text is message.text else replace(message, text=text)


def mended(text: str) -> str:
    """JSON can hold half of an emoji, as where a text was cut to a length. SQLite can't."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


def thread(channel: Place, key: str, name: str) -> Place:
    base, joint, server = channel.key.partition(_ATTACHED)
    key = f"{base}{_THREAD}{key}{joint}{server}"
    return Place(channel.source, key, mended(name), channel.server, channel, channel.url)


def channel_key(key: str) -> str:
    """A place's key without its thread and its server."""
    return key.partition(_ATTACHED)[0].partition(_THREAD)[0]
