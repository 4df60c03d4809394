"""Threads whose title was written by a member who has been forgotten."""

import hashlib
from dataclasses import replace

from chatvane.records import DISCORD, Place
from chatvane.store.database import Database

UNTITLED = "untitled thread"
# A message can start with a shorter title, such as "help", by chance.
_TELLING_TITLE = 12


def hide_titles_from(db: Database, place: Place, message: str, text: str) -> None:
    """For good, and even before the thread is stored: sources repeat the title with every reply."""
    if place.source == DISCORD:  # A thread or forum post has the id of the message that opened it.
        hide(db, Place(DISCORD, message, ""))
    start = " ".join(place.name.removesuffix("…").split())
    if len(start) >= _TELLING_TITLE and " ".join(text.split()).startswith(start):
        hide(db, place)


def as_stored(db: Database, thread: Place) -> Place:
    sql = "SELECT 1 FROM untitled WHERE digest = ?"
    if thread.parent and db.execute(sql, [_digest(thread)]).fetchone():
        return replace(thread, name=UNTITLED, key=_safe_key(thread))
    return thread


def hide(db: Database, thread: Place) -> None:
    db.execute("INSERT OR IGNORE INTO untitled VALUES (?)", [_digest(thread)])
    db.execute(
        "UPDATE places SET name = ?, key = ? WHERE source = ? AND key = ? AND parent IS NOT NULL",
        [UNTITLED, _safe_key(thread), thread.source, thread.key],
    )


def _safe_key(thread: Place) -> str:
    """In tables, a thread's key is made of its title."""
    return _digest(thread) if thread.source != DISCORD and thread.name in thread.key else thread.key


def _digest(thread: Place) -> str:
    return hashlib.sha256(f"{thread.source} {thread.key}".encode()).hexdigest()
