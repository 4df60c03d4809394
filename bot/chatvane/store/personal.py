"""What is held on one member, for that member. Their own words are theirs wherever they wrote them."""

from typing import Any, NamedTuple

from chatvane.records import Scope
from chatvane.store.database import Database

# The operator sees every server. A member sees the one in which they ask.
_OWN = "author = :member AND (:all OR +place IN (SELECT pk FROM places WHERE server = :server))"


class Holding(NamedTuple):
    messages: int
    oldest: float | None
    newest: float | None
    last_summary: float | None


def holding(db: Database, scope: Scope, member: str) -> Holding:
    row = db.execute(
        f"""SELECT count(*), min(time), max(time),
            (SELECT max(time) FROM catch_ups WHERE member = :member AND (:all OR server = :server))
        FROM messages WHERE {_OWN}""",
        _parameters(scope, member),
    ).fetchone()
    return Holding._make(row)


def messages(db: Database, scope: Scope, member: str) -> list[dict[str, Any]]:
    """Every message with its scores, oldest first, by column name."""
    rows = db.execute(
        f"""SELECT id, time, place, text, reply_to, reactions, edited, NOT live AS imported, staff, forwarded,
            label, score, confidence, kind, vader, scored_by, mixed, sarcasm,
            (SELECT json_group_object(name, a.label) FROM aspects a WHERE a.message = pk) AS aspects
        FROM messages LEFT JOIN llm_readings ON message = pk WHERE {_OWN} ORDER BY time, pk""",
        _parameters(scope, member),
    )
    columns = [column[0] for column in rows.description]
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _parameters(scope: Scope, member: str) -> dict[str, object]:
    return {"member": member, "server": scope.server, "all": scope.places is None}
