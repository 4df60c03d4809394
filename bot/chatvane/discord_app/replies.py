"""Answering commands and buttons, privately and within what the caller may read."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord
from discord import app_commands

from chatvane.app.answers import Reader, Request, answer
from chatvane.app.service import Service
from chatvane.app.steps import alert_parcel
from chatvane.app.workers import Lane
from chatvane.commands.registry import COMMANDS
from chatvane.config import Config
from chatvane.discord_app import messages, posting
from chatvane.discord_app.servers import Servers, destination_name
from chatvane.document import Document, Text
from chatvane.errors import ChatvaneError, describe
from chatvane.records import MINUTE, StoredPlace
from chatvane.render import embeds
from chatvane.render.embeds import ChatMessage
from chatvane.sources import discord as source
from chatvane.store import outbox, places, verdicts
from chatvane.store.database import Database, Unavailable

log = logging.getLogger(__name__)

# Commands a minute. Staff click through several answers in a row; a member needs one or two.
_MOST_A_MINUTE = {True: 20, False: 6}
_MOST_CHOICES = 25
_LONGEST_CHOICE = 100


def _render(db: Database, config: Config, reader: Reader, request: Request, now: float) -> ChatMessage:
    return embeds.render(answer(db, config, reader, request, now).document)


def caller(interaction: discord.Interaction) -> discord.Member:
    if not isinstance(interaction.user, discord.Member) or interaction.user.guild.unavailable:
        raise ChatvaneError("Chatvane answers only in a server that it is in. Try again in a minute.")
    return interaction.user


class Replies:
    def __init__(self, service: Service, servers: Servers) -> None:
        self._service, self._servers = service, servers
        self._waiting: set[int] = set()
        self._asked: list[tuple[float, int]] = []

    @asynccontextmanager
    async def answering(
        self, interaction: discord.Interaction, *, thinking: bool = True
    ) -> AsyncIterator[None]:
        """Acknowledges at once, and turns any failure into a reply."""
        await interaction.response.defer(ephemeral=True, thinking=thinking)
        try:
            yield
        except Exception as error:
            if interaction.client.is_closed():
                return  # The bot is stopping, and can no longer reply.
            text = str(error)
            if isinstance(error, Unavailable):
                text = "The database is busy or its disk is full. Try again in a minute."
            elif not isinstance(error, ChatvaneError):
                log.exception("A command failed: %s", describe(error))
                text = "Something went wrong. Whoever runs the bot will find it in the log."
            await self.send(
                interaction, embeds.render(Document("That didn't work", [Text(text)], tone="warning"))
            )

    async def send(self, interaction: discord.Interaction, message: ChatMessage) -> None:
        new = messages.parts(message)
        await interaction.followup.send(embeds=new.embeds, files=new.files, view=new.view, ephemeral=True)

    async def command(self, interaction: discord.Interaction, request: Request) -> None:
        """Discord has already checked that the caller may use it."""
        async with self.answering(interaction):
            await self._answer(interaction, request)

    async def explain(self, interaction: discord.Interaction, message: discord.Message) -> None:
        """The message's stored score or, if it has none, the one that its text would get."""
        async with self.answering(interaction):
            member, key = caller(interaction), str(message.id)
            reader = await self._servers.access.caller(member)
            stored = await self._service.workers.run("lookups", verdicts.with_id, reader.scope, key)
            request = Request("explain", {"message": key} if stored else {"text": source.text(message)})
            await self._answer(interaction, request)

    async def _run(self, member: discord.Member, request: Request) -> ChatMessage:
        staff = COMMANDS[request.command].staff
        self._take_turn(member.id, staff)
        try:
            reader = await self._servers.access.caller(member)
            service = self._service
            lane: Lane = "staff" if staff else "members"
            return await service.workers.run(lane, _render, service.config, reader, request, service.clock())
        finally:
            self._waiting.discard(member.id)

    def _take_turn(self, member: int, staff: bool) -> None:
        """One command at a time and a few a minute, so that nobody can keep the workers to themselves."""
        now = self._service.clock()
        self._asked = [(time, asker) for time, asker in self._asked if 0 <= now - time < MINUTE]
        if member in self._waiting:
            raise ChatvaneError("Your last command is still running. Ask again when it has answered.")
        if sum(asker == member for _, asker in self._asked) >= _MOST_A_MINUTE[staff]:
            raise ChatvaneError("That is a lot of commands at once. Try again in a minute.")
        self._asked.append((now, member))
        self._waiting.add(member)

    async def require_staff(self, member: discord.Member, command: str) -> None:
        if not await self._servers.access.is_staff(member, command):
            raise ChatvaneError(
                f"That is for staff: members with Manage Server, or those allowed to use /{command} "
                "under Server Settings, Integrations, Chatvane."
            )

    async def pressed(self, interaction: discord.Interaction, custom_id: str) -> None:
        async with self.answering(interaction, thinking=False):
            member, request = caller(interaction), messages.pressed(custom_id)
            if request is None:
                raise ChatvaneError("This button no longer works. Run the command again.")
            if COMMANDS[request.command].staff:
                await self.require_staff(member, request.command)
            await self._answer(interaction, request)

    async def _answer(self, interaction: discord.Interaction, request: Request) -> None:
        member = caller(interaction)
        reply = await self._run(member, request)
        edited = await self._update_alert(member.guild, request)
        if not (interaction.message and posting.handle(interaction.message) == edited):
            await self.send(interaction, reply)

    async def _update_alert(self, guild: discord.Guild, request: Request) -> str | None:
        """Edits the post of an alert that staff acted on, and returns its handle.

        They may see more than the channel's other readers, so it is written afresh for those.
        """
        if request.command != "alert" or "action" not in request.options:
            return None
        run, server = self._service.workers.run, str(guild.id)
        parcel = alert_parcel(destination_name(guild), server, request.options.get("number"), "update")
        handle = await run("lookups", outbox.handle, parcel.destination, parcel.subject)
        if handle:
            await run("lookups", outbox.queue, parcel, self._service.clock())
            if destination := await self._servers.destination(server):
                await self._service.deliver(destination)
        return handle

    async def channel_names(
        self, interaction: discord.Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        """Autocomplete, which has no time to ask Discord about private threads."""
        reader = await self._servers.access.caller(caller(interaction), private_threads=False)
        visible = await self._service.workers.run("lookups", places.visible, reader.scope)
        wanted = typed.strip().removeprefix("#").casefold()
        matches = [place for place in visible.values() if wanted in place.label.casefold()]
        matches.sort(key=lambda place: (place.thread is not None, place.label))
        choices = {place.label[:_LONGEST_CHOICE]: _choice(place) for place in matches}
        return [app_commands.Choice(name=name, value=value) for name, value in choices.items()][
            :_MOST_CHOICES
        ]


def _choice(place: StoredPlace) -> str:
    return (
        place.key if len(place.key) <= _LONGEST_CHOICE else (place.thread or place.channel)[:_LONGEST_CHOICE]
    )
