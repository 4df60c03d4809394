"""What a command is given and what it gives back."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Self, TypeVar
from zoneinfo import ZoneInfo

from chatvane import wording
from chatvane.config import Config, Server
from chatvane.document import Block, Document, Tone
from chatvane.records import Scope
from chatvane.store import servers
from chatvane.store.database import Database

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Result:
    data: Mapping[str, Any]
    """What `--format json` prints."""
    document: Document
    ok: bool = True
    """False gives a non-zero exit on the command line."""


@dataclass(frozen=True)
class Context:
    db: Database
    config: Config
    scope: Scope
    now: float
    caller: str | None = None
    """The member who asked in chat. None on the command line and in scheduled posts."""
    window_given: bool = False
    """Whether the caller chose where the window starts."""
    narrowed: bool = False
    """Whether the caller chose one channel."""
    memo: dict[Hashable, Any] = field(default_factory=dict, compare=False)

    @cached_property
    def settings(self) -> Server:
        return servers.settings(self.db, self.config, self.scope.server)

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.zone

    def within(self, scope: Scope) -> Self:
        return replace(self, scope=scope)

    def document(
        self, title: str, blocks: Sequence[Block], tone: Tone = "neutral", *, dated: bool = True
    ) -> Document:
        """A document in the server's zone, with the window under its title if `dated`."""
        period = wording.period(self.scope.since, self.scope.until, self.zone) if dated else ""
        return Document(title, blocks, period, tone, self.zone)


def once(find: Callable[[Context], _Found]) -> Callable[[Context], _Found]:
    """Works a finding out once for each scope, however many parts of a digest or report ask for it."""

    @wraps(find)
    def remembered(ctx: Context) -> _Found:
        if (find, ctx.scope) not in ctx.memo:
            ctx.memo[find, ctx.scope] = find(ctx)
        found: _Found = ctx.memo[find, ctx.scope]
        return found

    return remembered
