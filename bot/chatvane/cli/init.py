"""`chatvane init`: a config, a database key and the invite link. It overwrites nothing."""

import base64
import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

import click

from chatvane.cli.session import Session, pass_session, shared_options
from chatvane.config import DEFAULT_FILE, Config, known_zone
from chatvane.errors import ChatvaneError

# View Channel, Send Messages, Embed Links, Attach Files and Read Message History.
PERMISSIONS = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 16

_CONFIG = """\
# Chatvane's settings. /setup in Discord chooses the channels and can change the defaults below.
# config.example.toml, in the project, lists every key. Paths are relative to this file.
database = {database}
{key_line}

[defaults]
timezone = "{timezone}"
digest = "daily 09:00"
"""
_STEPS = """
Next, at https://discord.com/developers/applications:
  1. Create an application. Under Installation, set Install Link to None.
     Under Bot, turn off Public Bot, and turn on Message Content Intent.
  2. Choose Reset Token there, and put the token in the environment variable DISCORD_TOKEN.
  3. Invite the bot{hint}:
     https://discord.com/oauth2/authorize?client_id={id}&scope=bot+applications.commands&permissions={bits}
  4. Start `chatvane run`, then type /setup in your server."""


@click.command("init")
@click.option(
    "--application-id",
    type=click.IntRange(1),
    metavar="ID",
    help="For the invite link. [default: from DISCORD_TOKEN]",
)
@click.option("--timezone", default="UTC", metavar="ZONE", help="Such as Europe/Berlin.")
@shared_options
@pass_session
def command(session: Session, application_id: int | None, timezone: str) -> None:
    try:
        timezone = known_zone(timezone)
    except ValueError as error:
        raise ChatvaneError(f"{error}.") from error
    path = session.config_file or DEFAULT_FILE
    if path.exists():
        click.echo(f"{path} is already there, and stays as it is.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        named = session.db_file.resolve() if session.db_file else Config().database
        key_line = _key_line(path.parent / named, path.parent)
        _write_private(path, _CONFIG.format(database=_quoted(named), key_line=key_line, timezone=timezone))
        click.echo(f"Wrote {path}.")
    known = application_id or _id_in_token()
    hint = "" if known else ", with the Application ID from General Information in place of APPLICATION_ID"
    click.echo(_STEPS.format(hint=hint, id=known or "APPLICATION_ID", bits=PERMISSIONS))


def _key_line(database_file: Path, folder: Path) -> str:
    """Makes a key unless there is one, and encrypts a database that an import has already made."""
    from chatvane.store import database

    if os.environ.get("CHATVANE_DB_KEY", "").strip():
        click.echo("The database key is in CHATVANE_DB_KEY. Keep a copy: nothing can be read without it.")
        return "# The database key comes from CHATVANE_DB_KEY."
    key_file = folder / "chatvane.key"
    exists = database_file.exists() and database_file.stat().st_size > 0
    if exists and not key_file.exists() and not database.is_plain(database_file):
        raise ChatvaneError(f"{database_file} is encrypted. Put its key in {key_file}, then run init again.")
    if not key_file.exists():
        _write_private(key_file, secrets.token_hex(32) + "\n")
        click.echo(f"Wrote a new database key to {key_file}. Keep a copy: nothing can be read without it.")
    if exists and database.is_plain(database_file):
        from chatvane.store import backup

        backup.encrypt(database_file, key_file.read_text(encoding="utf-8-sig").strip())
        click.echo(f"Encrypted {database_file} with it.")
    return f"key_file = {_quoted(Path(key_file.name))}"


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600, exist_ok=False)
    with path.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def _id_in_token() -> int | None:
    """A bot's token starts with its id in base 64."""
    with suppress(ValueError):
        return int(base64.b64decode(os.environ.get("DISCORD_TOKEN", "").split(".")[0] + "=="))
    return None
