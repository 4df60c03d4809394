"""Alerts, the messages behind them, and what staff did about them."""

import math
from typing import NamedTuple

from chatvane.records import Post, Scope
from chatvane.store import complaints, llm, posts
from chatvane.store.database import Database, as_list
from chatvane_analytics.spikes.incidents import Incident

_LISTED = "IN (SELECT value FROM json_each(?))"
_OF_ALERT = "pk IN (SELECT message FROM alert_messages WHERE alert = ?)"


class Alert(NamedTuple):
    number: int
    watcher: str
    raised: float
    since: float
    usual: float
    share: float
    told: float
    ended: float | None
    quiet_until: float
    dismissed: bool
    acknowledged: float | None
    title: str | None
    messages: int
    """How many there are, whoever may see them."""


_SELECT = f"""SELECT pk, {", ".join(Alert._fields[1:-1])},
    (SELECT count(*) FROM alert_messages WHERE alert = pk) FROM alerts WHERE server = ?"""


def find(db: Database, server: str, number: int) -> Alert | None:
    row = db.execute(f"{_SELECT} AND pk = CAST(? AS INTEGER)", [server, str(number)]).fetchone()
    return Alert._make(row) if row else None


def during(db: Database, scope: Scope) -> list[Alert]:
    """Every watcher's alerts that were open in the window, oldest first."""
    sql = f"{_SELECT} AND since <= ? AND coalesce(ended > ?, true) ORDER BY raised, pk"
    return list(map(Alert._make, db.execute(sql, [scope.server, scope.until, scope.since])))


def messages(db: Database, scope: Scope, alert: Alert) -> list[Post]:
    """Those in the scope's places, at any time."""
    return posts.select(db, _span(scope, alert), _OF_ALERT, [alert.number])


def restore(db: Database, scope: Scope, alert: Alert) -> Incident:
    heard = complaints.read(db, _span(scope, alert), condition=_OF_ALERT, values=[alert.number])
    return Incident(
        raised=alert.raised,
        since=alert.since,
        usual=alert.usual,
        share=alert.share,
        complaints=heard,
        told=alert.told,
        ended=alert.ended,
        quiet_until=alert.quiet_until,
        dismissed=alert.dismissed,
        number=alert.number,
    )


def _span(scope: Scope, alert: Alert) -> Scope:
    return scope.between(alert.since - 1, alert.ended or math.inf)


def save(db: Database, server: str, watcher: str, incident: Incident) -> None:
    """Gives a new incident its number. Messages that were deleted meanwhile are skipped."""
    [(incident.number,)] = db.execute(
        """INSERT INTO alerts (pk, server, watcher, raised, since, usual, share, told, ended)
        VALUES (nullif(:number, 0), :server, :watcher, :raised, :since, :usual, :share, :told, :ended)
        ON CONFLICT DO UPDATE SET told = :told, ended = :ended RETURNING pk""",
        {**vars(incident), "server": server, "watcher": watcher},
    ).fetchall()
    held = [incident.number, as_list(complaint.id for complaint in incident.complaints)]
    db.execute(f"DELETE FROM alert_messages WHERE alert = ? AND message NOT {_LISTED}", held)
    db.execute(f"INSERT OR IGNORE INTO alert_messages SELECT pk, ? FROM messages WHERE pk {_LISTED}", held)


def save_title(db: Database, number: int, title: str, sources: list[Post]) -> None:
    """Unless a message that it was written from has been edited or deleted since."""
    if llm.unchanged(db, [(post.pk, post.text) for post in sources]):
        db.execute("UPDATE alerts SET title = ? WHERE pk = ?", [title, number])


def respond(db: Database, alert: Alert) -> None:
    """Saves what staff chose, here and on other watchers' alerts about the same messages."""
    db.execute(
        """UPDATE alerts SET acknowledged = :acknowledged, quiet_until = :quiet_until, dismissed = :dismissed
        WHERE pk = :number OR watcher != :watcher AND pk IN (
            SELECT theirs.alert FROM alert_messages ours JOIN alert_messages theirs USING (message)
            WHERE ours.alert = :number)""",
        alert._asdict(),
    )
