"""Slash commands made from the command registry, and the two message menus."""

from inspect import Parameter, Signature
from typing import Any

import discord
from discord import app_commands

from chatvane.app.answers import Request
from chatvane.commands.registry import COMMANDS, Command, Option
from chatvane.discord_app.replies import Replies

_TYPES = {"text": str, "integer": int, "number": float, "flag": bool}
_MODAL_SECONDS = 600

AnyCommand = app_commands.Command[Any, ..., Any] | app_commands.ContextMenu


def commands(replies: Replies) -> list[AnyCommand]:
    async def explain(interaction: discord.Interaction, message: discord.Message) -> None:
        await replies.explain(interaction, message)

    async def correct(interaction: discord.Interaction, message: discord.Message) -> None:
        await interaction.response.send_modal(_Correction(replies, message.id))

    slashes = [_slash(command, replies) for command in COMMANDS.values() if command.where != "cli"]
    menus = [
        restrict(app_commands.ContextMenu(name="Explain score", callback=explain)),
        restrict(app_commands.ContextMenu(name="Correct score", callback=correct)),
    ]
    return [*slashes, *menus]


def restrict(command: AnyCommand, *, staff: bool = True) -> AnyCommand:
    """Only in servers that have the bot, and by default for members with Manage Server."""
    command.guild_only = True
    command.allowed_contexts = app_commands.AppCommandContext(guild=True)
    command.allowed_installs = app_commands.AppInstallationType(guild=True)
    command.default_permissions = discord.Permissions(manage_guild=True) if staff else None
    return command


def _window(command: Command) -> list[Option]:
    if not command.window:
        return []
    return [
        Option("since", f"From when: 90m, 24h, 7d, a date, or all. Usually {command.window}"),
        Option("until", "Until when: a date, or a time ago such as 24h. Usually now"),
        Option("channel", "Only this channel or thread"),
    ]


def _slash(command: Command, replies: Replies) -> AnyCommand:
    async def callback(interaction: discord.Interaction, **values: object) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        await replies.command(interaction, Request.of(command.name, given))

    async def channel_names(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return await replies.channel_names(interaction, typed)

    options = [*(option for option in command.options if option.where != "cli"), *_window(command)]
    # discord.py reads a command's options from its callback's signature.
    parameters = [Parameter("interaction", Parameter.POSITIONAL_OR_KEYWORD), *map(_parameter, options)]
    callback.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    app_commands.describe(**{option.name: option.help for option in options})(callback)
    choices = {
        o.name: [app_commands.Choice(name=c, value=c) for c in o.choices] for o in options if o.choices
    }
    app_commands.choices(**choices)(callback)
    if command.window:
        app_commands.autocomplete(channel=channel_names)(callback)
    slash: AnyCommand = app_commands.Command(name=command.name, description=command.help, callback=callback)
    return restrict(slash, staff=command.staff)


def _parameter(option: Option) -> Parameter:
    default = Parameter.empty if option.required else None
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=_TYPES[option.type])


class _Correction(discord.ui.Modal):
    def __init__(self, replies: Replies, message_id: int) -> None:
        super().__init__(title="Correct this message's score", timeout=_MODAL_SECONDS)
        self._replies, self._message_id = replies, message_id
        self._menus: dict[str, discord.ui.Select[_Correction]] = {}
        for option in COMMANDS["correct"].options:
            if option.choices:
                choices = [discord.SelectOption(label=choice) for choice in option.choices]
                menu = self._menus[option.name] = discord.ui.Select(
                    custom_id=option.name,
                    options=choices,
                    placeholder="Leave as it is",
                    min_values=0,
                    required=False,
                )
                self.add_item(discord.ui.Label(text=option.help, component=menu))

    async def on_submit(self, interaction: discord.Interaction) -> None:
        chosen = {name: menu.values[0] for name, menu in self._menus.items() if menu.values}
        await self._replies.command(
            interaction, Request("correct", {"message": str(self._message_id), **chosen})
        )
