"""Which channels each server has chosen to have watched."""

import discord

from chatvane.app.service import Service
from chatvane.config import Config, Server
from chatvane.sources.discord import Channel
from chatvane.store import servers
from chatvane.store.database import Database


def _read(db: Database, config: Config) -> dict[str, Server]:
    return {server: servers.settings(db, config, server) for server in servers.known(db, config)}


class Watching:
    """The servers' settings, kept in memory because every message is checked against them."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._settings: dict[str, Server] = {}

    async def load(self) -> None:
        self._settings = await self._service.workers.run("lookups", _read, self._service.config)

    def settings(self, guild: discord.Guild) -> Server:
        return self._settings.get(str(guild.id), self._service.config.defaults)

    def covers(self, channel: object) -> bool:
        """Choosing a channel covers its threads, and choosing a category its channels."""
        if isinstance(channel, discord.Thread):
            channel = channel.parent
        if not isinstance(channel, Channel):
            return False
        chosen = self.settings(channel.guild).channels
        return str(channel.id) in chosen or str(channel.category_id) in chosen

    def channels(self, guild: discord.Guild) -> list[Channel]:
        return [
            channel for channel in guild.channels if isinstance(channel, Channel) and self.covers(channel)
        ]

    def staff_channel(self, guild: discord.Guild) -> discord.TextChannel | None:
        channel = guild.get_channel(int(self.settings(guild).staff_channel or 0))
        return channel if isinstance(channel, discord.TextChannel) else None

    def alert_role(self, guild: discord.Guild) -> discord.Role | None:
        role = guild.get_role(int(self.settings(guild).alert_role or 0))
        return role if role and not role.is_default() else None
