"""Which reports belong to which issue, and what staff have said of each."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from chatvane.records import MINUTE, Post, Scope
from chatvane.store import posts
from chatvane.store.database import Database, as_list

_REPORT = "kind IN ('problem', 'request') AND NOT staff"
_AGREEMENT = ("same", "+1", " too", "as well", "neither", "ditto", "second", "confirm")
_AGREES_WITHIN = 15 * MINUTE
_ISSUE = "server = ? AND family = 'issue'"
# CROSS keeps SQLite to this order, so that it never walks the archive by time.
_JOINED = "subjects s CROSS JOIN issue_messages ON subject = s.pk CROSS JOIN messages m ON m.pk = message"


class Standing(NamedTuple):
    muted: bool
    fixed: float | None
    merged_into: int | None


def reports(db: Database, scope: Scope, limit: int) -> list[Post]:
    """Members' problem reports and requests, oldest first; past the limit, the newest."""
    return posts.select(db, scope, _REPORT, limit=limit)


def chatter(db: Database, scope: Scope, limit: int) -> list[Post]:
    """A thin sample of the other posts, which reaches well back from the newest."""
    return posts.select(db, scope, f"pk % 16 = 0 AND length(text) > 30 AND NOT ({_REPORT})", limit=limit)


def possible_me_toos(db: Database, scope: Scope, limit: int) -> list[Post]:
    """Members' posts that hold a word of agreement near their start."""
    held = " OR ".join(["substr(text, 1, 90) LIKE ?"] * len(_AGREEMENT))
    return posts.select(db, scope, f"NOT staff AND ({held})", [f"%{word}%" for word in _AGREEMENT], limit)


def answered(db: Database, scope: Scope, post: Post) -> list[int]:
    """The pk of the message that a post replies to or, if it names none, of the last few before it."""
    if post.reply_to is not None:
        sql = "SELECT pk FROM messages WHERE place IN (?, ?) AND id = ?"
        return [pk for (pk,) in db.execute(sql, [post.place.pk, post.place.channel_pk, post.reply_to])]
    # In a forum post, people agree with its opening days later.
    seconds, count = (math.inf, 50) if post.place.forum_post else (_AGREES_WITHIN, 3)
    rows = db.execute(
        """SELECT pk FROM messages WHERE time BETWEEN ? AND ? AND +place = ? AND (time, pk) < (?, ?)
        AND label IS NOT NULL ORDER BY time DESC, pk DESC LIMIT ?""",
        [max(post.time - seconds, scope.since), post.time, post.place.pk, post.time, post.pk, count],
    )
    return [pk for (pk,) in rows]


def people(db: Database, scope: Scope) -> int:
    """How many wrote anything."""
    inside, bounds = posts.within(scope)
    sql = f"SELECT count(DISTINCT {posts.PERSON}) FROM messages WHERE {inside} AND label IS NOT NULL"
    return int(db.execute(sql, bounds).fetchone()[0])


def numbers(db: Database, server: str, pks: Iterable[int]) -> dict[int, int]:
    """The issue that each of these messages was filed under, if any, before any merge."""
    sql = """SELECT message, number FROM issue_messages CROSS JOIN subjects s ON s.pk = subject
        WHERE message IN (SELECT value FROM json_each(?)) AND server = ?"""
    return dict(db.execute(sql, [as_list(pks), server]))


def latest(db: Database, scope: Scope, wanted: Iterable[int], each: int) -> list[Post]:
    """The newest few reports in the scope of each of these issues."""
    inside, bounds = posts.within(scope)
    rows = db.execute(
        f"""SELECT message FROM (
            SELECT message, row_number() OVER (PARTITION BY subject ORDER BY time DESC, message) AS nth
            FROM {_JOINED} WHERE {_ISSUE} AND number IN (SELECT value FROM json_each(?)) AND {inside}
        ) WHERE nth <= ?""",
        [scope.server, as_list(wanted), *bounds, each],
    )
    return posts.by_pk(db, scope, [pk for (pk,) in rows])


def first_seen(db: Database, scope: Scope, wanted: Iterable[int]) -> dict[int, float]:
    """When each of these issues, or one merged into it, was first reported in the scope."""
    inside, bounds = posts.within(scope)
    sql = f"""SELECT coalesce(merged_into, number) AS kept, min(time) FROM {_JOINED}
        WHERE {_ISSUE} AND kept IN (SELECT value FROM json_each(?)) AND {inside} GROUP BY kept"""
    return dict(db.execute(sql, [scope.server, as_list(wanted), *bounds]))


def standings(db: Database, server: str) -> dict[int, Standing]:
    """The issues that staff have muted, marked fixed or merged."""
    rows = db.execute(
        f"""SELECT number, muted, fixed, merged_into FROM subjects
        WHERE {_ISSUE} AND (muted OR fixed IS NOT NULL OR merged_into IS NOT NULL)""",
        [server],
    )
    return {number: Standing(bool(muted), fixed, into) for number, muted, fixed, into in rows}


def file(db: Database, server: str, number: int, filed: Iterable[Post]) -> None:
    """Leaves out messages that were edited or deleted in the meantime."""
    db.executemany(
        f"""INSERT OR IGNORE INTO issue_messages SELECT m.pk, s.pk FROM messages m, subjects s
        WHERE m.pk = ? AND text = ? AND {_ISSUE} AND number = ?""",
        [(post.pk, post.text, server, number) for post in filed],
    )


def mute(db: Database, server: str, number: int, muted: bool) -> None:
    db.execute(f"UPDATE subjects SET muted = ? WHERE {_ISSUE} AND number = ?", [muted, server, number])


def mark_fixed(db: Database, server: str, number: int, time: float | None) -> None:
    db.execute(f"UPDATE subjects SET fixed = ? WHERE {_ISSUE} AND number = ?", [time, server, number])


def merge(db: Database, server: str, number: int, into: int | None) -> None:
    """None undoes it. Reports stay filed where they are, so that each part still draws its own like."""
    db.execute(
        f"UPDATE subjects SET merged_into = ?1 WHERE {_ISSUE} AND (number = ?3 OR (?1 AND merged_into = ?3))",
        [into, server, number],
    )
