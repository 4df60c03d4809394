"""What re-reading Discord's history needs to know of the stored copy."""

from collections.abc import Iterable

from chatvane.records import DISCORD
from chatvane.store import places
from chatvane.store.database import Database, as_list


def last_row(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(pk), 0) FROM messages").fetchone()[0])


def message_ids(db: Database, place_key: str, since: float, until: float, last_row: int) -> set[str]:
    """Of messages collected live, up to a row. An imported row's id need not be Discord's."""
    rows = db.execute(
        "SELECT id FROM messages WHERE +place = ? AND live AND time > ? AND time < ? AND +pk <= ?",
        [places.find(db, DISCORD, place_key), since, until, last_row],
    )
    return {id for (id,) in rows}


def thread_keys(db: Database, channel_key: str, since: float) -> set[str]:
    """The channel's threads that the bot has collected from since then."""
    rows = db.execute(
        """SELECT key FROM places p WHERE parent = ?
        AND EXISTS (SELECT 1 FROM messages WHERE place = p.pk AND live AND time > ?)""",
        [places.find(db, DISCORD, channel_key), since],
    )
    return {key for (key,) in rows}


_OF_CHANNEL = "time > ?1 AND +place IN (SELECT pk FROM places WHERE ?2 IN (pk, parent)) AND live"


def busiest_authors(db: Database, channel_key: str, since: float, limit: int) -> list[str]:
    rows = db.execute(
        f"""SELECT author FROM messages WHERE {_OF_CHANNEL} AND NOT bot
        GROUP BY author HAVING NOT min(staff) ORDER BY count(*) DESC LIMIT ?3""",
        [since, places.find(db, DISCORD, channel_key), limit],
    )
    return [author for (author,) in rows]


def mark_staff(db: Database, channel_key: str, since: float, authors: Iterable[str]) -> None:
    db.execute(
        f"UPDATE messages SET staff = 1 WHERE {_OF_CHANNEL} AND author IN (SELECT value FROM json_each(?3))",
        [since, places.find(db, DISCORD, channel_key), as_list(authors)],
    )
