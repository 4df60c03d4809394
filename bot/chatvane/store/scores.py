"""The queue of unscored messages, and their local scores."""

from collections.abc import Iterable
from typing import NamedTuple

from chatvane.store import state
from chatvane.store.database import Database, transaction
from chatvane_analytics.sentiment.score import Score

WAITING = "model IS NULL AND NOT bot AND text != ''"
# The LLM's and staff's verdicts outrank a newer local model. The text is compared because an edit may
# have come in while the old one was being scored.
_SAVE = """
    UPDATE messages SET model = ?1, vader = ?8, foreign_language = ?12,
        (scored_by, label, score, confidence, kind, negative, problem, complaint, ambiguity) = (
            SELECT 'local:' || ?1, ?4, ?5, ?6, ?7, ?9, ?10, ?11, ?13
            WHERE coalesce(scored_by GLOB 'local:*', true)
            UNION ALL
            SELECT scored_by, label, score, confidence, kind, negative, problem, complaint, ambiguity
        )
    WHERE pk = ?2 AND text = ?3
"""


class Unscored(NamedTuple):
    pk: int
    server: str
    text: str


def waiting(db: Database, limit: int) -> list[Unscored]:
    """Newest first, so that a backlog never delays an alert."""
    rows = db.execute(
        f"""SELECT m.pk, server, text FROM messages m INDEXED BY messages_unscored
        JOIN places p ON p.pk = place WHERE {WAITING} ORDER BY time DESC LIMIT ?""",
        [limit],
    )
    return list(map(Unscored._make, rows))


def backlog(db: Database) -> int:
    sql = f"SELECT count(*) FROM messages INDEXED BY messages_unscored WHERE {WAITING}"
    return int(db.execute(sql).fetchone()[0])


def save(db: Database, version: str, scored: Iterable[tuple[Unscored, Score]]) -> None:
    rows = [
        (
            version, message.pk, message.text, s.label, s.score, s.confidence, s.kind, s.vader,
            s.negative, s.problem, s.complaint, s.foreign, s.ambiguity,
        )
        for message, s in scored
    ]  # fmt: skip
    with transaction(db):
        db.executemany(_SAVE, rows)


def requeue_outdated(db: Database, version: str) -> None:
    """Queues what another model scored. The old scores stand until they are replaced."""
    if state.get(db, "model") != version:
        with transaction(db):
            db.execute("UPDATE messages SET model = NULL WHERE model != ?", [version])
            state.put(db, "model", version)
