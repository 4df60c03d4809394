"""Reading people's scored messages, always within a Scope."""

from collections.abc import Iterable, Sequence

from chatvane.records import Post, Scope
from chatvane.store import places
from chatvane.store.database import Database, as_list

PERSON = "coalesce(author, '#' || pk)"
"""SQL for who wrote a message. One without an author counts as a person of its own."""

_COLUMNS = f"""pk, id, time, place, {PERSON}, text, reply_to, reactions, staff, forwarded, url,
    label, score, confidence, kind, negative, problem, complaint, foreign_language"""


def within(scope: Scope) -> tuple[str, list[object]]:
    """The SQL condition, and its parameters, for rows of `messages` that the scope covers."""
    if scope.places is None:
        return "time > ? AND time <= ?", [scope.since, scope.until]
    # The plus keeps SQLite on the time index, so that a week costs the same in any size of archive.
    condition = "time > ? AND time <= ? AND +place IN (SELECT value FROM json_each(?))"
    return condition, [scope.since, scope.until, as_list(scope.places)]


def select(
    db: Database,
    scope: Scope,
    condition: str = "true",
    values: Sequence[object] = (),
    limit: int | None = None,
) -> list[Post]:
    """For store modules: the posts that meet an SQL condition, oldest first; with a limit, the newest."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT {_COLUMNS} FROM messages WHERE {inside} AND label IS NOT NULL AND ({condition})
        ORDER BY time DESC, pk DESC LIMIT ?""",
        [*bounds, *values, -1 if limit is None else limit],
    ).fetchall()
    where = places.by_pk(db, {row[3] for row in rows})
    return [Post._make((*row[:3], where[row[3]], *row[4:])) for row in reversed(rows)]


def read(db: Database, scope: Scope, limit: int | None = None) -> list[Post]:
    """Oldest first; with a limit, the newest. Bots, and messages that are empty or unscored, are left out."""
    return select(db, scope, limit=limit)


def sample(db: Database, scope: Scope, one_in: int) -> list[Post]:
    """About one post in `one_in`, spread evenly over the window."""
    return select(db, scope, "pk % ? = 0", [one_in])


def by_pk(db: Database, scope: Scope, pks: Iterable[int]) -> list[Post]:
    return select(db, scope, "pk IN (SELECT value FROM json_each(?))", [as_list(pks)])


def extent(db: Database, scope: Scope) -> tuple[float, float] | None:
    """The times of the oldest and the newest message in the scope."""
    inside, bounds = within(scope)
    first = f"SELECT time FROM messages WHERE {inside} ORDER BY time"
    oldest, newest = db.execute(f"SELECT ({first} LIMIT 1), ({first} DESC LIMIT 1)", bounds * 2).fetchone()
    return None if oldest is None else (oldest, newest)
