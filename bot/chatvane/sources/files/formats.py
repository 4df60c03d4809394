"""Recognising a file by its content, and handing it to that format's reader."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import orjson

from chatvane.records import Message
from chatvane.sources import statuses
from chatvane.sources.files import (
    columns,
    discord,
    grids,
    inputs,
    jsontext,
    limits,
    reddit,
    slack,
    tables,
    telegram,
    twitter,
)
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.jsontext import EACH, Stream
from chatvane.sources.files.reading import MALFORMED, BadFile, Fault, NotChat, Reading, Record

_Records = Callable[[], Iterator[tuple[int, Any]]]

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r"\{|\[\s*[{\[\]]")
_BEFORE_JSON = re.compile(r"(?:(?:```|//|#).*\n\s*)+(?:\{|\[\s*\{)")


def _mastodon(file: Input, reading: Reading) -> Callable[[Record], Message]:
    name = reading.options.channel or "mastodon"

    def message(entry: Record) -> Message:
        status = entry.get("reblog") or entry
        place = reading.place("mastodon file", name, name, private=statuses.is_private(status))
        return statuses.message(status, place)

    return message


# Services whose every record is a message: how to know one, and what makes a file's reader.
_SERVICES = {
    "Slack": (slack.recognises, slack.reader),
    "X": (twitter.recognises, twitter.reader),
    "Reddit": (reddit.recognises, reddit.reader),
    "Mastodon": (statuses.is_status, _mastodon),
}


def messages(file: Input, reading: Reading) -> Iterator[Message]:
    """Sets `reading.format` once it is known. Raises BadFile where the rest can't be read."""
    try:
        yield from _recognised(file, reading)
    except MALFORMED as error:
        raise BadFile(f"it is not laid out like an export ({type(error).__name__}: {error})") from error


def _recognised(file: Input, reading: Reading) -> Iterator[Message]:
    with file.binary() as binary:
        magic = binary.read(4)
        if magic == _ZIP:
            binary.seek(0)
            _check_zip(zipfile.ZipFile(binary), file.size)
    if magic in (_ZIP, _OLD_WORKBOOK):
        for table in grids.worksheets(file, reading):
            yield from _table(table, "workbook", reading)
        return
    with file.text() as text:
        head = text.read(1 << 16).lstrip()
    if "\0" in head[:20]:
        raise inputs.not_text(file.encoding)
    if not head:
        raise BadFile("it is empty")
    if twitter.is_other_part(head):
        raise NotChat("it is a part of an X archive that holds no posts")
    if _BEFORE_JSON.match(head):
        raise BadFile("a comment or code fence comes before its JSON. Remove that")
    if head.startswith("<"):
        raise NotChat("it is HTML or XML. Export the chat as JSON or CSV")
    if _JSON.match(head) or jsontext.ASSIGNMENT.match(head):
        yield from _json(file, reading)
    else:
        yield from _table(grids.delimited(file, reading.options), "table", reading)


def _check_zip(archive: zipfile.ZipFile, size: int) -> None:
    inputs.check_archive(archive, size)
    if not inputs.is_workbook(archive):
        raise BadFile("it is a zip within a zip, or has names that aren't UTF-8. Unpack it first")


def _table(table: tables.Table, kind: str, reading: Reading) -> Iterator[Message]:
    if discord.is_csv(table):
        reading.format = "DiscordChatExporter CSV"
        return discord.read_csv(table, reading)
    rows = tables.Rows(table, reading)
    reading.format = kind
    return rows.messages()


def _json(file: Input, reading: Reading) -> Iterator[Message]:
    if _is_json_lines(file):
        yield from _records(file, partial(_lines, file), "line", reading)
        return
    with file.text() as text:
        outline = jsontext.outline(Stream(text))
    for name, recognises, read in (
        ("DiscordChatExporter JSON", discord.is_export, discord.read_json),
        ("Telegram", telegram.is_export, telegram.read),
    ):
        if isinstance(outline, dict) and recognises(outline):
            reading.format = name
            with file.text() as text:
                stream = Stream(text)
                yield from read(stream, outline, reading)
                if stream.peek():
                    raise BadFile("more follows the end of its export. Keep each export in a file of its own")
            return
    yield from _records(file, partial(_values, file, _path(outline)), "entry", reading)


def _is_json_lines(file: Input) -> bool:
    """Whether, of several lines, the first or the second is a whole object."""
    with file.text() as text:
        filled = (line for line in iter(partial(text.readline, limits.RECORD_CHARACTERS), "") if line.strip())
        top = list(islice(filled, 2))
    opens_document = top[0].lstrip()[0] != "{" or top[0].rstrip()[-1] in "{[,"
    return len(top) == 2 and not opens_document and any(isinstance(_parsed(line), dict) for line in top)


def _parsed(line: str) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return jsontext.leniently(line)


def _lines(file: Input) -> Iterator[tuple[int, Any]]:
    with file.text() as text:
        yield from ((n, _parsed(line)) for n, line in enumerate(inputs.lines(text), 1) if not line.isspace())


def _path(outline: Any) -> tuple[str, ...]:
    """Where a document keeps its records: it is one, is an array of them, or has one such array."""
    if isinstance(outline, list):
        return (EACH,)
    if twitter.is_page(outline) or reddit.recognises(outline):
        return ()
    arrays = {
        (*key.split("."), EACH): value
        for key, value in tables.flat(outline, depth=1).items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    chat = [path for path, items in arrays.items() if _is_chat(items[0])]
    if len(chat) > 1:
        raise BadFile(f"it has messages under both {chat[0][-2]!r} and {chat[1][-2]!r}. Save each as a file")
    if not chat and _is_chat(outline):
        return ()
    return next(iter(chat or arrays), ())


def _is_chat(record: Record) -> bool:
    names = [name for name, value in tables.flat(record).items() if not isinstance(value, list)]
    usual = all(columns.candidates(field, names, {}) for field in ("text", "time"))
    return usual or _service(record) is not None


def _service(record: Record) -> str | None:
    return next((name for name, (recognises, _) in _SERVICES.items() if recognises(record)), None)


def _values(file: Input, path: tuple[str, ...]) -> Iterator[tuple[int, Any]]:
    with file.text() as text:
        stream, number = Stream(text), 0
        # Saved pages of an API often follow one another in a file.
        while stream.peek() not in ("", ";"):
            for _ in jsontext.reach(stream, path):
                number += 1
                yield number, stream.value()


def _records(file: Input, records: _Records, unit: str, reading: Reading) -> Iterator[Message]:
    def objects() -> Iterator[tuple[int, Record | Fault]]:
        for number, record in records():
            yield number, record if isinstance(record, dict | Fault) else Fault("not a JSON object", record)

    names: dict[str, object] = {}
    for _, record in islice(objects(), tables.SAMPLE):
        if isinstance(record, Fault):
            continue
        if not reading.options.columns and (service := _service(record)):
            reading.format = service
            entries = twitter.posts(objects()) if service == "X" else objects()
            return reading.convert(entries, _SERVICES[service][1](file, reading), unit)
        names |= dict.fromkeys(tables.flat(record))
    if not names:
        raise NotChat("it holds no messages")

    def rows() -> Iterator[tuple[int, Record | Fault]]:
        for number, record in objects():
            if isinstance(record, Fault):
                yield number, record
            else:
                yield number, {columns.plain(key): value for key, value in tables.flat(record).items()}

    table = tables.Table(names, rows, unit, verbatim=True)
    return _table(table, "JSON Lines" if unit == "line" else "JSON", reading)
