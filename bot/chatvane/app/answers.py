"""Running a registered command for a reader. Chat, the command line and scheduled posts all come here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from chatvane.commands import window
from chatvane.commands.context import Context, Result
from chatvane.commands.registry import COMMANDS
from chatvane.config import Config
from chatvane.records import Scope
from chatvane.store import posts, servers
from chatvane.store.database import Database


@dataclass(frozen=True)
class Reader:
    """Who will see an answer."""

    server: str
    places: frozenset[int] | None
    """None is the operator, who sees everything."""
    member: str | None = None

    @property
    def scope(self) -> Scope:
        return Scope(self.server, self.places, -math.inf, math.inf)


@dataclass(frozen=True)
class Request:
    command: str
    options: Mapping[str, object] = field(default_factory=dict)
    """Only those that were given; the rest take the defaults in the command's signature."""
    since: str | None = None
    until: str | None = None
    channel: str | None = None
    archive: bool = False
    """End the window at the newest message instead of now, so that an old archive never looks empty."""

    @classmethod
    def of(cls, command: str, arguments: Mapping[str, Any]) -> Self:
        """From arguments that mix the window with the command's own options."""
        options = dict(arguments)
        since, until, channel = (options.pop(name, None) for name in ("since", "until", "channel"))
        return cls(command, options, since, until, channel)


def answer(db: Database, config: Config, reader: Reader, request: Request, now: float) -> Result:
    """Blocks while it works: call it from a worker thread."""
    command = COMMANDS[request.command]
    scope = reader.scope
    oldest, newest = posts.extent(db, scope) or (now, now)
    if request.channel:
        scope = window.narrow(db, scope, request.channel)
    if command.window:
        extent = (oldest, newest if request.archive else now)
        zone = servers.settings(db, config, reader.server).zone
        scope = window.choose(scope, request.since or command.window, request.until, extent, zone)
    context = Context(db, config, scope, now, reader.member, request.since is not None, bool(request.channel))
    result: Result = import_module(f"chatvane.commands.{command.name}").run(context, **request.options)
    return result
