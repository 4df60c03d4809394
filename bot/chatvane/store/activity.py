"""Who wrote where and when, without any text. A message without an author says nothing of this."""

import math
from collections.abc import Sequence

from chatvane.records import DAY, Scope
from chatvane.store.database import Database, as_list
from chatvane.store.posts import within
from chatvane_analytics.newcomers import Arrival
from chatvane_analytics.segments import Member


def arrivals(db: Database, scope: Scope, since: float, stay: float) -> list[Arrival]:
    """People whose first message in the scope came after `since`, and whether they wrote again after a
    day and within `stay` seconds."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""WITH said AS MATERIALIZED (
            SELECT pk, time, place, author FROM messages
            WHERE {inside} AND label IS NOT NULL AND author IS NOT NULL
        ), firsts AS (SELECT author, pk, place, min(time) AS time FROM said GROUP BY author)
        SELECT f.pk, f.time, coalesce(p.parent, p.pk), max(s.time - f.time BETWEEN ? AND ?)
        FROM firsts f JOIN said s USING (author) JOIN places p ON p.pk = f.place
        WHERE f.time > ? GROUP BY author""",
        [*bounds, DAY, stay, since],
    )
    return list(map(Arrival._make, rows))


def visits(db: Database, scope: Scope, members: Sequence[str], limit: int) -> list[tuple[float, int, str]]:
    """The time, place and author of the scope's newest posts, and of all that these members ever wrote."""
    inside, bounds = within(scope)
    newest = db.execute(
        f"""SELECT time, place, author FROM messages
        WHERE {inside} AND label IS NOT NULL AND author IS NOT NULL ORDER BY time DESC LIMIT ?""",
        [*bounds, limit],
    ).fetchall()
    own = db.execute(
        """SELECT time, place, author FROM messages INDEXED BY messages_author
        WHERE bot = 0 AND author IN (SELECT value FROM json_each(?)) AND time <= ?""",
        [as_list(members), scope.until],
    )
    known = set(members)
    visible = (row for row in own if scope.places is None or row[1] in scope.places)
    return [*(row for row in newest if row[2] not in known), *visible]


def members(db: Database, scope: Scope, period: float) -> dict[str, Member]:
    """By author, staff aside."""
    inside, bounds = within(scope)
    replies = dict(
        db.execute(
            f"""SELECT m.author, count(*) FROM (
                SELECT place, reply_to, author FROM messages
                WHERE {inside} AND reply_to IS NOT NULL AND NOT bot
            ) r CROSS JOIN messages m ON m.place = r.place AND m.id = r.reply_to
            WHERE m.author != r.author GROUP BY m.author""",
            bounds,
        )
    )
    ever, always = within(scope.between(-math.inf, scope.until))
    rows = db.execute(
        f"""SELECT author, max(time), (
                SELECT time FROM messages WHERE bot = 0 AND author = m.author AND {ever} ORDER BY time LIMIT 1
            ), count(DISTINCT CAST(time / {DAY} AS INTEGER)), sum(reactions),
            avg(label = 'negative'), avg(label = 'positive')
        FROM messages m WHERE {inside} AND label IS NOT NULL AND author IS NOT NULL
        GROUP BY author HAVING NOT max(staff)""",
        [*always, *bounds],
    )
    found = {}
    for author, last, first, days, reactions, *moods in rows:
        silent, known = (scope.until - last) / period, (scope.until - first) / period
        found[author] = Member(silent, known, days, reactions + replies.get(author, 0), *moods)
    return found
