"""Slack's workspace exports: a folder for each conversation, with a JSON file for each day."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from chatvane.records import Message
from chatvane.sources import markup
from chatvane.sources.files import jsontext, tables, times
from chatvane.sources.files.inputs import Input, Location, above
from chatvane.sources.files.reading import NOTICE, Reading, Record, Skip

_WRITTEN = {
    None,
    "thread_broadcast",
    "reply_broadcast",
    "me_message",
    "file_share",
    "file_comment",
    "bot_message",
}
_INDEXES = ("channels.json", "groups.json", "mpims.json", "dms.json")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


@dataclass(frozen=True)
class _Workspace:
    conversations: dict[str, Record]
    """By the name of each one's folder."""
    public: set[str]
    users: dict[str, Record]


def recognises(record: Record) -> bool:
    return record.get("type") == "message" and "ts" in record


def reader(file: Input, reading: Reading) -> Callable[[Record], Message]:
    folder, root = file.folder.name, above(file.folder)
    if str(root) not in file.shared:
        file.shared[str(root)] = _workspace(root)
    workspace: _Workspace = file.shared[str(root)]
    key = workspace.conversations.get(folder, {}).get("id")
    private = bool(workspace.conversations) and folder not in workspace.public
    place = reading.place("slack", key or folder, reading.options.channel or folder, private=private)

    def message(entry: Record) -> Message:
        if entry.get("subtype") not in _WRITTEN or entry.get("hidden"):
            raise Skip(NOTICE)
        stamp, comment = str(entry["ts"]), entry.get("comment") or {}
        author = entry.get("user") or comment.get("user") or entry.get("bot_id")
        user = workspace.users.get(author or "", {})
        automatic = entry.get("subtype") == "bot_message" or author == "USLACKBOT"
        edited = (entry.get("edited") or {}).get("ts")
        return Message(
            place,
            stamp,
            times.parse(stamp).timestamp(),
            _plain(comment.get("comment") or entry.get("text") or "", workspace),
            author,
            entry.get("thread_ts") if entry.get("thread_ts") != stamp else None,
            tables.count(entry.get("reactions") or []),
            # What a person posts through an app has a bot_id too, so the list of users has the last word.
            automatic or bool(user.get("is_bot", entry.get("bot_id"))),
            bool(user.get("is_admin") or user.get("is_owner")),
            edited=float(edited) if edited else None,
            url=key and f"https://slack.com/archives/{key}/p{stamp.replace('.', '')}",
        )

    return message


def _plain(text: str, workspace: _Workspace) -> str:
    def shown(tag: re.Match[str]) -> str:
        sign, target, label = tag.groups("")
        if sign == "@":
            return "@" + (label or str(workspace.users.get(target, {}).get("name", target)))
        if sign:
            return ("#" if sign == "#" else "@") + (label or target).removeprefix("@")
        return f"{label} ({target})" if label not in target else target.removeprefix("mailto:")

    return markup.unescape(_MARKUP.sub(shown, text))


def _workspace(root: Location) -> _Workspace:
    indexes = {name: jsontext.side_file(root / name) for name in _INDEXES}
    conversations = {c.get("name") or c.get("id", ""): c for index in indexes.values() for c in index}
    public = {c.get("name", "") for c in indexes["channels.json"] if not c.get("is_private")}
    users = jsontext.side_file(root / "users.json") + jsontext.side_file(root / "org_users.json")
    return _Workspace(conversations, public, {user.get("id", ""): user for user in users})
