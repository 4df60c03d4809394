"""What importing and exporting ask of the database."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from chatvane.records import Message, Scope, StoredPlace
from chatvane.store import places, posts
from chatvane.store.database import Database, as_list
from chatvane.store.scores import WAITING, Unscored

EXPORTED = (
    "id", "time", "channel", "thread", "author", "reply_to", "reactions", "bot", "text",
    "label", "score", "confidence", "kind", "vader", "scored_by", "url",
)  # fmt: skip


class Twin(NamedTuple):
    """A stored message with the id, time and text of one that is being imported."""

    pk: int
    place: StoredPlace
    variant: int


def twins(db: Database, messages: Sequence[Message]) -> dict[tuple[str, float, str], list[Twin]]:
    rows = db.execute(
        """SELECT pk, place, id, time, text, variant FROM messages INDEXED BY messages_time
        WHERE time IN (SELECT value FROM json_each(?)) AND id IN (SELECT value FROM json_each(?))""",
        [as_list({m.time for m in messages}), as_list(m.id for m in messages)],
    ).fetchall()
    where = places.by_pk(db, {row[1] for row in rows})
    found: dict[tuple[str, float, str], list[Twin]] = {}
    for pk, place, key, time, text, variant in rows:
        found.setdefault((key, time, text), []).append(Twin(pk, where[place], variant))
    return found


def retime(db: Database, messages: Sequence[Message]) -> int:
    """Moves stored table rows whose time, as written, is now read in another zone. Says how many."""
    pks = {
        place: places.find(db, place.source, place.key) for place in {m.place for m in messages if m.variant}
    }
    rows = [(m.time, pks[m.place], m.id, m.variant) for m in messages if m.variant and pks[m.place]]
    sql = """UPDATE OR IGNORE messages SET time = ?1
        WHERE place = ?2 AND id = ?3 AND variant = ?4 AND abs(time - ?1) >= 60"""
    return db.executemany(sql, rows).rowcount if rows else 0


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
