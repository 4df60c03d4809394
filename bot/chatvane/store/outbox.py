"""Alerts, digests and notices that wait to be posted, and where the posted ones went."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from chatvane.store.database import Database, transaction

News = Literal["update", "news", "urgent"]
"""An update edits silently. News also goes to destinations that can't edit. What is urgent pings."""
_RANK: tuple[News, ...] = ("update", "news", "urgent")


class Parcel(NamedTuple):
    destination: str
    server: str
    subject: str
    """Parcels on one subject make one message."""
    command: str
    arguments: Mapping[str, Any]
    news: News = "news"


class Waiting(NamedTuple):
    pk: int
    parcel: Parcel
    queued: float
    begun: float | None
    failures: int
    failed: float | None
    error: str | None


_PARCEL = "destination, server, subject, command, arguments, news"


def queue(db: Database, parcel: Parcel, now: float) -> None:
    """Joins a parcel on the same subject that has not been tried yet, since both would show the same."""
    with transaction(db):
        row = db.execute(
            "SELECT pk, news FROM outbox WHERE destination = ? AND subject = ? AND begun IS NULL",
            [parcel.destination, parcel.subject],
        ).fetchone()
        if row:
            news = max(row[1], parcel.news, key=_RANK.index)
            db.execute("UPDATE outbox SET news = ? WHERE pk = ?", [news, row[0]])
        else:
            db.execute(
                f"INSERT INTO outbox ({_PARCEL}, queued) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [*parcel[:4], json.dumps(parcel.arguments), parcel.news, now],
            )


def waiting(db: Database, destination: str | None = None) -> list[Waiting]:
    """Oldest first, for one destination or all."""
    rows = db.execute(
        f"""SELECT {_PARCEL}, pk, queued, begun, failures, failed, error
        FROM outbox INDEXED BY outbox_waiting
        WHERE sent IS NULL AND destination = coalesce(?, destination) ORDER BY pk""",
        [destination],
    )
    return [Waiting(row[6], Parcel._make((*row[:4], json.loads(row[4]), row[5])), *row[7:]) for row in rows]


def begin(db: Database, pk: int, now: float) -> News:
    """Records the try. The parcel's news is read again, as another may have joined it."""
    sql = "UPDATE outbox SET begun = coalesce(begun, ?) WHERE pk = ? RETURNING news"
    news: News = db.execute(sql, [now, pk]).fetchall()[0][0]
    return news


def fail(db: Database, pk: int, error: str, now: float) -> None:
    db.execute(
        "UPDATE outbox SET failures = failures + 1, failed = ?, error = ? WHERE pk = ?", [now, error, pk]
    )


def finish(db: Database, pk: int, handle: str | None, now: float) -> None:
    db.execute("UPDATE outbox SET sent = ?, handle = ? WHERE pk = ?", [now, handle, pk])


def retry_now(db: Database, server: str) -> None:
    db.execute("UPDATE outbox SET failed = NULL WHERE server = ? AND sent IS NULL", [server])


def handle(db: Database, destination: str, subject: str) -> str | None:
    """Where the subject's message is, if it has been posted."""
    row = db.execute(
        "SELECT handle FROM outbox WHERE destination = ? AND subject = ? AND handle IS NOT NULL "
        "ORDER BY pk DESC",
        [destination, subject],
    ).fetchone()
    return row[0] if row else None


def prune(db: Database, before: float) -> None:
    db.execute("DELETE FROM outbox WHERE queued < ?", [before])
