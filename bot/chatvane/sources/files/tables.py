"""Messages from the rows of any table: our own JSON Lines, other JSON, CSV or a worksheet."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from chatvane.records import Message, Place
from chatvane.sources.files import columns, layout, times
from chatvane.sources.files.reading import (
    NO_TEXT,
    DateOrder,
    Fault,
    Reading,
    Record,
    Skip,
    mended,
    thread,
)
from chatvane.sources.files.stable_ids import StableIds

SOURCE = "table"
BY_FILE = "file:"
"""Starts the key of a channel that no column named."""

SAMPLE = 200
"""How many rows show what the columns hold."""

_YES = {"true", "1", "1.0", "yes", "y", "t", "x", "wahr", "vrai", "verdadero", "ja", "oui"}
# How databases, pandas and spreadsheets write an empty cell.
_ABSENT = {"NULL", "null", "\\N", "NaN", "nan", "None", "N/A", "#N/A"}
# As an author, each of these would make many people one. As a channel, NA is North America.
_NOBODY = {"NA", "-", "[deleted]", "Anonymous", "anonymous", "A Google user"}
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
    verbatim: bool = False
    """A program wrote it, so that names stand as they are, and an empty text is a message."""


class Rows:
    """Reads one table's rows."""

    def __init__(self, table: Table, reading: Reading, fixed: Mapping[str, str] | None = None) -> None:
        self.table, self.reading = table, reading
        rows = (row for _, row in islice(table.rows(), SAMPLE) if not isinstance(row, Fault))
        sample = [{key: str(value)[:100] for key, value in row.items() if value is not None} for row in rows]
        found = layout.choose(table.names, sample, {**(fixed or {}), **reading.options.columns})
        if not fixed and any(name != field for field, name in found.items()):
            used = ", ".join(f"{field} = {name!r}" for field, name in found.items())
            reading.notes.add(f"Columns: {used}.")
        # JSON leaves out empty keys, so one of our own may first appear after the sample.
        self._keys = {field: columns.plain(found.get(field, field)) for field in columns.FIELDS}
        self._clock = columns.plain(found["clock"]) if "clock" in found else None
        self._in_utc = bool(columns.words(f"{found['time']} {found.get('clock', '')}") & {"utc", "gmt"})
        self._order, self._place, self._ids = cache(self._find_order), cache(self._find_place), StableIds()
        self.keep_empty = table.verbatim

    def messages(self) -> Iterator[Message]:
        return self.reading.convert(self.table.rows(), self.message, self.table.unit)

    def message(self, row: Record) -> Message:
        text, when, given, author, channel, topic, reply_to, reactions, bot, url = map(
            row.get, self._keys.values()
        )
        if isinstance(text, dict | list):
            raise Fault("text is not a string", text)
        text = _spelled(text)
        if text is None or not (text.strip() or self.keep_empty):
            raise Skip(NO_TEXT)
        moment = self._time(when, row.get(self._clock) if self._clock else None)
        # Identity goes by the time as written, so that another --timezone moves a row and doesn't copy it.
        written = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        author, channel, topic = self._id(author), self._name(channel), self._name(topic)
        return Message(
            self._place(channel, topic),
            self._id(given) or self._ids.next(channel, topic, written, author, text),
            self.reading.seconds(moment),
            text,
            author,
            self._id(reply_to),
            count(reactions) if reactions else 0,
            bool(bot) and str(bot).strip().casefold() in _YES,
            url=mended(url) if isinstance(url, str) and url.startswith(("https://", "http://")) else None,
            variant=zlib.crc32(f"{author} {text}".encode(errors="replace"), int(written)),
        )

    def _name(self, value: object) -> str | None:
        name = _spelled(value)
        return None if not name or (name in _ABSENT and not self.table.verbatim) else mended(name)

    def _id(self, value: object) -> str | None:
        """Spreadsheets round a long id to 5.7E+17, which is no id any more, and pandas writes 12 as 12.0."""
        name = self._name(value)
        if not name or (self.table.verbatim and isinstance(value, str)):
            return name
        if name in _NOBODY or columns.ROUNDED.fullmatch(name):
            return None
        return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name

    def _time(self, value: object, clock: object) -> datetime:
        zone = self.reading.options.zone
        time = times.parse(value, self._order, zone)
        if clock:
            time = times.parse(f"{time.date()} {clock}", zone=zone)
        return time.replace(tzinfo=UTC) if self._in_utc and not time.tzinfo else time

    def _find_order(self) -> DateOrder:
        rows = ((number, row) for number, row in self.table.rows() if not isinstance(row, Fault))
        dates = ((f"{self.table.unit} {number}", row.get(self._keys["time"])) for number, row in rows)
        order = times.date_order(dates, self.reading.options.date_order)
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
    if re.fullmatch(r"\d(?:\.\d+)?[eE]\+?0?\d", text):
        return round(float(text))
    return sum(map(int, re.findall(r"\((\d{1,9})\)", text)))


def _spelled(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() and value < 1e16 else value)


def flat(record: Record, prefix: str = "", depth: int = 3) -> dict[str, object]:
    """A JSON object as a row: {"author": {"id": 1}} has the column author.id."""
    row: dict[str, object] = {}
    for key, value in record.items():
        if type(value) is dict and depth:
            row |= flat(value, f"{prefix}{key}.", depth - 1)
        else:
            row[prefix + key] = value
    return row
