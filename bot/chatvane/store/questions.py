"""What it takes to tell who is still waiting for an answer."""

from collections.abc import Iterable

from chatvane.records import DISCORD, Scope
from chatvane.store.database import Database, as_list
from chatvane.store.posts import PERSON, within
from chatvane_analytics.waiting import Line


def lines(db: Database, scope: Scope, limit: int) -> list[Line]:
    """People's messages, scored or not, oldest first; past the limit, the newest."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT pk, id, time, place, {PERSON}, substr(text, 1, 2000), reply_to,
            reply_to IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM messages WHERE place = m.place AND id = m.reply_to),
            staff, iif(forwarded, NULL, kind), coalesce(problem, 0), foreign_language IS 1
        FROM messages m WHERE {inside} AND NOT bot ORDER BY time DESC, pk DESC LIMIT ?""",
        [*bounds, limit],
    )
    return list(map(Line._make, rows))[::-1]


def begun_by(db: Database, places: Iterable[int], time: float) -> set[int]:
    """Those of the places in which somebody had written by then."""
    rows = db.execute(
        """SELECT value FROM json_each(?) WHERE EXISTS
        (SELECT 1 FROM messages WHERE place = value AND +time <= ? AND NOT bot)""",
        [as_list(places), time],
    )
    return {pk for (pk,) in rows}


def staff_known_since(db: Database, scope: Scope) -> dict[str, float]:
    """By source, from when staff can be told from members. Most imported files mark nobody as staff."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT source, min(time) FROM messages CROSS JOIN places p ON p.pk = place
        WHERE {inside} AND (staff OR (live AND source = ?)) GROUP BY source""",
        [*bounds, DISCORD],
    )
    return dict(rows)


def dismissed(db: Database, pks: Iterable[int]) -> set[int]:
    sql = "SELECT message FROM dismissed WHERE message IN (SELECT value FROM json_each(?))"
    return {pk for (pk,) in db.execute(sql, [as_list(pks)])}


def dismiss(db: Database, pks: Iterable[int]) -> None:
    db.execute(
        """INSERT OR IGNORE INTO dismissed
        SELECT pk FROM messages WHERE pk IN (SELECT value FROM json_each(?))""",
        [as_list(pks)],
    )


def restore(db: Database, pks: Iterable[int]) -> None:
    db.execute("DELETE FROM dismissed WHERE message IN (SELECT value FROM json_each(?))", [as_list(pks)])
