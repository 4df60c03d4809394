"""Spells in which the bot could not see or do something."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from chatvane.records import Scope
from chatvane.store.database import Database, as_list, transaction
from chatvane.store.posts import within

Kind = Literal[
    "lost", "unread", "empty", "mute", "withheld", "disconnected", "behind", "offline", "source", "failing"
]
DISCORD_KINDS: tuple[Kind, ...] = ("lost", "unread", "empty", "mute", "withheld", "disconnected")


class Trouble(NamedTuple):
    subject: str = ""
    """A channel's id, or the name of a source or of a job."""
    label: str = ""
    detail: str = ""
    private: bool = False
    """The subject is a Discord channel whose name not every member may see."""


class Spell(NamedTuple):
    pk: int
    kind: Kind
    trouble: Trouble
    since: float
    until: float | None
    """None while it lasts."""


def report(
    db: Database,
    server: str | None,
    kind: Kind,
    current: Iterable[Trouble],
    now: float,
    subject: str | None = None,
) -> None:
    """States all that is wrong now of one kind, or of one subject of it. The rest has ended.

    A `server` of None is the whole bot.
    """
    wanted = {trouble.subject: trouble for trouble in current}
    lasting = "server IS ? AND kind = ? AND until IS NULL AND subject = coalesce(?, subject)"
    stored = dict(
        db.execute(f"SELECT subject, detail FROM troubles WHERE {lasting}", [server, kind, subject])
    )
    if stored == {key: trouble.detail for key, trouble in wanted.items()}:
        return
    with transaction(db):
        for key in stored.keys() - wanted.keys():
            db.execute(f"UPDATE troubles SET until = ? WHERE {lasting}", [now, server, kind, key])
        for key, trouble in wanted.items():
            sql = f"UPDATE troubles SET detail = ? WHERE {lasting}"
            if not db.execute(sql, [trouble.detail, server, kind, key]).rowcount:
                record(db, server, kind, trouble, now, None)


def end(db: Database, kinds: Iterable[Kind], spared: Iterable[str], now: float) -> None:
    """Ends the spells of these kinds in every server, but for those of the `spared` subjects."""
    db.execute(
        """UPDATE troubles SET until = ? WHERE until IS NULL
        AND kind IN (SELECT value FROM json_each(?)) AND subject NOT IN (SELECT value FROM json_each(?))""",
        [now, as_list(kinds), as_list(spared)],
    )


def record(
    db: Database, server: str | None, kind: Kind, trouble: Trouble, since: float, until: float | None
) -> None:
    db.execute(
        "INSERT INTO troubles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", [server, kind, *trouble, since, until]
    )


def during(db: Database, scope: Scope) -> list[Spell]:
    """The spells that touch the scope's window, oldest first. The operator gets every server's."""
    # Sources without a server concern only those who read such sources.
    rows = db.execute(
        """SELECT pk, kind, since, until, subject, label, detail, private FROM troubles
        WHERE since <= ? AND coalesce(until > ?, true) AND (server IS NULL OR server = ? OR ? OR (
            server = '' AND '' IN (SELECT p.server FROM json_each(?) JOIN places p ON p.pk = value)
        )) ORDER BY since""",
        [scope.until, scope.since, scope.server, scope.places is None, as_list(scope.places or ())],
    )
    return [Spell(pk, kind, Trouble(*fields), since, until) for pk, kind, since, until, *fields in rows]


def unscored(db: Database, since: float, until: float) -> bool:
    """Whether any message that was collected live in this time still has no score."""
    sql = """SELECT 1 FROM messages INDEXED BY messages_unscored
        WHERE model IS NULL AND NOT bot AND text != '' AND time > ? AND time <= ?
        AND live AND label IS NULL"""
    return db.execute(sql, [since, until]).fetchone() is not None


def all_empty(db: Database, scope: Scope, at_least: int) -> bool:
    """Whether people wrote at least so many messages in the scope, and none of them has text."""
    inside, bounds = within(scope)
    people = f"SELECT 1 FROM messages WHERE {inside} AND NOT bot"
    if db.execute(f"{people} AND text != ''", bounds).fetchone():
        return False
    return db.execute(f"{people} LIMIT 1 OFFSET ?", [*bounds, at_least - 1]).fetchone() is not None


def prune(db: Database, before: float) -> None:
    db.execute("DELETE FROM troubles WHERE until < ?", [before])
