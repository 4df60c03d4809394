"""Discord as the service sees it: where to post, for whom, and what is wrong."""

import logging

import discord

from chatvane.app.delivery import Destination
from chatvane.app.service import Service
from chatvane.discord_app.access import Access
from chatvane.discord_app.coverage import NETWORK_ERRORS, Coverage, named
from chatvane.discord_app.history import History
from chatvane.discord_app.posting import Poster, obstacle
from chatvane.discord_app.watching import Watching
from chatvane.pipeline import retention
from chatvane.records import MINUTE
from chatvane.store import troubles
from chatvane.store.database import Database
from chatvane.store.troubles import DISCORD_KINDS, Kind, Trouble

log = logging.getLogger(__name__)

# Nobody can send a blank message, so even one is suspect. Three rule out a kind that is new to us.
_BLANK_RUN = 3
# How long other destinations wait for a server that is not there, before doing without its channels.
_PATIENCE = 5 * MINUTE


def destination_name(guild: discord.Guild) -> str:
    return f"discord {guild.id}"


def _report(db: Database, server: str, found: dict[Kind, list[Trouble]], now: float) -> None:
    for kind, current in found.items():
        troubles.report(db, server, kind, current, now)


class Servers:
    def __init__(self, client: discord.Client, service: Service) -> None:
        self.watching = Watching(service)
        self.access = Access(client, service)
        self.history = History(client, service)
        self.coverage = Coverage(service, self.watching, self.access, self.history)
        self.shards_down: set[int] = set()
        self.present: set[int] = set()
        """The servers that the current sessions have announced. discord.py's cache can outlast a removal."""
        self._client, self._service = client, service
        self._started = service.clock()
        self._absent: dict[str, float] = {}

    def available(self, server: str) -> discord.Guild | None:
        key = int(server or 0)
        return self._client.get_guild(key) if key in self.present else None

    def interrupted(self, guild: discord.Guild) -> None:
        if guild.id in self.present:
            self._absent[str(guild.id)] = self._service.clock()
        self.present.discard(guild.id)
        self.coverage.interrupted(guild.id)

    def advance(self, guild: discord.Guild) -> None:
        if guild.id in self.present and not (guild.shard_id in self.shards_down or self._service.writer.full):
            self.coverage.advance(guild)

    async def inspect(self) -> None:
        for guild in self._client.guilds:
            self.advance(guild)
        cut_off = [Trouble()] * (bool(self.shards_down) or not self._client.is_ready())
        await self._service.workers.run(
            "posting", troubles.report, None, "disconnected", cut_off, self._service.clock()
        )
        for guild in self._client.guilds:
            try:
                await self.inspect_one(guild)
            except NETWORK_ERRORS as error:
                log.warning("Checking server %s failed: %s", guild.id, type(error).__name__)

    async def inspect_one(self, guild: discord.Guild) -> None:
        found: dict[Kind, list[Trouble]] = {"disconnected": [Trouble()] * guild.unavailable}
        if guild.id in self.present:
            staff = self.watching.staff_channel(guild)
            withheld = await self.access.withheld(staff, self.coverage.readable(guild)) if staff else {}
            mute = self.why_mute(guild)
            found |= {
                "lost": await self.coverage.lost(guild),
                "unread": [Trouble()] * self.coverage.unread(guild),
                "empty": [Trouble()] * (self.history.blank_run(guild) >= _BLANK_RUN),
                "mute": [Trouble(detail=mute)] if mute else [],
                "withheld": [named(channel, why) for channel, why in withheld.items()],
            }
        await self._service.workers.run("posting", _report, str(guild.id), found, self._service.clock())

    def why_mute(self, guild: discord.Guild) -> str | None:
        if staff := self.watching.staff_channel(guild):
            return obstacle(staff)
        return self.watching.settings(guild).staff_channel and "it is gone, so choose another with /setup"

    async def left(self, server: str) -> None:
        log.warning("The bot has been removed from server %s, whose data goes after the grace period", server)
        self.present.discard(int(server))
        now = self._service.clock()
        # The one writing thread keeps a departure and a return in order.
        await self._service.workers.run("writing", retention.server_left, server, now)
        self.coverage.left(server)
        await self._service.workers.run("chores", _report, server, {kind: [] for kind in DISCORD_KINDS}, now)

    def joined(self) -> list[str]:
        return [str(guild.id) for guild in self._client.guilds]

    async def destination(self, server: str) -> Destination | None:
        guild = self.available(server)
        if not (guild and (channel := self.watching.staff_channel(guild))):
            return None
        audience = await self.access.audience(channel)
        poster = Poster(channel, self.watching.alert_role(guild))
        return Destination(destination_name(guild), audience, poster.send)

    async def public(self, server: str) -> frozenset[int] | None:
        if guild := self.available(server):
            return await self.access.public(guild)
        absent = self._service.clock() - self._absent.get(server, self._started)
        return None if server and absent < _PATIENCE else frozenset()

    def catching_up(self, server: str) -> bool:
        guild = self.available(server)
        return guild is not None and self.coverage.catching_up(guild)
