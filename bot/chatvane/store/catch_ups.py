"""When each member last asked for a summary."""

from chatvane.store.database import Database
from chatvane.store.events import member_digest


def last(db: Database, server: str, member: str) -> float | None:
    row = db.execute(
        "SELECT time FROM catch_ups WHERE server = ? AND member = ?", [server, member]
    ).fetchone()
    return row[0] if row else None


def record(db: Database, server: str, member: str, time: float) -> None:
    """Keeps nothing of a member who asked to be forgotten."""
    db.execute(
        """INSERT OR REPLACE INTO catch_ups SELECT ?, ?, ?
        WHERE NOT EXISTS (SELECT 1 FROM forgotten WHERE digest = ?)""",
        [server, member, time, member_digest(member)],
    )
