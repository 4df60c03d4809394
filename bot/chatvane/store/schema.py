"""The database's format versions. Each is one file of SQL, applied once and never edited after a release."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"Cvan")
_SCRIPTS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
VERSION = len(_SCRIPTS)


def migrate(connection: "Connection") -> None:
    # Imported here because it loads pandas, which most commands don't need.
    import sqlite_utils

    migrations = sqlite_utils.Migrations("chatvane")
    for script in _SCRIPTS:

        @migrations(name=script.stem)
        def apply(db: sqlite_utils.Database, script: Path = script) -> None:
            db.executescript(script.read_text(encoding="utf-8"))

    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
