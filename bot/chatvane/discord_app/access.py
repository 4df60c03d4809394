"""Who may see what, and who is staff. Whatever is unknown is denied."""

import asyncio
from collections.abc import Collection, Iterable

import discord
from discord import app_commands

from chatvane.app.answers import Reader
from chatvane.app.service import Service
from chatvane.discord_app.audience import Gate, Vocal, shut_out
from chatvane.records import DISCORD, MINUTE, StoredPlace
from chatvane.store import places
from chatvane.store.database import Database

# Each private thread takes a request to learn whether the caller is in it, so only the newest are tried.
_MOST_PRIVATE_THREADS = 25
# Discord tells a bot without the members intent nothing when someone's roles change.
_ROLES_LAST = MINUTE


def can_read(channel: discord.abc.GuildChannel, member: discord.Member) -> bool:
    permissions = channel.permissions_for(member)
    joins = permissions.connect or not isinstance(channel, Vocal)
    return permissions.view_channel and permissions.read_message_history and joins


def is_public(channel: discord.abc.GuildChannel) -> bool:
    return Gate(channel).admits([])


class _Stored:
    """A server's stored places, sorted by what decides who sees them."""

    def __init__(self, db: Database, server: str) -> None:
        every = places.of_server(db, server)
        self._open = places.open_threads(db, server)
        self.attached = frozenset(place.pk for place in every if place.source != DISCORD)
        self._discord = [place for place in every if place.source == DISCORD]
        self._keys = {place.pk: int(place.key) for place in self._discord if place.key.isdecimal()}

    def channels(self, guild: discord.Guild) -> dict[int, discord.abc.GuildChannel]:
        found = {pk: guild.get_channel(key) for pk, key in self._keys.items()}
        return {pk: channel for pk, channel in found.items() if channel}

    def within(self, channels: Collection[int]) -> frozenset[int]:
        """The channels with their open threads."""
        threads = (p.pk for p in self._discord if p.channel_pk in channels and p.pk in self._open)
        return frozenset([*channels, *threads])

    def closed_threads(self, channels: Collection[int]) -> list[StoredPlace]:
        """Newest first."""
        threads = [p for p in self._discord if p.pk != p.channel_pk and p.pk in self._keys]
        closed = [p for p in threads if p.channel_pk in channels and p.pk not in self._open]
        return sorted(closed, key=lambda place: -int(place.key))


class Access:
    def __init__(self, client: discord.Client, service: Service) -> None:
        self.commands: dict[str, app_commands.AppCommand] = {}
        self._client, self._service = client, service
        self._members: dict[tuple[int, int], tuple[float, discord.Member | None]] = {}

    async def _stored(self, guild: discord.Guild) -> _Stored:
        return await self._service.workers.run("lookups", _Stored, str(guild.id))

    async def caller(self, member: discord.Member, *, private_threads: bool = True) -> Reader:
        stored = await self._stored(member.guild)
        channels = {pk: c for pk, c in stored.channels(member.guild).items() if can_read(c, member)}
        visible = set(stored.attached | stored.within(channels))
        closed = stored.closed_threads(channels)
        managed = {pk for pk, channel in channels.items() if channel.permissions_for(member).manage_threads}
        visible.update(thread.pk for thread in closed if thread.channel_pk in managed)
        if private_threads:
            unsure = [thread for thread in closed if thread.pk not in visible][:_MOST_PRIVATE_THREADS]
            joined = await asyncio.gather(*(self._in_thread(thread, member) for thread in unsure))
            visible.update(thread.pk for thread, inside in zip(unsure, joined, strict=True) if inside)
        return Reader(str(member.guild.id), frozenset(visible), str(member.id))

    async def _in_thread(self, thread: StoredPlace, member: discord.Member) -> bool:
        try:
            await self._client.http.get_thread_member(thread.key, member.id)
        except discord.HTTPException:
            return False
        return True

    async def public(self, guild: discord.Guild) -> frozenset[int]:
        stored = await self._stored(guild)
        return stored.within({pk for pk, channel in stored.channels(guild).items() if is_public(channel)})

    async def audience(self, destination: discord.TextChannel) -> Reader:
        """What all who can see the channel may read. Private threads are never part of it.

        Raises if Discord fails to answer. Leaving a channel out for that would pass for calm.
        """
        stored = await self._stored(destination.guild)
        channels = stored.channels(destination.guild)
        withheld = await self.withheld(destination, channels.values())
        shared = {pk for pk, channel in channels.items() if channel not in withheld}
        return Reader(str(destination.guild.id), stored.attached | stored.within(shared))

    async def withheld(
        self, destination: discord.TextChannel, channels: Iterable[discord.abc.GuildChannel]
    ) -> dict[discord.abc.GuildChannel, str]:
        """The channels that someone who can see the destination can't read, and who that is."""
        reasons = {channel: await self._who_cannot(destination, channel) for channel in channels}
        return {c: f"{who} can see the staff channel but not read it" for c, who in reasons.items() if who}

    async def _who_cannot(self, destination: discord.TextChannel, channel: discord.abc.GuildChannel) -> str:
        guild = destination.guild
        there, source = Gate(destination, history=False), Gate(channel)
        if source.admits_all:
            return ""
        await asyncio.sleep(0)  # Hundreds of channels and roles must not hold up the gateway.
        # A bot's own role is held by that bot alone, so it is checked as a member.
        bots = {role.tags.bot_id: role for role in guild.roles if role.tags and role.tags.bot_id}
        roles = [role for role in guild.roles if not role.is_bot_managed()]
        if (held := shut_out(roles, there, source)) is not None:
            names = " and ".join(role.name for role in held)
            return f"someone with the role{'s' * (len(held) > 1)} {names}" if held else "every member"
        for member_id in (there.members | source.members | bots.keys()) - {guild.me.id, guild.owner_id}:
            own = [bots[member_id]] if member_id in bots else []
            if shut_out(roles, there, source, member_id, own) is None:
                continue
            member = await self.member(guild, member_id)
            if member and there.admits(member.roles, member_id) > source.admits(member.roles, member_id):
                return "a member or bot with permissions of their own"
        return ""

    async def member(self, guild: discord.Guild, member_id: int) -> discord.Member | None:
        """None if they have left."""
        now, key = self._service.clock(), (guild.id, member_id)
        self._members = {k: known for k, known in self._members.items() if 0 <= now - known[0] < _ROLES_LAST}
        if key in self._members:
            return self._members[key][1]
        try:
            member = await guild.fetch_member(member_id)
        except discord.NotFound:
            member = None
        self._members[key] = now, member
        return member

    async def is_staff(self, member: discord.Member, command: str) -> bool:
        """Discord applies a server's command permissions to commands, but not to buttons. This does."""
        if member.guild_permissions.administrator:
            return True
        chosen = await self._verdict(member, self.commands.get(command))
        return member.guild_permissions.manage_guild if chosen is None else chosen

    async def _verdict(self, member: discord.Member, command: app_commands.AppCommand | None) -> bool | None:
        if command is None:
            return None
        try:
            rules = (await command.fetch_permissions(member.guild)).permissions
        except discord.NotFound:
            return None
        allowed = {rule.id: rule.permission for rule in rules}
        by_role = [allowed[role.id] for role in member.roles if role.id in allowed and not role.is_default()]
        return allowed.get(member.id, any(by_role) if by_role else allowed.get(member.guild.id))
