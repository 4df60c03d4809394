"""The options that all subcommands share, and the config and database that they name."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from chatvane.errors import ChatvaneError

if TYPE_CHECKING:
    from chatvane.app.answers import Reader
    from chatvane.commands.context import Result
    from chatvane.config import Config
    from chatvane.store.database import Database

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass
class Session:
    config_file: Path | None = None
    db_file: Path | None = None
    server: str | None = None

    @cached_property
    def config(self) -> "Config":
        from chatvane import config

        loaded = config.load(self.config_file)
        return loaded.model_copy(update={"database": self.db_file}) if self.db_file else loaded

    def open(self, *, create: bool = False) -> "Database":
        """The database, closed when the command ends. Without `create`, a missing one reads as empty."""
        from chatvane.store import database

        if create or self.config.database.exists():
            db = database.connect(self.config.database, self.config.database_key())
        else:
            click.echo(
                f"There is no database at {self.config.database} yet; `import` or `run` makes it.", err=True
            )
            db = database.empty()
        click.get_current_context().call_on_close(db.close)
        return db

    def reader(self, db: "Database") -> "Reader":
        """The operator: everything, or one server's channels with --server."""
        from chatvane.app.answers import Reader
        from chatvane.records import NO_SERVER
        from chatvane.store import places, servers

        known = servers.known(db, self.config)
        if self.server is None:
            return Reader(known[0] if len(known) == 1 else NO_SERVER, None)
        own = frozenset(place.pk for place in places.of_server(db, self.server))
        if not own and self.server not in known:
            raise ChatvaneError(f"Nothing is stored or set up for the server {self.server}. Check its id.")
        return Reader(self.server, own)


pass_session = click.make_pass_decorator(Session, ensure=True)


def _remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value is not None:
        setattr(ctx.ensure_object(Session), str(parameter.name), value)


def shared_options(function: _Function) -> _Function:
    """Accepts --config, --db and --server before or after the subcommand."""
    file = click.Path(dir_okay=False, path_type=Path)
    for names, kind, text in (
        (("--server", "server"), None, "Only this Discord server, by id."),
        (("--db", "db_file"), file, "The database. [default: chatvane.db]"),
        (("--config", "config_file"), file, "The settings. [default: config.toml, if there]"),
    ):
        function = click.option(*names, type=kind, help=text, expose_value=False, callback=_remember)(
            function
        )
    return function


def window_options(function: _Function) -> _Function:
    for name, metavar, text in (
        ("--channel", "NAME", "Only this channel or thread."),
        ("--until", "WHEN", "The window's end. [default: the newest message]"),
        ("--since", "WHEN", "The window's start: 90m, 24h, 7d, a date, an ISO time, or all."),
    ):
        function = click.option(name, metavar=metavar, help=text)(function)
    return function


format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="How to print it.",
)


def show(result: "Result", style: str) -> None:
    """Prints a result, and exits non-zero unless it is ok."""
    if style == "json":
        import orjson

        options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        click.echo(orjson.dumps(result.data, option=options))
    elif style == "markdown":
        from chatvane.render import markdown

        click.echo(markdown.render(result.document))
    else:
        from chatvane.render import terminal

        click.echo(terminal.render(result.document))
    if not result.ok:
        sys.exit(1)
