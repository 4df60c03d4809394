"""The live sources of the config, each followed for ever and on its own."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

import aiohttp

from chatvane.config import Config, Source
from chatvane.errors import describe
from chatvane.records import HOUR, MINUTE, NO_SERVER, Event, Place
from chatvane.sources import bluesky, feeds, mastodon
from chatvane.sources.web import Link, SourceFailed

log = logging.getLogger(__name__)

SOURCES = frozenset({"bluesky", "mastodon", "feed"})
"""The `source` of the places that followers fill."""

_FIRST_WAIT, _LONGEST_WAIT = 1, 15 * MINUTE
_LONGEST_ASKED = 6 * HOUR


@dataclass(frozen=True)
class Follower:
    place: Place
    read: Callable[[Place, Link], Awaitable[None]]
    """Reads from the stored cursor until something fails."""

    @property
    def name(self) -> str:
        return f"{self.place.source} {self.place.name}"

    @property
    def server(self) -> str:
        return self.place.server

    async def follow(
        self,
        cursor_of: Callable[[str], str | None],
        emit: Callable[[Sequence[Event]], Awaitable[None]],
        report: Callable[[str | None], object],
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        """Runs until cancelled. `report` gets what is wrong, or None when all is well."""
        failures = 0

        def working() -> None:
            nonlocal failures
            failures = 0
            report(None)

        await emit([self.place])
        agent = {"User-Agent": f"Chatvane/{version('chatvane')}"}
        async with aiohttp.ClientSession(headers=agent, timeout=aiohttp.ClientTimeout(60)) as session:
            while True:
                try:
                    await self.read(self.place, Link(session, cursor_of, emit, working, sleep))
                except Exception as error:
                    failure = _explained(error)
                    failures += 1
                    log.warning("%s: %s", self.name, failure)
                    report(str(failure))
                    wait = min(_FIRST_WAIT * 2 ** min(failures, 20), _LONGEST_WAIT) * random.uniform(0.5, 1)
                    await sleep(max(wait, min(failure.wait, _LONGEST_ASKED)))


def _explained(error: Exception) -> SourceFailed:
    match error:
        case SourceFailed():
            return error
        case TimeoutError():
            return SourceFailed("it doesn't answer in time")
        case aiohttp.ClientSSLError():
            return SourceFailed("its certificate or encryption can't be trusted")
        case aiohttp.ClientConnectorError():
            return SourceFailed(f"{error.host} can't be reached")
        case aiohttp.ClientError() | OSError():
            return SourceFailed("the connection broke")
    return SourceFailed(f"its reply caused {describe(error)}")


def followers(config: Config) -> list[Follower]:
    def place(source: str, name: str, settings: Source, url: str | None = None) -> Place:
        return Place(source, name, name, settings.server or NO_SERVER, url=url)

    return [
        *(
            Follower(place("bluesky", name, settings, bluesky.POSTS), partial(bluesky.read, settings))
            for name, settings in config.bluesky.items()
        ),
        *(
            Follower(place("mastodon", name, settings), partial(mastodon.read, settings))
            for name, settings in config.mastodon.items()
        ),
        *(
            Follower(place("feed", name, settings), partial(feeds.read, settings))
            for name, settings in config.feeds.items()
        ),
    ]
