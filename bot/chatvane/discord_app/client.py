"""The gateway client. Its handlers only translate events and pass them on."""

import logging
from typing import Any

import discord
from discord import app_commands

from chatvane.app.service import Service
from chatvane.discord_app import slash
from chatvane.discord_app.coverage import BACKFILL, NETWORK_ERRORS
from chatvane.discord_app.replies import Replies
from chatvane.discord_app.servers import Servers
from chatvane.discord_app.setup import Setup
from chatvane.errors import ChatvaneError
from chatvane.pipeline import retention
from chatvane.records import DAY, DISCORD, Deletion, Reaction
from chatvane.sources import discord as source

log = logging.getLogger(__name__)

# The gateway's close code once a token has been reset.
_BAD_TOKEN = 4004
_NEW_TOKEN = (
    "Discord refused the token. In the developer portal, under Bot, choose Reset Token "
    "and put the new one in DISCORD_TOKEN."
)

INTENTS = discord.Intents(guilds=True, guild_messages=True, guild_reactions=True, message_content=True)


class Bot(discord.AutoShardedClient):
    def __init__(self, service: Service, **options: Any) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # It never joins a call.
        super().__init__(
            intents=INTENTS, allowed_mentions=discord.AllowedMentions.none(), max_messages=None, **options
        )
        self.service = service
        self.servers = service.chat = Servers(self, service)
        self._replies = Replies(service, self.servers)
        self._setup = Setup(service, self.servers, self._replies)
        self.tree = app_commands.CommandTree(self)
        for command in (*slash.commands(self._replies), slash.restrict(self._setup.command())):
            self.tree.add_command(command)

    async def serve(self, token: str) -> None:
        """Runs until it is cancelled."""
        try:
            await self.start(token)
        except discord.LoginFailure as error:
            raise ChatvaneError(_NEW_TOKEN) from error
        except discord.PrivilegedIntentsRequired as error:
            raise ChatvaneError(
                "The Message Content intent is off. Turn it on in the developer portal, under Bot, "
                "Privileged Gateway Intents, and start again."
            ) from error
        except (*NETWORK_ERRORS, discord.ConnectionClosed, discord.GatewayNotFound) as error:
            refused = isinstance(error, discord.ConnectionClosed) and error.code == _BAD_TOKEN
            raise ChatvaneError(_NEW_TOKEN if refused else f"Can't connect to Discord: {error}") from error

    async def setup_hook(self) -> None:
        await self.servers.watching.load()
        self.servers.access.commands = {command.name: command for command in await self.tree.sync()}

    # Sessions and servers

    async def on_shard_connect(self, shard_id: int) -> None:
        """A new session, unlike a resumed one, replays nothing."""
        for guild in self.guilds:
            if guild.shard_id == shard_id:
                self.servers.interrupted(guild)
        self.servers.shards_down.discard(shard_id)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self.servers.shards_down.discard(shard_id)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self.servers.shards_down.add(shard_id)

    async def on_ready(self) -> None:
        """Discord lists a server that is having an outage, so one that is not listed has removed the bot."""
        log.info("Connected as %s. Servers: %d. Shards: %d", self.user, len(self.guilds), len(self.shards))
        for server in self.servers.coverage.joined():
            guild = self.get_guild(int(server))
            if guild is None or not (guild.unavailable or guild.id in self.servers.present):
                await self.servers.left(server)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self.servers.present.add(guild.id)
        self.servers.advance(guild)
        if not self.servers.watching.channels(guild):
            log.info("No channel is watched in server %s yet. Run /setup there", guild.id)
        await self.service.workers.run("writing", retention.server_returned, str(guild.id))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self.servers.present.add(guild.id)
        await self.servers.watching.load()
        await self.on_guild_available(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self.servers.interrupted(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.servers.left(str(guild.id))

    # Channels and threads. Any change to permissions may blind the bot for less than a tick.

    async def on_guild_role_update(self, _: discord.Role, role: discord.Role) -> None:
        self.servers.advance(role.guild)

    async def on_member_update(self, _: discord.Member, member: discord.Member) -> None:
        self.servers.advance(member.guild)

    async def on_guild_channel_create(self, channel: discord.abc.GuildChannel) -> None:
        self.servers.advance(channel.guild)

    async def on_guild_channel_update(self, _: object, channel: discord.abc.GuildChannel) -> None:
        self.servers.advance(channel.guild)
        if isinstance(channel, source.Channel):
            self._describe(channel)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self.servers.history.changed(Deletion(DISCORD, str(channel.id)))
        self.servers.coverage.deleted(channel.guild, channel.id)

    async def on_thread_update(self, _: discord.Thread, thread: discord.Thread) -> None:
        self._describe(thread)

    async def on_thread_join(self, thread: discord.Thread) -> None:
        """Also comes when an archived thread changes. Only a private one has history that is new to us."""
        if self._describe(thread) and thread.is_private():
            kept = self.servers.watching.settings(thread.guild).retention_days * DAY
            self.service.spawn(self.servers.history.read(thread, self.service.clock() - min(BACKFILL, kept)))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.servers.history.changed(Deletion(DISCORD, str(event.thread_id)))

    def _describe(self, channel: source.Channel | discord.Thread) -> bool:
        """Stores its name and state if it is watched. Discord renames a channel that the bot can't see."""
        watched = (
            self.servers.watching.covers(channel) and channel.permissions_for(channel.guild.me).view_channel
        )
        if watched:
            self.service.writer.put([source.place(channel)])
        return watched

    # Messages. Edits, deletions and reactions apply to whatever is stored, watched now or not.

    async def on_message(self, message: discord.Message) -> None:
        if message.guild:
            self.servers.coverage.heard[message.guild.id] = message.created_at.timestamp()
        channel: object = message.channel
        if isinstance(channel, discord.PartialMessageable) and message.guild:
            channel = await self._unannounced(message.guild, channel.id)
        if not (
            isinstance(channel, source.Channel | discord.Thread) and self.servers.watching.covers(channel)
        ):
            return
        if self.service.writer.full:
            self.servers.coverage.interrupted(channel.guild.id)
        elif self.servers.history.keeps(message):
            self.service.writer.put([source.record(message, source.place(channel))])

    async def _unannounced(self, guild: discord.Guild, thread_id: int) -> object:
        """A thread that is not in the cache. If Discord won't say which, history brings its message."""
        try:
            return await self.fetch_channel(thread_id)
        except (discord.NotFound, discord.Forbidden):
            return None
        except NETWORK_ERRORS:
            self.servers.coverage.interrupted(guild.id)
            return None

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if source.is_chat(event.message) and not source.is_blank(event.message):
            self.servers.history.changed(source.edit(event.message))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.servers.history.changed(Deletion(DISCORD, str(event.channel_id), str(event.message_id)))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            self.servers.history.changed(Deletion(DISCORD, str(event.channel_id), str(message_id)))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        self._react(event.channel_id, event.message_id, 1)

    async def on_raw_reaction_remove(self, event: discord.RawReactionActionEvent) -> None:
        self._react(event.channel_id, event.message_id, -1)

    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        self._react(event.channel_id, event.message_id, None)

    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        """The event doesn't say how many there were, so the message is read again."""
        channel = self.get_channel(event.channel_id)
        if isinstance(channel, discord.abc.Messageable) and self.servers.watching.covers(channel):
            message = await channel.fetch_message(event.message_id)
            self._react(event.channel_id, event.message_id, None)
            self._react(event.channel_id, event.message_id, sum(r.count for r in message.reactions))

    def _react(self, channel_id: int, message_id: int, change: int | None) -> None:
        if not self.service.writer.full:
            self.service.writer.put([Reaction(DISCORD, str(channel_id), str(message_id), change)])

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component:
            custom_id = str(dict(interaction.data or {}).get("custom_id"))
            respond = self._setup.chosen if custom_id.startswith(Setup.PREFIX) else self._replies.pressed
            await respond(interaction, custom_id)
