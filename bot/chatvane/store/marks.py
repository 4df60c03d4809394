"""Events that staff recorded."""

from chatvane.records import Mark, Scope
from chatvane.store.database import Database


def read(db: Database, scope: Scope) -> list[Mark]:
    """The marks in the scope's window, oldest first."""
    rows = db.execute(
        "SELECT time, name FROM marks WHERE server = ? AND time > ? AND time <= ? ORDER BY time",
        [scope.server, scope.since, scope.until],
    )
    return list(map(Mark._make, rows))


def save(db: Database, server: str, mark: Mark) -> None:
    """A name that is used again moves to the new time."""
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", [server, mark.name, mark.time])


def remove(db: Database, server: str, name: str) -> None:
    db.execute("DELETE FROM marks WHERE server = ? AND name = ?", [server, name])
