"""Reading a channel's history: what is new, and what was edited or deleted while the bot was away."""

import math
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import discord

from chatvane.app.service import Service
from chatvane.records import DISCORD, Deletion, Edit, Event
from chatvane.sources import discord as source
from chatvane.sources.discord import Channel
from chatvane.store import history

_PAGE = 100
_UNKNOWN_CHANNEL = 10003
# Far more than can happen while one request is under way.
_MOST_OVERTAKEN = 5000

Readable = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


class History:
    def __init__(self, client: discord.Client, service: Service) -> None:
        self._client, self._service = client, service
        self._overtaken: dict[str, Edit | Deletion] = {}
        self._blank_run: dict[int, int] = {}

    def changed(self, event: Edit | Deletion) -> None:
        """Stores a live edit or deletion, and remembers it: a page that is on its way may be older."""
        self._service.writer.put([event])
        key = event.id or f"place {event.place_key}"
        self._overtaken.pop(key, None)
        self._overtaken[key] = event
        if len(self._overtaken) > _MOST_OVERTAKEN:
            del self._overtaken[next(iter(self._overtaken))]

    def keeps(self, message: discord.Message) -> bool:
        """Whether it is chat worth storing. Counts people's messages that arrive blank in a row."""
        if not source.is_chat(message) or message.author == self._client.user or not message.guild:
            return False
        blank = source.is_blank(message)
        # A message that mentions the bot has its content even without the intent.
        if not source.by_bot(message) and (
            blank or (message.content and self._client.user not in message.mentions)
        ):
            self._blank_run[message.guild.id] = (self.blank_run(message.guild) + 1) * blank
        return not blank

    def blank_run(self, guild: discord.Guild) -> int:
        return self._blank_run.get(guild.id, 0)

    async def read_channel(
        self, channel: Channel, since: float, until: float = math.inf, pages: float = math.inf
    ) -> None:
        """Reads the channel and its threads, at most so many pages of each."""
        await self._service.writer.emit([source.place(channel)])
        if not isinstance(channel, discord.ForumChannel):
            await self.read(channel, since, until, pages)
        unlisted = await self._service.workers.run("lookups", history.thread_keys, str(channel.id), since)
        async for thread in self._threads(channel, since):
            unlisted.discard(str(thread.id))
            if discord.utils.snowflake_time(thread.last_message_id or thread.id).timestamp() >= since:
                # A thread can vanish, or drop the bot, between the listing and the reading.
                with suppress(discord.NotFound, discord.Forbidden):
                    await self.read(thread, since, until, pages)
        for key in unlisted:
            await self.remove_if_deleted(key)

    async def remove_if_deleted(self, key: str) -> bool:
        """A channel or thread that is absent may only be hidden, so Discord is asked."""
        try:
            await self._client.fetch_channel(int(key))
        except (discord.NotFound, discord.Forbidden) as error:
            if error.code == _UNKNOWN_CHANNEL:
                self.changed(Deletion(DISCORD, key))
                return True
        return False

    async def _threads(self, channel: Channel, since: float) -> AsyncIterator[discord.Thread]:
        if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
            return
        for thread in channel.threads:
            yield thread
        async for thread in channel.archived_threads(limit=None):
            if thread.archive_timestamp.timestamp() < since:
                break
            yield thread
        if channel.type is discord.ChannelType.text:
            async for thread in channel.archived_threads(private=True, joined=True, limit=_PAGE):
                yield thread

    async def read(
        self, channel: Readable, since: float, until: float = math.inf, pages: float = math.inf
    ) -> None:
        """Newest first, so that what is stored is always one unbroken stretch up to now."""
        stored_before = await self._service.workers.run("lookups", history.last_row)
        before: discord.abc.Snowflake | datetime | None = None
        if until < math.inf:
            before = datetime.fromtimestamp(until, UTC)
        for number in count(1):
            page = [message async for message in channel.history(limit=_PAGE, before=before)]
            oldest = max(page[-1].created_at.timestamp(), since) if len(page) == _PAGE else since
            stored = await self._service.workers.run(
                "lookups", history.message_ids, str(channel.id), oldest, until, stored_before
            )
            gone = stored - {str(message.id) for message in page}
            # Without Read Message History a page is silently empty, but asking for one message is refused.
            if gone and not page and await _exists(channel, min(gone)):
                return
            wanted = [message for message in page if message.created_at.timestamp() >= since]
            await self._service.writer.emit(self._events(channel, wanted, gone))
            if oldest == since or number >= pages:
                return
            before, until = page[-1], oldest

    def _events(self, channel: Readable, page: list[discord.Message], gone: Iterable[str]) -> list[Event]:
        place = source.place(channel)
        if any(f"place {where.key}" in self._overtaken for where in (place, place.parent) if where):
            return []
        events: list[Event] = [source.record(message, place) for message in page[::-1] if self.keeps(message)]
        events += [Deletion(DISCORD, place.key, id) for id in gone]
        for message in page:
            later = self._overtaken.get(str(message.id))
            edited = message.edited_at.timestamp() if message.edited_at else 0
            if isinstance(later, Deletion) or (later and (later.edited or 0) > edited):
                events.append(later)
        return events


async def _exists(channel: Readable, message_id: str) -> bool:
    try:
        await channel.fetch_message(int(message_id))
    except discord.NotFound:
        return False
    return True
