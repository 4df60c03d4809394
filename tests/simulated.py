"""The bot inside simcord, which enforces Discord's permissions, limits and deadlines."""

import asyncio
import json
from contextlib import asynccontextmanager

import discord
import simcord

from chatvane.app.service import Service
from chatvane.discord_app.client import Bot

HIDE = discord.PermissionOverwrite(view_channel=False)
SHOW = discord.PermissionOverwrite(view_channel=True)


class Simulation:
    """A server with #general, a #staff that only Mod can see, one moderator and one ordinary member."""

    def __init__(self, env, service):
        self.env, self.service = env, service
        self.guild = guild = env.create_guild()
        self.mods = guild.create_role(
            "Mod", permissions=discord.Permissions(manage_guild=True), mentionable=True
        )
        self.mod, self.member = self.join("mod", self.mods), self.join("member")
        self.general = guild.create_text_channel("general")
        self.staff = self.channel("staff", {guild.default_role: HIDE, self.mods: SHOW})

    def join(self, name, *roles):
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    def channel(self, name, overwrites):
        """One that the bot can read, whoever else can."""
        bot = discord.PermissionOverwrite(view_channel=True, read_message_history=True)
        return self.guild.create_text_channel(name, overwrites={self.env.bot.user: bot} | overwrites)

    def thread(self, parent, name, members=None):
        """Private if it has members."""
        backend = self.env.backend
        thread = backend.create_thread(
            parent.id, name, backend.bot_user.id, type=11 if members is None else 12
        )
        for member in members or ():
            backend.add_thread_member(thread.id, member.id)
        return simcord.ChannelHandle(self.env, self.guild, thread)

    async def watch(self, *channels, **options):
        for channel in channels:
            await self.mod.slash(self.staff, "setup", watch=channel, **options)

    async def score(self):
        await self.env.settle()
        await asyncio.gather(*self.service.tasks)
        await self.service.writer.flush()
        await self.service.score()

    async def tick(self):
        await self.score()
        with self.env.time_context():
            await self.service.tick()
        await self.env.settle()


@asynccontextmanager
async def simulate(config):
    env = None
    service = Service(config, lambda: env.now().timestamp() + 1 if env else 0)
    await service.writer.open()
    env = simcord.Env(Bot(service, shard_count=1), settle_timeout=60)
    await env.start()
    try:
        simulation = Simulation(env, service)
        await env.settle()
        yield simulation
        env.raise_errors()
    finally:
        await env.shutdown()
        await service.close()


def answer(result):
    return result.followups[-1] if result.followups else result.response


def words(message):
    """Everything that a message shows, without Markdown's escapes."""
    message = answer(message) if isinstance(message, simcord.InteractionResult) else message
    shown = [message.content, [embed.to_dict() for embed in message.embeds], str(message.components)]
    return json.dumps(shown, ensure_ascii=False).replace("\\", "")
