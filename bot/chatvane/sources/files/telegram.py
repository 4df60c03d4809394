"""Telegram Desktop's JSON, of one chat or of a whole account."""

from collections.abc import Iterator

from chatvane.records import Message, Place
from chatvane.sources.files import jsontext, tables, times
from chatvane.sources.files.reading import NOTICE, Reading, Record, Skip, thread

_LISTS = ("chats", "left_chats")
_LINKABLE = ("supergroup", "channel")


def is_export(outline: Record) -> bool:
    if any(isinstance(outline.get(key), dict) and "list" in outline[key] for key in _LISTS):
        return True
    entries = outline.get("messages")
    return isinstance(entries, list) and any(
        isinstance(entry, dict)
        and entry.get("type") in ("message", "service")
        and "date" in entry
        and not {"from", "from_id", "actor", "date_unixtime"}.isdisjoint(entry)
        for entry in entries
    )


def read(stream: jsontext.Stream, outline: Record, reading: Reading) -> Iterator[Message]:
    if "messages" in outline:
        yield from _Chat(outline, reading, private=False).messages(stream)
        return
    for key in stream.keys():  # noqa: SIM118
        if key not in _LISTS:
            jsontext.outline(stream)
            continue
        for number, _ in enumerate(jsontext.reach(stream, ("list", jsontext.EACH))):
            chat = outline[key]["list"][number]
            yield from _Chat(chat, reading, not chat.get("type", "").startswith("public")).messages(stream)


class _Chat:
    def __init__(self, chat: Record, reading: Reading, private: bool) -> None:
        kind, key = str(chat.get("type", "")), chat.get("id") or chat.get("name")
        url = f"https://t.me/c/{key}/" if kind.endswith(_LINKABLE) else None
        name = chat.get("name") or kind.replace("_", " ")
        self._place = reading.place("telegram", str(key), name, url, private=private)
        self._reading = reading
        self._bot = f"user{key}" if kind == "bot_chat" else None
        self._topics: dict[int, Place] = {}
        # An export names no message's topic: a message replies to its topic, or to a message in it.
        self._within: dict[int, Place] = {}

    def messages(self, stream: jsontext.Stream) -> Iterator[Message]:
        return self._reading.convert(jsontext.values(stream, "messages", jsontext.EACH), self._message)

    def _message(self, entry: Record) -> Message:
        number, parent = entry["id"], entry.get("reply_to_message_id")
        if entry.get("action") == "topic_created":
            self._topics[number] = thread(self._place, str(number), entry["title"])
        if entry.get("type") != "message":
            raise Skip(NOTICE)
        if "reply_to_peer_id" in entry:
            parent = None
        if topic := parent and (self._topics.get(parent) or self._within.get(parent)):
            self._within[number] = topic
        author = str(entry.get("from_id") or entry.get("from") or "") or None
        # Old exports give 1970 as the edit time of a message that was never edited.
        edited = "edited" in entry and not str(entry["edited"]).startswith(("1970", "1969", "None"))
        return Message(
            topic or self._place,
            str(number),
            self._seconds(entry, "date"),
            _text(entry),
            author,
            str(parent) if parent and parent not in self._topics else None,
            tables.count(entry.get("reactions") or []),
            bot=author is not None and author == self._bot,
            staff=(author or "").startswith("channel"),
            forwarded="forwarded_from" in entry,
            edited=self._seconds(entry, "edited") if edited else None,
        )

    def _seconds(self, entry: Record, key: str) -> float:
        """The plain key holds the exporting computer's local time."""
        return self._reading.seconds(times.parse(entry.get(f"{key}_unixtime") or entry[key]))


def _text(entry: Record) -> str:
    text = entry.get("text") or (entry.get("poll") or {}).get("question") or ""
    return text if isinstance(text, str) else "".join(p if isinstance(p, str) else p["text"] for p in text)
