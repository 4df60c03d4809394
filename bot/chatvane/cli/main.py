"""The `chatvane` command. It loads a subcommand's libraries only when that one runs."""

import os
import sys
from importlib import import_module

import click

from chatvane.cli import registered
from chatvane.cli.session import shared_options
from chatvane.commands.registry import COMMANDS
from chatvane.errors import ChatvaneError

# Commands that exist only here: the module under chatvane.cli that holds `command`, and its help.
_OWN = {
    "init": ("init", "Write a config and a database key, and print the invite link"),
    "run": ("run", "Run the bot"),
    "demo": ("demo", "Replay a fictional community and show the alert and digest that come out"),
    "import": ("import_files", "Store and score exported chats and tables"),
    "export": ("export", "Write stored messages and their scores"),
    "backup": ("backup", "Copy the database, even while the bot runs"),
}
_HELP = {name: text for name, (_, text) in _OWN.items()} | {
    name: command.help for name, command in COMMANDS.items() if command.where != "chat"
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HELP)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _OWN:
            command: click.Command = import_module(f"chatvane.cli.{_OWN[cmd_name][0]}").command
            command.help = command.help or _HELP[cmd_name]
            return command
        return registered.build(COMMANDS[cmd_name]) if cmd_name in _HELP else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_HELP.items()))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="chatvane")
@shared_options
def cli() -> None:
    """How your community feels, what is broken and what to do next."""


def main() -> None:
    """Turns every failure into one message and a non-zero exit."""
    try:
        cli(prog_name="chatvane")
    except Exception as error:
        if os.environ.get("CHATVANE_TRACEBACK"):
            raise
        sys.exit(f"Error: {_explain(error)}")


def _explain(error: Exception) -> str:
    from chatvane.store.database import DatabaseError

    match error:
        case ChatvaneError():
            return str(error)
        case OSError():
            return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
        case DatabaseError():
            return f"The database failed: {error}. What was stored before is safe."
    return f"Unexpected {type(error).__name__}: {error}. Set CHATVANE_TRACEBACK=1 to see where."
