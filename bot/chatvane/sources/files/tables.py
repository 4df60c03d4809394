"""Messages from the rows of any table: our own JSON Lines, other JSON, CSV or a worksheet."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC
from functools import cache
from itertools import islice

from chatvane.records import Message, Place
from chatvane.sources.files import columns, jsontext, layout, spreadsheet_text, times
from chatvane.sources.files.reading import (
    NO_TEXT,
    DateOrder,
    Fault,
    Reading,
    Record,
    Skip,
    StableIds,
    thread,
)

SOURCE = "table"
BY_FILE = "file:"
"""Starts the key of a channel that no column named."""

_YES = {"true", "1", "yes", "y", "t", "x", "wahr", "vrai", "verdadero", "ja", "oui"}
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class Table:
    names: Collection[str]
    rows: Callable[[], Iterator[tuple[int, Record | Fault]]]
    """Starts afresh on each call. Rows are keyed by `columns.plain` names."""
    unit: str
    """What the rows' numbers count."""
    channel: str = ""
    """For a table without a channel column."""


class Rows:
    """Reads one table's rows."""

    def __init__(self, table: Table, reading: Reading, fixed: Mapping[str, str] | None = None) -> None:
        self.table, self.reading = table, reading
        sample = [row for _, row in islice(table.rows(), jsontext.SAMPLE) if not isinstance(row, Fault)]
        found = layout.choose(table.names, sample, {**(fixed or {}), **reading.options.columns})
        if not fixed and any(name != field for field, name in found.items()):
            used = ", ".join(f"{field} = {name!r}" for field, name in found.items())
            reading.notes.add(f"Columns: {used}.")
        # JSON leaves out empty keys, so one of our own may first appear after the sample.
        self._keys = {field: columns.plain(found.get(field, field)) for field in columns.FIELDS}
        self._clock = columns.plain(found["clock"]) if "clock" in found else None
        self._in_utc = bool(columns.words(f"{found['time']} {found.get('clock', '')}") & {"utc", "gmt"})
        self._guarded = set(spreadsheet_text.OWN_COLUMNS) <= set(table.names) and bool(table.channel)
        self._order, self._place, self._ids = cache(self._find_order), cache(self._find_place), StableIds()
        self.keep_empty = not table.channel

    def messages(self) -> Iterator[Message]:
        return self.reading.convert(self.table.rows(), self.message, self.table.unit)

    def message(self, row: Record) -> Message:
        if self._guarded:
            row = {key: spreadsheet_text.unguard(value) for key, value in row.items()}
        text, when, given, author, channel, topic, reply_to, reactions, bot = map(
            row.get, self._keys.values()
        )
        if isinstance(text, dict | list):
            raise Fault("text is not a string", text)
        text = _spelled(text)
        if text is None or not (text.strip() or self.keep_empty):
            raise Skip(NO_TEXT)
        time = self._seconds(f"{when} {row.get(self._clock) or ''}" if self._clock and when else when)
        author, channel, topic = _name(author), _name(channel), _name(topic)
        return Message(
            self._place(channel, topic),
            _id(given) or self._ids.next(channel, topic, time, author, text),
            time,
            text,
            author,
            _id(reply_to),
            count(reactions) if reactions else 0,
            bool(bot) and str(bot).strip().casefold() in _YES,
            variant=zlib.crc32(text.encode(errors="replace")),
        )

    def _seconds(self, value: object) -> float:
        time = times.parse(value, self._order, self.reading.options.zone)
        return self.reading.seconds(time.replace(tzinfo=UTC) if self._in_utc and not time.tzinfo else time)

    def _find_order(self) -> DateOrder:
        rows = ((number, row) for number, row in self.table.rows() if not isinstance(row, Fault))
        dates = ((f"{self.table.unit} {number}", row.get(self._keys["time"])) for number, row in rows)
        order = self.reading.options.date_order or times.date_order(dates)
        self.reading.notes.add(f"Dates were read {_ORDERS[order]} (--date-order).")
        return order

    def _find_place(self, channel: str | None, topic: str | None) -> Place:
        name = channel or self.reading.options.channel or self.table.channel
        place = self.reading.place(SOURCE, f"#{name}" if channel else BY_FILE + name, name)
        return thread(place, topic, topic) if topic else place


def count(value: object) -> int:
    """Reactions given as a number, as `👍 (3),🎉 (1)` or as a list."""
    if isinstance(value, list):
        return sum(count(item.get("count", 1)) if isinstance(item, dict) else 1 for item in value)
    text = (_spelled(value) or "").strip()
    if number := re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,2})(?:[.,]0{1,2})?", text):
        return int(re.sub(r"\D", "", number[1]))
    return sum(map(int, re.findall(r"\((\d{1,9})\)", text)))


def _spelled(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() and value < 1e16 else value)


def _name(value: object) -> str | None:
    return (_spelled(value) or "").strip() or None


def _id(value: object) -> str | None:
    name = _name(value)
    return None if name and "+" in name and columns.ROUNDED.fullmatch(name) else name


def flat(record: Record, prefix: str = "", depth: int = 3) -> dict[str, object]:
    """A JSON object as a row: {"author": {"id": 1}} has the column author.id."""
    row: dict[str, object] = {}
    for key, value in record.items():
        if type(value) is dict and depth:
            row |= flat(value, f"{prefix}{key}.", depth - 1)
        else:
            row[prefix + key] = value
    return row
