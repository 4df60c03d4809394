"""DiscordChatExporter's JSON and CSV. Channels keep Discord's ids, so they merge with what the bot stored."""

import re
from collections.abc import Iterator
from dataclasses import replace

from chatvane.records import DISCORD, NO_SERVER, Message, Place
from chatvane.sources.files import columns, jsontext, tables, times
from chatvane.sources.files.reading import NOTICE, Reading, Record, Skip
from chatvane_analytics.text import SYSTEM_NOTICE

# Kinds that the exporter has no name for appear as Discord's numbers. 20 and 23 answer commands.
_WRITTEN = {"Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand"}
_THREAD_STARTERS = {"ThreadStarterMessage", "21"}
_OPEN_THREADS = {"GuildNewsThread", "GuildPublicThread", "10", "11"}
_THREADS = {*_OPEN_THREADS, "GuildPrivateThread", "12"}
_DIRECT_MESSAGES = "0"
# Fewer messages than this, all without text, may well be pictures.
_SUSPICIOUSLY_BLANK = 5
_EPOCH_MS = 1_420_070_400_000

_CSV_COLUMNS = {"author", "date", "content", "attachments"}
# "Server - Category - channel [id]", then perhaps a date range or a part number.
_CSV_NAME = re.compile(r"(?:.* - )?(.+?) \[(\d{15,20})\].*")


def is_export(outline: Record) -> bool:
    return isinstance(outline.get("guild"), dict) and "channel" in outline and "messages" in outline


def read_json(stream: jsontext.Stream, outline: Record, reading: Reading) -> Iterator[Message]:
    place = _place(str(outline["guild"]["id"]), outline["channel"])
    if reading.options.server not in (NO_SERVER, place.server):
        reading.notes.add(
            "A Discord export stays with its own server and permissions, whatever --server says."
        )
    blank = written = 0
    entries = jsontext.values(stream, "messages", jsontext.EACH)
    for message in reading.convert(entries, lambda entry: _message(entry, place, reading)):
        blank += not message.text and not message.bot
        written += bool(message.text) and not message.bot
        yield message
    if blank >= _SUSPICIOUSLY_BLANK and not written:
        reading.notes.add(
            f"No message in #{place.name} has any text. If a bot's token made this export, turn on its "
            "Message Content intent and export again."
        )


def _place(guild: str, channel: Record) -> Place:
    server = NO_SERVER if guild == _DIRECT_MESSAGES else guild

    def place(key: object, name: object, parent: Place | None = None) -> Place:
        return Place(DISCORD, str(key), str(name), server, parent, _url(server or "@me", key))

    # For a thread, the exporter gives its channel as the category.
    if str(channel.get("type")) in _THREADS and channel.get("categoryId"):
        thread = place(channel["id"], channel["name"], place(channel["categoryId"], channel["category"]))
        return replace(thread, open_thread=str(channel["type"]) in _OPEN_THREADS)
    return place(channel["id"], channel["name"])


def _url(server: str, key: object) -> str:
    return f"https://discord.com/channels/{server}/{key}/"


def _message(entry: Record, place: Place, reading: Reading) -> Message:
    kind, text = str(entry.get("type", "Default")), entry.get("content") or ""
    reference, author = entry.get("reference") or {}, entry["author"]
    if kind not in _WRITTEN and not (kind in _THREAD_STARTERS and text and not reference):
        raise Skip(NOTICE)
    forwarded = entry.get("forwardedMessage")
    if forwarded:
        text = "\n".join(filter(None, (text, forwarded.get("content"))))
    # As the bot stores it: a forum post's point is often in its title alone.
    if place.parent and str(entry["id"]) == place.key and not text.startswith(place.name):
        text = f"{place.name}\n{text}".strip()
    edited = entry.get("timestampEdited")
    return Message(
        place,
        str(entry["id"]),
        reading.seconds(times.parse(entry["timestamp"])),
        text,
        str(author["id"]),
        None if forwarded or not reference.get("messageId") else str(reference["messageId"]),
        tables.count(entry.get("reactions") or []),
        bool(author.get("isBot")),
        forwarded=bool(forwarded),
        edited=reading.seconds(times.parse(edited)) if edited else None,
    )


def is_csv(table: tables.Table) -> bool:
    """The oldest exports have no AuthorID, and then only the exact columns tell."""
    names = set(map(columns.plain, table.names)) - {"", "reactions"}
    return names == _CSV_COLUMNS or names >= _CSV_COLUMNS | {"authorid"}


def read_csv(table: tables.Table, reading: Reading) -> Iterator[Message]:
    rows = tables.Rows(table, reading, {"text": "Content", "time": "Date"})
    rows.keep_empty = True
    reading.notes.add("A CSV doesn't say which authors are bots. The exporter's JSON does.")
    named, server = _CSV_NAME.fullmatch(table.channel), reading.options.server
    place = named and Place(
        DISCORD, named[2], named[1], server, url=_url(server, named[2]) if server else None
    )

    def message(row: Record) -> Message:
        if SYSTEM_NOTICE.fullmatch(str(row.get("content"))):  # A CSV has no column for the kind.
            raise Skip(NOTICE)
        if str(row.get("authorid")).removesuffix(".0").isdecimal():
            row = {**row, "author": row["authorid"]}
        read = rows.message(row)
        if not place:
            return read
        # Discord's ids start with the time, so a link made from this one opens the channel at that moment.
        # Times to the minute come without a zone, and an id must not depend on --timezone.
        moment = max(round(read.time * 1000) - _EPOCH_MS, 0) << 22 if read.time % 60 else ""
        return replace(read, place=place, id=f"{moment}#{place.key}-{read.id}")

    return reading.convert(table.rows(), message, table.unit)
