"""Channels and threads."""

from collections.abc import Iterable

from chatvane.records import Place, Scope, StoredPlace
from chatvane.store import untitled
from chatvane.store.database import Database, as_list

_SELECT = """
    SELECT p.pk, p.source, p.key, p.server, coalesce(p.parent, p.pk), coalesce(c.name, p.name),
        iif(c.pk IS NULL, NULL, p.name), p.url, p.forum_post, p.solved
    FROM places p LEFT JOIN places c ON c.pk = p.parent
"""


def save(db: Database, place: Place, *, live: bool) -> int:
    """The place's pk. A file is older than what the bot sees, so an import only fills in blanks."""
    place = untitled.as_stored(db, place)
    values = {
        "source": place.source,
        "key": place.key,
        "name": place.name,
        "server": place.server,
        "parent": place.parent and save(db, place.parent, live=live),
        "url": place.url,
        "forum_post": place.forum_post,
        "solved": place.solved,
        "open_thread": place.open_thread,
        "live": live,
    }
    [(pk,)] = db.execute(
        """INSERT INTO places
        VALUES (NULL, :source, :key, :name, :server, :parent, :url, :forum_post, :solved, :open_thread)
        ON CONFLICT DO UPDATE SET
            name = iif(:live, :name, name), solved = iif(:live, :solved, solved),
            server = iif(:live OR server = '', :server, server), parent = coalesce(:parent, parent),
            url = coalesce(iif(:live, :url, url), url, :url),
            forum_post = max(forum_post, :forum_post), open_thread = max(open_thread, :open_thread)
        RETURNING pk""",
        values,
    ).fetchall()
    return int(pk)


def find(db: Database, source: str, key: str) -> int | None:
    row = db.execute("SELECT pk FROM places WHERE source = ? AND key = ?", [source, key]).fetchone()
    return row[0] if row else None


def by_pk(db: Database, pks: Iterable[int]) -> dict[int, StoredPlace]:
    rows = db.execute(f"{_SELECT} WHERE p.pk IN (SELECT value FROM json_each(?))", [as_list(pks)])
    return {row[0]: StoredPlace._make(row) for row in rows}


def of_server(db: Database, server: str) -> list[StoredPlace]:
    """Everything attached to a server, before any reader's permissions are applied."""
    return list(map(StoredPlace._make, db.execute(f"{_SELECT} WHERE p.server = ?", [server])))


def open_threads(db: Database, server: str) -> set[int]:
    return {pk for (pk,) in db.execute("SELECT pk FROM places WHERE server = ? AND open_thread", [server])}


def visible(db: Database, scope: Scope) -> dict[int, StoredPlace]:
    if scope.places is not None:
        return by_pk(db, scope.places)
    return {row[0]: StoredPlace._make(row) for row in db.execute(_SELECT)}
