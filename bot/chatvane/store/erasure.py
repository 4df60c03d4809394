"""Deleting a member's, a server's or expired data, and wiping what deletion leaves in the file."""

from collections.abc import Collection
from uuid import uuid4

from chatvane.records import DISCORD, Place
from chatvane.store import state
from chatvane.store.database import Database, DatabaseError, as_list, transaction
from chatvane.store.events import member_digest
from chatvane.store.untitled import UNTITLED, hide, hide_titles_from

_OWED = "scrub owed"
_LAST = "scrubbed"
_IN = "IN (SELECT value FROM json_each(?))"


def is_forgotten(db: Database, member: str) -> bool:
    return bool(db.execute("SELECT 1 FROM forgotten WHERE digest = ?", [member_digest(member)]).fetchone())


def forget(db: Database, member: str) -> None:
    """Deletes a member everywhere and bars their messages from now on."""
    with transaction(db):
        new = db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [member_digest(member)]).rowcount
        theirs = db.execute(
            """SELECT source, key, name, id, text FROM messages JOIN places ON places.pk = place
            WHERE messages.pk IN (SELECT pk FROM messages WHERE author = ?)""",
            [member],
        ).fetchall()
        for source, key, name, message, text in theirs:
            hide_titles_from(db, Place(source, key, name), message, text)
        for source, key, name in _threads_opened_by(db, member):
            hide(db, Place(source, key, name))
        places = [
            pk for (pk,) in db.execute("DELETE FROM messages WHERE author = ? RETURNING place", [member])
        ]
        _clear_empty_threads(db, set(places))
        _delete_by(db, "member", member)
        if new:
            state.put(db, _OWED, uuid4().hex)


def _threads_opened_by(db: Database, member: str) -> list[tuple[str, str, str]]:
    """Outside Discord, no id says who opened a thread, so it is taken to be whoever wrote first."""
    return db.execute(
        """SELECT source, key, name FROM places p
        WHERE parent IS NOT NULL AND source != ?2 AND pk IN (SELECT place FROM messages WHERE author = ?1)
            AND ?1 = (SELECT author FROM messages WHERE place = p.pk ORDER BY +time, pk LIMIT 1)""",
        [member, DISCORD],
    ).fetchall()


def oldest(db: Database, places: Collection[int], live: bool, since: float, before: float) -> float | None:
    sql = f"SELECT time FROM {_stretch(live)} ORDER BY time LIMIT 1"
    row = db.execute(sql, [since, before, as_list(places)]).fetchone()
    return row[0] if row else None


def expire(db: Database, places: Collection[int], live: bool, since: float, before: float) -> None:
    rows = db.execute(f"DELETE FROM {_stretch(live)} RETURNING place", [since, before, as_list(places)])
    _clear_empty_threads(db, {place for (place,) in rows})


def _stretch(live: bool) -> str:
    """SQL for the live or the imported messages between two times, in a list of places."""
    which = "INDEXED BY messages_live WHERE live" if live else "WHERE NOT live"
    return f"messages {which} AND time >= ? AND time < ? AND +place {_IN}"


def servers_with_places(db: Database) -> list[str]:
    return [server for (server,) in db.execute("SELECT DISTINCT server FROM places")]


def note_departure(db: Database, server: str, now: float) -> None:
    """Ignores a server that the bot never worked in, so that an archive imported from there is safe."""
    db.execute(
        """INSERT OR IGNORE INTO departures SELECT ?1, ?2
        WHERE ?1 != '' AND (EXISTS (SELECT 1 FROM servers WHERE server = ?1)
            OR EXISTS (SELECT 1 FROM places p JOIN messages ON place = p.pk WHERE server = ?1 AND live))""",
        [server, now],
    )


def cancel_departure(db: Database, server: str) -> None:
    db.execute("DELETE FROM departures WHERE server = ?", [server])


def departures(db: Database) -> dict[str, float]:
    return dict(db.execute("SELECT server, time FROM departures"))


def delete_some_messages(db: Database, server: str, limit: int) -> int:
    sql = """DELETE FROM messages WHERE pk IN (
        SELECT m.pk FROM places p CROSS JOIN messages m ON place = p.pk WHERE server = ? LIMIT ?)"""
    return db.execute(sql, [server, limit]).rowcount


def delete_server(db: Database, server: str) -> None:
    with transaction(db):
        keys = db.execute("SELECT key FROM places WHERE server = ? AND source = ?", [server, DISCORD])
        ids = {server, *(key for (key,) in keys)}
        # Cursors and schedules are named after their server or channel.
        names = [name for (name,) in db.execute("SELECT name FROM state") if ids.intersection(name.split())]
        db.execute(f"DELETE FROM state WHERE name {_IN}", [as_list(names)])
        _delete_by(db, "server", server)
        state.put(db, _OWED, uuid4().hex)


def scrubs_owed(db: Database) -> str:
    """Empty unless a member or a server was deleted since the last scrub. It differs after each deletion."""
    return state.get(db, _OWED) or ""


def last_scrub(db: Database) -> float | None:
    time = state.get(db, _LAST)
    return None if time is None else float(time)


def note_scrub(db: Database, owed: str, now: float) -> None:
    """`owed` is as it was before the scrub, so that a deletion made meanwhile stays owed."""
    with transaction(db):
        db.execute("DELETE FROM state WHERE name = ? AND value = ?", [_OWED, owed])
        state.put(db, _LAST, str(now))


def scrub(db: Database) -> bool:
    """Rewrites the file without anything that was deleted. False if it has to be tried again later.

    Deleted words stay in the search index until it is merged, in the gaps of pages that were once
    rebalanced until a VACUUM, and in the write-ahead log until that is emptied.
    """
    try:
        db.execute("INSERT INTO messages_fts (messages_fts) VALUES ('optimize')")
        # The default would build the new copy in memory. On disk it has the database's key.
        db.execute("PRAGMA temp_store = FILE")
        db.execute("VACUUM")
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except DatabaseError:  # Locked, or no room for the copy.
        return False
    finally:
        db.execute("PRAGMA temp_store = DEFAULT")
    return not busy


def _delete_by(db: Database, column: str, value: str) -> None:
    """From every table that has this column, so that a new table can't be overlooked."""
    tables = db.execute(
        """SELECT t.name FROM sqlite_master t JOIN pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.name = ?""",
        [column],
    ).fetchall()
    for (table,) in tables:
        db.execute(f'DELETE FROM "{table}" WHERE {column} = ?', [value])


def _clear_empty_threads(db: Database, places: Collection[int]) -> None:
    """A title is somebody's words too. A thread that has totals stays, nameless, to say who may see them."""
    empty = f"pk {_IN} AND parent IS NOT NULL AND NOT EXISTS (SELECT 1 FROM messages WHERE place = places.pk)"
    counted = "EXISTS (SELECT 1 FROM totals WHERE place = places.pk)"
    db.execute(f"DELETE FROM places WHERE {empty} AND NOT {counted}", [as_list(places)])
    db.execute(f"UPDATE places SET name = ? WHERE {empty}", [UNTITLED, as_list(places)])
