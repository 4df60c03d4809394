"""Keeping every watched channel complete, and noticing where the bot is blind.

A channel's cursor is the time up to which it is complete. It moves only once the channel's history has
been read in this gateway session, so whatever a crash or a lost session missed is read the next time.
"""

import asyncio
import json
import logging
from dataclasses import dataclass

import aiohttp
import discord

from chatvane.app.service import Service
from chatvane.discord_app.access import Access, can_read
from chatvane.discord_app.audience import Gate
from chatvane.discord_app.history import History
from chatvane.discord_app.watching import Watching
from chatvane.records import DAY, MINUTE, Cursor
from chatvane.sources.discord import Channel, is_staff
from chatvane.store import history
from chatvane.store.troubles import Trouble

log = logging.getLogger(__name__)

NETWORK_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)
BACKFILL = 14 * DAY
_CURSOR = "discord "
_DELETED = -1.0
_HIDDEN = "___hidden___"
# Messages arrive slightly out of order, and the local clock may be off.
_OVERLAP = 5 * MINUTE
_REREAD_PAGES = 50
_RETRY = MINUTE
# Alerts and digests wait this long for history, then make do with what there is.
_PATIENCE = 10 * MINUTE
_AUTHORS_CHECKED = 20


def named(channel: discord.abc.GuildChannel, detail: str = "") -> Trouble:
    """Its name is private if any member might be shut out of it."""
    return Trouble(str(channel.id), f"#{channel.name}", detail, private=not Gate(channel).admits_all)


@dataclass
class _Reading:
    began: float
    task: asyncio.Task[None] | None = None
    complete: bool = False
    failed: float | None = None
    refused: bool = False


class Coverage:
    def __init__(self, service: Service, watching: Watching, access: Access, reader: History) -> None:
        self._service, self._watching, self._access, self._history = service, watching, access, reader
        self.heard: dict[int, float] = {}
        """Each server's latest message. A connection may be dead long before that shows, as after sleep."""
        self._readings: dict[int, dict[int, _Reading]] = {}
        self._filling, self._rereading = asyncio.Semaphore(4), asyncio.Semaphore(1)
        self._names: dict[int, Trouble] = {}
        self._asked: set[int] = set()

    def joined(self) -> list[str]:
        """The servers that the bot was in when it last ran."""
        cursors = self._service.writer.cursors
        return [name.removeprefix(_CURSOR) for name in cursors if name.startswith(_CURSOR) and cursors[name]]

    def left(self, server: str) -> None:
        self.interrupted(int(server))
        self._service.writer.put([Cursor(_CURSOR + server, "")])

    def interrupted(self, guild_id: int) -> None:
        """Events may have been missed, so every channel is to be read again from its cursor."""
        for reading in self._readings.pop(guild_id, {}).values():
            if reading.task:
                reading.task.cancel()

    def catching_up(self, guild: discord.Guild) -> bool:
        now, readings = self._service.clock(), self._readings.get(guild.id, {})
        states = (readings.get(channel.id, _Reading(now)) for channel in self.readable(guild))
        return any(not (state.complete or state.failed) and now - state.began < _PATIENCE for state in states)

    def readable(self, guild: discord.Guild) -> list[Channel]:
        return [channel for channel in self._watching.channels(guild) if can_read(channel, guild.me)]

    def _cursors(self, guild: discord.Guild) -> dict[str, float]:
        return dict(json.loads(self._service.writer.cursors.get(f"{_CURSOR}{guild.id}") or "{}"))

    def _save(self, guild: discord.Guild, cursors: dict[str, float]) -> None:
        cursor = Cursor(f"{_CURSOR}{guild.id}", json.dumps(cursors, sort_keys=True))
        if self._service.writer.cursors.get(cursor.name) != cursor.value:
            self._service.writer.put([cursor])

    def advance(self, guild: discord.Guild) -> None:
        """While connected: starts reading what is not complete, and moves the cursors of the rest."""
        now, readable = self._service.clock(), self.readable(guild)
        readings = self._readings.setdefault(guild.id, {})
        for key in readings.keys() - {channel.id for channel in readable}:
            if task := readings.pop(key).task:
                task.cancel()
        # An unwatched channel loses its cursor: choosing it again must not collect the months between.
        cursors = {
            key: time
            for key, time in self._cursors(guild).items()
            if (channel := guild.get_channel(int(key))) is None or self._watching.covers(channel)
            or not can_read(channel, guild.me)
        }  # fmt: skip
        self._names |= {c.id: named(c) for c in self._watching.channels(guild) if c.name != _HIDDEN}
        for channel in readable:
            reading = readings.setdefault(channel.id, _Reading(now))
            if reading.complete:
                cursors[str(channel.id)] = max(reading.began, self.heard.get(guild.id, 0)) // MINUTE * MINUTE
            stalled = reading.failed is not None and abs(now - reading.failed) >= _RETRY
            if reading.task is None or (reading.task.done() and stalled):
                reading.task = self._service.spawn(
                    self._catch_up(channel, reading, cursors.get(str(channel.id)))
                )
        self._save(guild, cursors)

    async def _catch_up(self, channel: Channel, reading: _Reading, cursor: float | None) -> None:
        now = self._service.clock()
        kept = now - self._watching.settings(channel.guild).retention_days * DAY
        recent = max(now - BACKFILL, kept)
        since = max(min(cursor, now) - _OVERLAP, kept) if cursor else recent
        try:
            async with self._filling:
                await self._history.read_channel(channel, since)
                await self._service.writer.flush()
            reading.complete, reading.failed, reading.refused = True, None, False
            async with self._rereading:
                if since > recent:
                    await self._history.read_channel(channel, recent, since, _REREAD_PAGES)
                await self._find_staff(channel, since)
        except Exception as error:
            reading.failed, reading.refused = self._service.clock(), isinstance(error, discord.Forbidden)
            if not isinstance(error, NETWORK_ERRORS):
                raise
            log.warning("Reading the history of channel %s failed: %s", channel.id, type(error).__name__)

    async def _find_staff(self, channel: Channel, since: float) -> None:
        """History carries no roles. Staff who answer people write a lot, so the busiest are looked up."""
        run, key = self._service.workers.run, str(channel.id)
        authors = await run("lookups", history.busiest_authors, key, since, _AUTHORS_CHECKED)
        members = [await self._access.member(channel.guild, int(author)) for author in authors]
        if staff := [str(member.id) for member in members if member and is_staff(member)]:
            await run("writing", history.mark_staff, key, since, staff)

    def unread(self, guild: discord.Guild) -> bool:
        """Whether reading history is failing for a reason other than permissions."""
        return any(r.failed and not r.refused for r in self._readings.get(guild.id, {}).values())

    async def lost(self, guild: discord.Guild) -> list[Trouble]:
        """The watched channels that the bot can't read. One that was deleted is not lost."""
        chosen = {int(key) for key in self._watching.settings(guild).channels}
        known = {int(key) for key, time in self._cursors(guild).items() if time != _DELETED}
        for key in known - self._asked:
            if guild.get_channel(key) is None:
                if await self._history.remove_if_deleted(str(key)):
                    self.deleted(guild, key)
                self._asked.add(key)
        cursors, readings = self._cursors(guild), self._readings.get(guild.id, {})
        lost = [key for key in chosen if not guild.get_channel(key) and cursors.get(str(key)) != _DELETED]
        # A watched category may hold private channels, such as tickets, that were never meant for the bot.
        categories = {channel.category_id for channel in self.readable(guild)}
        lost += [
            channel.id
            for channel in self._watching.channels(guild)
            if (channel.id in readings and readings[channel.id].refused)
            or (
                not can_read(channel, guild.me)
                and (channel.id in chosen | known or channel.category_id not in categories)
            )
        ]
        # Discord hides the name of a channel that the bot can't see, so the last one seen is used.
        return [self._names.get(key, Trouble(str(key), f"the channel with id {key}")) for key in lost]

    def deleted(self, guild: discord.Guild, channel_id: int) -> None:
        """Only a chosen channel is remembered: some servers open and delete hundreds a day."""
        key, cursors = str(channel_id), self._cursors(guild)
        cursors.pop(key, None)
        self._names.pop(channel_id, None)
        if key in self._watching.settings(guild).channels:
            cursors[key] = _DELETED
        self._save(guild, cursors)
