"""Whole copies of the database. A copy takes its name only once it is complete."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from chatvane.errors import ChatvaneError
from chatvane.store import database, schema
from chatvane.store.database import Database, Unavailable


@contextmanager
def _becoming(target: Path) -> Iterator[Path]:
    """An owner-only file that replaces `target` if all goes well."""
    handle, name = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
    os.close(handle)
    try:
        yield Path(name)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)


def copy(db: Database, target: Path, key: str | None) -> None:
    """One snapshot, which writers don't wait for."""
    with _becoming(target) as partial, closing(database.open_bare(partial, key)) as other:
        db.backup(other)


def encrypt(path: Path, key: str) -> None:
    """Replaces a plain database with the same, encrypted."""
    with _becoming(path) as partial, closing(database.connect(path)) as db:
        try:
            # Leaving WAL mode fails while any other connection is open, whose writes would be lost.
            db.execute("PRAGMA journal_mode = DELETE")
        except Unavailable as error:
            raise ChatvaneError(f"{path} is in use. Stop the bot and any import, then try again.") from error
        db.execute("ATTACH ? AS other KEY ?", [str(partial), database.key_text(key)])
        db.execute("SELECT sqlcipher_export('other')")
        db.execute(f"PRAGMA other.application_id = {schema.APPLICATION_ID}")
        db.execute(f"PRAGMA other.user_version = {schema.VERSION}")
