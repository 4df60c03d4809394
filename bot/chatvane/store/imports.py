"""What importing and exporting ask of the database."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from chatvane.records import Message, Scope, StoredPlace
from chatvane.store import places, posts, untitled
from chatvane.store.database import Database, as_list, transaction
from chatvane.store.scores import WAITING, Unscored

EXPORTED = (
    "id", "time", "channel", "thread", "author", "reply_to", "reactions", "bot", "text",
    "label", "score", "confidence", "kind", "vader", "scored_by", "url",
)  # fmt: skip
_ROW = "place = :place AND id = :id AND variant = :variant"


class Twin(NamedTuple):
    """A stored message with the id and time of one that is being imported."""

    pk: int
    place: StoredPlace
    text: str
    author: str | None
    variant: int


def twins(db: Database, messages: Sequence[Message]) -> dict[tuple[str, float], list[Twin]]:
    rows = db.execute(
        """SELECT pk, place, id, time, text, author, variant FROM messages INDEXED BY messages_time
        WHERE time IN (SELECT value FROM json_each(?)) AND id IN (SELECT value FROM json_each(?))""",
        [as_list({m.time for m in messages}), as_list(m.id for m in messages)],
    ).fetchall()
    where = places.by_pk(db, {row[1] for row in rows})
    found: dict[tuple[str, float], list[Twin]] = {}
    for pk, place, key, time, *rest in rows:
        found.setdefault((key, time), []).append(Twin(pk, where[place], *rest))
    return found


def period(db: Database, channel: int, since: float, until: float) -> tuple[float, float]:
    """The first and last time, between two times, at which a channel has a message. It must have one."""
    time = """SELECT time FROM messages INDEXED BY messages_time
        WHERE +place IN (SELECT pk FROM places WHERE ?1 IN (pk, parent)) AND time"""
    first, last = db.execute(
        f"""SELECT ({time} >= ?2 ORDER BY time LIMIT 1), ({time} <= ?3 ORDER BY time DESC LIMIT 1)""",
        [channel, since, until],
    ).fetchone()
    return first, last


def retime(db: Database, messages: Sequence[Message]) -> int:
    """Moves stored table rows whose time, as written, is now read in another zone. Says how many."""
    sql = f"UPDATE OR IGNORE messages SET time = :time WHERE {_ROW} AND abs(time - :time) >= 60"
    return _for_table_rows(db, sql, messages)


def withdraw(db: Database, messages: Sequence[Message]) -> int:
    """Deletes table rows, in whichever zone they were read. Says how many."""
    with transaction(db):
        return _for_table_rows(db, f"DELETE FROM messages WHERE {_ROW}", messages)


def _for_table_rows(db: Database, sql: str, messages: Sequence[Message]) -> int:
    rows = [m for m in messages if m.variant]
    pks = {p: places.find(db, p.source, untitled.as_stored(db, p).key) for p in {m.place for m in rows}}
    stored = [
        {"place": pks[m.place], "id": m.id, "variant": m.variant, "time": m.time}
        for m in rows
        if pks[m.place]
    ]
    return db.executemany(sql, stored).rowcount if stored else 0


def delete(db: Database, pks: Sequence[int]) -> None:
    db.executemany("DELETE FROM messages WHERE pk = ?", [(pk,) for pk in pks])


def last_pk(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(pk), 0) FROM messages").fetchone()[0])


def before_waiting(db: Database) -> int:
    """A pk that every unscored message comes after."""
    sql = f"SELECT min(pk) FROM messages INDEXED BY messages_unscored WHERE {WAITING}"
    (first,) = db.execute(sql).fetchone()
    return first - 1 if first else last_pk(db)


def waiting_after(db: Database, pk: int, limit: int) -> Generator[Unscored, None, None]:
    """Unscored messages in the order in which they were stored. Close it before writing."""
    rows = db.execute(
        f"""SELECT m.pk, server, text FROM messages m NOT INDEXED CROSS JOIN places p ON p.pk = place
        WHERE m.pk > ? AND {WAITING} ORDER BY m.pk LIMIT ?""",
        [pk, limit],
    )
    with closing(rows):
        yield from map(Unscored._make, rows)


def exported(db: Database, scope: Scope) -> Iterator[dict[str, Any]]:
    """Every message in the scope, bots' too, oldest first."""
    inside, bounds = posts.within(scope)
    rows = db.execute(
        f"""SELECT id, time, nullif(channel, ''), thread, author, reply_to, reactions, bot, text,
            label, score, confidence, kind, vader, scored_by, coalesce(url, link || id)
        FROM messages INDEXED BY messages_time CROSS JOIN (
            SELECT p.pk AS place, p.url AS link, coalesce(c.name, p.name) AS channel,
                iif(c.pk IS NULL, NULL, p.name) AS thread
            FROM places p LEFT JOIN places c ON c.pk = p.parent
        ) USING (place)
        WHERE {inside} ORDER BY time, pk""",
        bounds,
    )
    return (dict(zip(EXPORTED, row, strict=True)) for row in rows)
