"""Rendered documents as discord.py sends them, with buttons that outlive a restart."""

import io
import json
import logging
from typing import Any, NamedTuple

import discord

from chatvane.app.answers import Request
from chatvane.commands.registry import COMMANDS
from chatvane.document import Button
from chatvane.render.embeds import ChatMessage

log = logging.getLogger(__name__)

# A button's id holds its whole request, so nothing about it is kept in memory or in the database.
_PREFIX = "run "
_LONGEST_ID = 100
_LONGEST_LABEL = 80


class Parts(NamedTuple):
    embeds: list[discord.Embed]
    files: list[discord.File]
    view: discord.ui.View


def parts(message: ChatMessage) -> Parts:
    """New ones for each request, because sending a file uses it up."""
    by_id = {_custom_id(button): button for button in message.buttons}
    buttons: list[discord.ui.Item[Any]] = []
    for custom_id, button in by_id.items():
        if len(custom_id) > _LONGEST_ID:
            log.warning("Left out a %s button whose arguments are too long", button.command)
        else:
            buttons.append(discord.ui.Button(label=button.label[:_LONGEST_LABEL], custom_id=custom_id))
    return Parts(
        [discord.Embed.from_dict(embed) for embed in message.embeds],
        [discord.File(io.BytesIO(content), name) for name, content in message.files.items()],
        stateless(buttons),
    )


def stateless(items: list[discord.ui.Item[Any]]) -> discord.ui.View:
    """A view that discord.py won't keep. The client's `on_interaction` answers for its items."""
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def _custom_id(button: Button) -> str:
    return (
        f"{_PREFIX}{button.command} {json.dumps(button.arguments, separators=(',', ':'), ensure_ascii=False)}"
    )


def pressed(custom_id: str) -> Request | None:
    """The request behind a button, unless it is one that chat may not make."""
    name, _, arguments = custom_id.removeprefix(_PREFIX).partition(" ")
    command = COMMANDS.get(name)
    if not custom_id.startswith(_PREFIX) or command is None or command.where == "cli":
        return None
    request = Request.of(name, json.loads(arguments))
    operators = {option.name for option in command.options if option.where == "cli"}
    return None if operators & request.options.keys() else request
