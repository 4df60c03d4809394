"""Each server's settings: the file's defaults, then its own section, then what `/setup` stored."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from chatvane.config import Config, Server, explain_invalid
from chatvane.errors import ChatvaneError
from chatvane.store.database import Database, transaction


def known(db: Database, config: Config) -> list[str]:
    """The servers that have been set up, in the file or in chat."""
    return sorted({server for (server,) in db.execute("SELECT server FROM servers")} | set(config.servers))


def settings(db: Database, config: Config, server: str) -> Server:
    own = config.servers[server].model_dump(exclude_unset=True) if server in config.servers else {}
    return Server.model_validate(config.defaults.model_dump(exclude_unset=True) | own | _stored(db, server))


def update(db: Database, server: str, changes: Mapping[str, object]) -> None:
    with transaction(db):
        try:
            chosen = Server.model_validate(_stored(db, server) | dict(changes))
        except ValidationError as error:
            raise ChatvaneError(explain_invalid(error)) from error
        db.execute(
            "INSERT OR REPLACE INTO servers VALUES (?, ?)",
            [server, chosen.model_dump_json(exclude_unset=True)],
        )


def _stored(db: Database, server: str) -> dict[str, object]:
    row = db.execute("SELECT settings FROM servers WHERE server = ?", [server]).fetchone()
    return dict(json.loads(row[0])) if row else {}
