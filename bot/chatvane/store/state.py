"""Small named facts that outlive a restart."""

from chatvane.store.database import Database


def get(db: Database, name: str) -> str | None:
    row = db.execute("SELECT value FROM state WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def put(db: Database, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [name, value])


def everything(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT name, value FROM state"))
