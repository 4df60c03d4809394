"""A community's own words and the mood that they carry there."""

from chatvane.store.database import Database
from chatvane_analytics.sentiment.score import Label


def terms(db: Database, server: str) -> dict[str, Label]:
    return dict(db.execute("SELECT term, label FROM glossary WHERE server = ?", [server]))
