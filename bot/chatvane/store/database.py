"""Opening the database: its key, its format version and its transactions."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from chatvane.errors import ChatvaneError
from chatvane.store import schema

# SQLCipher is SQLite with the same Python interface; without a key it writes ordinary SQLite files.
if TYPE_CHECKING:
    import sqlite3 as driver
else:
    from sqlcipher3 import dbapi2 as driver

Database = driver.Connection
DatabaseError = driver.DatabaseError
Unavailable = driver.OperationalError
"""The database is locked, or its disk is full or failing."""

_BUSY_SECONDS = 30
_PLAIN_HEADER = b"SQLite format 3\0"


def connect(path: Path, key: str | None = None, cache_mb: int = 32) -> Database:
    """An up-to-date database, created owner-only if missing. Use a connection from one thread at a time."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
        db = driver.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    except (OSError, DatabaseError) as error:
        raise ChatvaneError(f"Can't open the database {path}: {error}. Check its folder.") from error
    try:
        _prepare(db, path, key)
        db.execute(f"PRAGMA cache_size = -{cache_mb * 1000}")
    except BaseException:
        db.close()
        raise
    return db


def empty() -> Database:
    """A database in memory."""
    db = driver.connect(":memory:", isolation_level=None, check_same_thread=False)
    _prepare(db, Path(), None)
    return db


def open_bare(path: Path, key: str | None) -> Database:
    """A file to copy into, without a schema."""
    db = driver.connect(path, isolation_level=None)
    _apply_key(db, key)
    return db


def is_plain(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_PLAIN_HEADER)) == _PLAIN_HEADER


def key_text(key: str) -> str:
    """64 hex digits, as `init` writes, are the key itself. A passphrase is stretched, which takes 0.1 s."""
    return f"x'{key}'" if len(key) == 64 and not key.strip("0123456789abcdefABCDEF") else key


def _apply_key(db: Database, key: str | None) -> None:
    if key is not None:
        db.execute("PRAGMA cipher_log_level = NONE")
        literal = key_text(key).replace("'", "''")
        db.execute(f"PRAGMA key = '{literal}'")


def _prepare(db: Database, path: Path, key: str | None) -> None:
    _apply_key(db, key)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (tables,) = db.execute(
            "SELECT count(*) FROM sqlite_master WHERE name NOT GLOB '*_sqlite_*'"
        ).fetchone()
    except driver.OperationalError:
        raise
    except DatabaseError as error:
        db.close()  # Closing any other handle on the file would drop this connection's locks.
        raise ChatvaneError(_why_unreadable(path, key)) from error
    if tables and application != schema.APPLICATION_ID:
        raise ChatvaneError(f"{path} is another program's database. Name a different file with --db.")
    if version > schema.VERSION:
        raise ChatvaneError(
            f"{path} was written by a newer Chatvane (format {version}; this one reads {schema.VERSION}). "
            "Upgrade Chatvane. The file was not changed."
        )
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA secure_delete = ON")
    if version < schema.VERSION:
        with transaction(db):
            schema.migrate(db)
    db.execute("PRAGMA foreign_keys = ON")


def _why_unreadable(path: Path, key: str | None) -> str:
    plain = is_plain(path)
    if plain and key:
        return f"{path} is not encrypted, but a key is set. Unset the key, or name another file with --db."
    if plain:
        return f"{path} is damaged. Restore it from a backup."
    if key:
        return f"The key does not open {path}. Check CHATVANE_DB_KEY and key_file. The file was not changed."
    return f"{path} is encrypted or is no database. Set CHATVANE_DB_KEY, or key_file in the config."


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing; inside another transaction, part of that one.

    It takes the write lock at once, because SQLite fails, without waiting, a reader that starts to write
    after another process has.
    """
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def as_list(values: Iterable[float | str]) -> str:
    """Any number of values as the one parameter of `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))
