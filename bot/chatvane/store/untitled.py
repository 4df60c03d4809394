"""Threads whose title was written by a member who has been forgotten."""

import hashlib

from chatvane.store.database import Database

UNTITLED = "untitled thread"
# A message can start with a shorter title, such as "help", by chance.
_TELLING_TITLE = 12


def opens(thread_key: str, title: str, message: str, text: str) -> bool:
    """Whether a message gave a thread its title: it has the thread's id, or starts with that title."""
    if message in (thread_key, thread_key.rpartition("\x1e")[2]):
        return True
    start = " ".join(title.removesuffix("…").split())
    return len(start) >= _TELLING_TITLE and " ".join(text.split()).startswith(start)


def hide_title(db: Database, source: str, key: str) -> None:
    """For good, and even before the thread is stored: sources repeat the title with every reply."""
    db.execute("INSERT OR IGNORE INTO untitled VALUES (?)", [_digest(source, key)])
    db.execute("UPDATE places SET name = ? WHERE source = ? AND key = ?", [UNTITLED, source, key])


def title(db: Database, source: str, key: str, given: str) -> str:
    hidden = db.execute("SELECT 1 FROM untitled WHERE digest = ?", [_digest(source, key)]).fetchone()
    return UNTITLED if hidden else given


def _digest(source: str, key: str) -> str:
    # In some files a thread's key is its title.
    return hashlib.sha256(f"{source} {key}".encode()).hexdigest()
