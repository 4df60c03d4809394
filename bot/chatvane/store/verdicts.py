"""Scores that outrank the local model's: the LLM's and the staff's, and the queue for the LLM."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from chatvane.records import DAY, HOUR, Post, Scope
from chatvane.store import posts
from chatvane.store.database import Database, as_list, transaction
from chatvane_analytics.sentiment.score import Kind, Label

STAFF = "staff"

# Older live messages have left every default window, so they are no longer worth paying for.
_LIVE_DAYS = 7
# Doubt, doubled by five reactions, and halved by six hours of age: alerts and digests need recent ones.
_LIVE_WORTH = f"ambiguity * (5 + min(reactions, 5)) / (abs(:now - time) + {6 * HOUR})"
_IMPORTED_WORTH = "ambiguity * (5 + min(reactions, 5))"


class Verdict(NamedTuple):
    label: Label
    confidence: float
    kind: Kind
    complaint: bool
    mixed: bool = False
    sarcasm: bool = False
    aspects: Mapping[str, Label] = {}

    @property
    def doubt(self) -> float:
        """The chance of each mood that was not chosen."""
        return round((1 - self.confidence) / 2, 4)

    @property
    def score(self) -> float:
        """The chance of positive less that of negative, as in a local score."""
        sign = {"negative": -1, "neutral": 0, "positive": 1}[self.label]
        return round(sign * (self.confidence - self.doubt), 4)


def waiting(db: Database, now: float, limit: int, *, live: bool) -> list[int]:
    """The pks of ambiguous messages, live or imported, most useful first."""
    rows = db.execute(
        f"""SELECT pk FROM messages INDEXED BY messages_ambiguous
        WHERE ambiguity > 0 AND live = :live AND time > :since
        ORDER BY {_LIVE_WORTH if live else _IMPORTED_WORTH} DESC, time DESC LIMIT :limit""",
        {"now": now, "live": live, "since": now - _LIVE_DAYS * DAY if live else -1, "limit": limit},
    )
    return [pk for (pk,) in rows]


def backlog(db: Database, scope: Scope, now: float) -> int:
    """How many live messages in the scope's places wait for the LLM."""
    inside, bounds = posts.within(scope.between(now - _LIVE_DAYS * DAY, now))
    sql = f"""SELECT count(*) FROM messages INDEXED BY messages_ambiguous
        WHERE ambiguity > 0 AND live = 1 AND {inside}"""
    return int(db.execute(sql, bounds).fetchone()[0])


def with_id(db: Database, scope: Scope, message: str) -> list[Post]:
    """The scope's posts that have this id. Separate files may each have used it."""
    rows = db.execute("SELECT pk FROM messages WHERE place IN (SELECT pk FROM places) AND id = ?", [message])
    return posts.by_pk(db, scope, [pk for (pk,) in rows])


def parent(db: Database, scope: Scope, post: Post) -> Post | None:
    """The post replied to, if it is in the same channel or thread and so has the same readers."""
    rows = db.execute("SELECT pk FROM messages WHERE place = ? AND id = ?", [post.place.pk, post.reply_to])
    earlier = posts.by_pk(db, scope.between(scope.since, post.time), [pk for (pk,) in rows if pk != post.pk])
    return earlier[-1] if earlier else None


def save(db: Database, post: Post, scored_by: str, verdict: Verdict) -> None:
    """Does nothing if the message was edited or deleted meanwhile. Only staff overrule staff."""
    chances = (verdict.label == "negative", verdict.kind == "problem", verdict.complaint)
    with transaction(db):
        changed = db.execute(
            """UPDATE messages SET scored_by = ?3, label = ?5, score = ?6, confidence = ?7, kind = ?8,
                negative = ?9, problem = ?10, complaint = ?11, ambiguity = 0
            WHERE pk = ?1 AND text = ?2 AND (scored_by IS NOT ?4 OR ?3 = ?4)""",
            [
                post.pk, post.text, scored_by, STAFF, verdict.label, verdict.score, verdict.confidence,
                verdict.kind, *(verdict.confidence if given else verdict.doubt for given in chances),
            ],
        ).rowcount  # fmt: skip
        if not changed:
            return
        db.execute("DELETE FROM llm_readings WHERE message = ?", [post.pk])
        if scored_by != STAFF:
            db.execute("INSERT INTO llm_readings VALUES (?, ?, ?)", [post.pk, verdict.mixed, verdict.sarcasm])
            db.executemany(
                "INSERT INTO aspects VALUES (?, ?, ?)", [(post.pk, *a) for a in verdict.aspects.items()]
            )


def give_up(db: Database, post: Post) -> None:
    """Takes a message off the LLM's queue, with its local score standing."""
    db.execute("UPDATE messages SET ambiguity = 0 WHERE pk = ? AND text = ?", [post.pk, post.text])


def postpone(db: Database, post: Post) -> None:
    """Moves a message down the queue, in case it is what the server fails on."""
    db.execute("UPDATE messages SET ambiguity = ambiguity * 0.9 WHERE pk = ?", [post.pk])


def withdraw(db: Database, pks: Iterable[int]) -> None:
    """Queues messages for the local model again, and lets its score replace the verdict that they have."""
    chosen = [as_list(pks)]
    with transaction(db):
        db.execute("DELETE FROM llm_readings WHERE message IN (SELECT value FROM json_each(?))", chosen)
        db.execute(
            """UPDATE messages SET model = NULL, ambiguity = 0, scored_by = 'local:' || coalesce(model, '')
            WHERE pk IN (SELECT value FROM json_each(?))""",
            chosen,
        )


def of(db: Database, post: Post) -> tuple[str, Verdict]:
    """Whose verdict a post holds, and all of it."""
    row = db.execute(
        "SELECT scored_by, mixed, sarcasm FROM messages LEFT JOIN llm_readings ON message = pk WHERE pk = ?",
        [post.pk],
    ).fetchone()
    scored_by, mixed, sarcasm = row or (None, None, None)
    aspects = dict(db.execute("SELECT name, label FROM aspects WHERE message = ?", [post.pk]))
    complaint = post.complaint > 0.5
    verdict = Verdict(post.label, post.confidence, post.kind, complaint, bool(mixed), bool(sarcasm), aspects)
    return scored_by or "local", verdict
