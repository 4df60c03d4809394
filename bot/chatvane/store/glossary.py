"""A community's own words and the mood that they carry there."""

from chatvane.records import NO_SERVER
from chatvane.store.database import Database
from chatvane.store.verdicts import STAFF
from chatvane_analytics.sentiment.score import Label
from chatvane_analytics.text import normalise


def terms(db: Database, server: str) -> dict[str, Label]:
    """The operator's terms, which are stored under no server, and over them the server's own."""
    sql = "SELECT term, label FROM glossary WHERE server IN (?, ?) ORDER BY server"
    return dict(db.execute(sql, [NO_SERVER, server]))


def save(db: Database, server: str, term: str, label: Label) -> None:
    db.execute("INSERT OR REPLACE INTO glossary VALUES (?, ?, ?)", [server, term, label])


def remove(db: Database, server: str, term: str) -> bool:
    """Whether the term was there."""
    return db.execute("DELETE FROM glossary WHERE server = ? AND term = ?", [server, term]).rowcount > 0


def users_of(db: Database, server: str, term: str) -> list[int]:
    """The messages whose score a lower-case term may bear on. Staff's corrections are left out."""
    rows = db.execute(
        """SELECT m.pk, text FROM messages m JOIN places p ON p.pk = place
        WHERE ? IN (server, ?) AND scored_by != ?""",
        [server, NO_SERVER, STAFF],
    )
    # Normalising is slow, and no markup splits a plain word.
    word = max(term.split(), key=len) if term.replace(" ", "").isalnum() else ""
    return [pk for pk, text in rows if word in text.lower() and term in normalise(text).lower()]
