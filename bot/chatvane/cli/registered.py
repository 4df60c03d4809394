"""Subcommands made from the command registry."""

import time
from pathlib import Path
from typing import Any

import click

from chatvane.cli.session import Session, format_option, pass_session, shared_options, show, window_options
from chatvane.commands.registry import Command, Option

_TYPES = {"text": click.STRING, "integer": click.INT, "number": click.FLOAT, "flag": click.BOOL}


def _parameter(option: Option) -> click.Parameter:
    kind = click.Choice(option.choices, case_sensitive=False) if option.choices else _TYPES[option.type]
    if option.positional:
        return click.Argument([option.name], type=kind, required=option.required)
    return click.Option(
        [f"--{option.name.replace('_', '-')}"],
        type=kind,
        is_flag=option.type == "flag" or None,
        required=option.required,
        multiple=option.multiple,
        help=f"{option.help}.",
    )


def build(command: Command) -> click.Command:
    options = [option for option in command.options if option.where != "chat"]
    lines = [f"{option.name.upper()}: {option.help}." for option in options if option.positional]
    if command.window:
        lines.append(f"The default window is {command.window}.")

    @click.command(
        command.name, params=list(map(_parameter, options)), help="\n\n".join([f"{command.help}.", *lines])
    )
    @window_options
    @format_option
    @click.option(
        "--output",
        type=click.Path(path_type=Path),
        required=command.name == "report",
        help="Also save it: FILE.html as a page, FILE.png its first chart, or a folder for all its files.",
    )
    @shared_options
    @pass_session
    def run(
        session: Session,
        /,
        since: str | None,
        until: str | None,
        channel: str | None,
        style: str,
        output: Path | None,
        **values: Any,
    ) -> None:
        from chatvane.app.answers import Request, answer

        given = {k: v for k, v in values.items() if v is not None and v is not False and v != ()}
        db = session.open(create=command.window is None and command.name != "explain")
        request = Request(command.name, given, since, until, channel, archive=True)
        result = answer(db, session.config, session.reader(db), request, time.time())
        if output:
            from chatvane.render.files import save

            for path in save(result.document, output):
                click.echo(f"Wrote {path}", err=True)
        if command.name != "report" or style != "text":
            show(result, style)

    return run
