"""Finding messages by what they say. A query is only ever words, never FTS5 syntax."""

import re

from chatvane.records import Post, Scope
from chatvane.store import counts, posts
from chatvane.store.database import Database
from chatvane_analytics.mood import Voice

_TERM = re.compile(r'["“„]([^"“”„]+)["”“]|([^\s"“”„]+)')
# The index holds no emoji or symbols, and no single words of scripts that are written without spaces.
_UNINDEXED = re.compile(r"^[\W_]+$|[\u0e00-\u0e7f\u3041-\u30ff\u3400-\u9fff]|\w(?:\+\+|#)$")


def terms(query: str) -> list[str]:
    """The words and "quoted phrases", all of which a message must hold."""
    query = re.sub("[\0\ufe0f\ud800-\udfff]", "", query)
    return [term for phrase, word in _TERM.findall(query) if (term := (phrase or word).strip())]


def _condition(query: str) -> tuple[str, list[str]]:
    literal = [term for term in terms(query) if _UNINDEXED.search(term)]
    conditions = ["instr(lower(text), lower(?))"] * len(literal)
    if indexed := " ".join(f'"{term}"' for term in terms(query) if term not in literal):
        # The plus keeps SQLite on the time index, so that it reads no message outside the window.
        conditions.insert(0, "+pk IN (SELECT rowid FROM messages_fts WHERE messages_fts MATCH ?)")
        literal.insert(0, indexed)
    return " AND ".join(conditions) or "false", literal


def matching(db: Database, scope: Scope, query: str, limit: int) -> list[Post]:
    """The newest matches, oldest first."""
    return posts.select(db, scope, *_condition(query), limit=limit)


def voices(db: Database, scope: Scope, origin: float, step: float, query: str) -> list[Voice]:
    return counts.voices(db, scope, origin, step, *_condition(query))
