"""What the LLM has cost, what it has answered, and whether it is failing."""

import json
from collections.abc import Collection
from typing import NamedTuple

from chatvane.store import state
from chatvane.store.database import Database, as_list


class Trouble(NamedTuple):
    fault: str = ""
    """Why the last request failed; empty if it didn't."""
    paused_until: float = 0


def trouble(db: Database) -> Trouble:
    return Trouble(*json.loads(state.get(db, "llm") or "[]"))


def set_trouble(db: Database, latest: Trouble) -> None:
    state.put(db, "llm", json.dumps(latest))


def spending(db: Database, day: int) -> list[tuple[str, str, int]]:
    """The purpose, member's digest and tokens of all that was spent on a day."""
    return db.execute("SELECT purpose, digest, tokens FROM llm_spending WHERE day = ?", [day]).fetchall()


def spend(db: Database, day: int, purpose: str, digest: str, tokens: int) -> None:
    db.execute(
        "INSERT INTO llm_spending VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET tokens = tokens + ?4",
        [day, purpose, digest, tokens],
    )


def cached(db: Database, key: str) -> str | None:
    row = db.execute("SELECT reply FROM llm_cache WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def unchanged(db: Database, sources: Collection[tuple[int, str]]) -> bool:
    """Whether each message, given as its pk and text, is still stored as it was read."""
    sql = "SELECT 1 FROM messages WHERE pk = ? AND text = ?"
    return all(db.execute(sql, source).fetchone() for source in sources)


def remember(db: Database, key: str, reply: str, now: float, messages: Collection[int]) -> None:
    """Caches a reply until any of the messages that it was made from is edited or deleted."""
    db.execute("INSERT OR IGNORE INTO llm_cache VALUES (?, ?, ?)", [key, now, reply])
    db.execute(
        "INSERT OR IGNORE INTO llm_sources SELECT value, ? FROM json_each(?)", [key, as_list(messages)]
    )


def prune(db: Database, cached_before: float, spent_before: int) -> None:
    db.execute("DELETE FROM llm_cache WHERE time < ?", [cached_before])
    db.execute("DELETE FROM llm_spending WHERE day < ?", [spent_before])


def authors_near(db: Database, place: int, since: float, until: float) -> list[str]:
    """Who wrote then on the place's server. For taking their names out of prompts, never for showing."""
    rows = db.execute(
        """SELECT DISTINCT author FROM messages WHERE time BETWEEN ? AND ? AND author IS NOT NULL
        AND +place IN (SELECT pk FROM places WHERE server = (SELECT server FROM places WHERE pk = ?))""",
        [since, until, place],
    )
    return [author for (author,) in rows]
