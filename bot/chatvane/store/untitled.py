"""Threads whose title was written by a member who has been forgotten."""

import hashlib
from dataclasses import replace

from chatvane.records import DISCORD, Place
from chatvane.store.database import Database

UNTITLED = "untitled thread"
# A message can start with a shorter title, such as "help", by chance.
_TELLING_TITLE = 12


def opens(thread_key: str, title: str, message: str, text: str) -> bool:
    """Whether a message gave a thread its title: it has the thread's id, or starts with that title."""
    if message == thread_key:
        return True
    start = " ".join(title.removesuffix("…").split())
    return len(start) >= _TELLING_TITLE and " ".join(text.split()).startswith(start)


def hide_title(db: Database, source: str, key: str, title: str) -> None:
    """For good, and even before the thread is stored: sources repeat the title with every reply."""
    db.execute("INSERT OR IGNORE INTO untitled VALUES (?)", [_digest(source, key)])
    db.execute(
        "UPDATE places SET name = ?, key = ? WHERE source = ? AND key = ?",
        [UNTITLED, _safe_key(source, key, title), source, key],
    )


def as_stored(db: Database, thread: Place) -> Place:
    if not db.execute(
        "SELECT 1 FROM untitled WHERE digest = ?", [_digest(thread.source, thread.key)]
    ).fetchone():
        return thread
    return replace(thread, name=UNTITLED, key=_safe_key(thread.source, thread.key, thread.name))


def _safe_key(source: str, key: str, title: str) -> str:
    """In tables, a thread's key is made of its title."""
    return _digest(source, key) if source != DISCORD and title in key else key


def _digest(source: str, key: str) -> str:
    return hashlib.sha256(f"{source} {key}".encode()).hexdigest()
