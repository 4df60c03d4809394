"""`chatvane backup`: a consistent copy of the database, even while the bot writes to it."""

import os
from datetime import UTC, datetime
from pathlib import Path

import click

from chatvane.cli.session import Session, pass_session, shared_options
from chatvane.errors import ChatvaneError
from chatvane.store import backup


@click.command("backup", help="Copy the database to a new FILE, or into a folder under today's date.")
@click.argument("file", type=click.Path(), required=False)
@click.option("--output", type=click.Path(), help="The same as FILE.")
@shared_options
@pass_session
def command(session: Session, file: str | None, output: str | None) -> None:
    database, key = session.config.database, session.config.database_key()
    named = file or output or ""
    target = Path(named or database.parent)
    if not database.exists():
        raise ChatvaneError(f"There is no database at {database}. Name one with --db or --config.")
    if named.endswith(("/", os.sep)) and not target.exists():
        target.mkdir(0o700, parents=True)
    if target.is_dir():
        target /= f"{database.stem}-{datetime.now(UTC):%Y-%m-%d-%H%M%S}{database.suffix}"
    if target.exists():
        raise ChatvaneError(f"{target} is already there. Name a new file, or a folder.")
    if not target.parent.is_dir():
        raise ChatvaneError(f"The folder {target.parent} does not exist.")
    backup.copy(session.open(), target, key)
    click.echo(f"Wrote {target}" + (", encrypted with the same key." if key else "."))
