"""`chatvane export`."""

import csv
import gzip
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click
import orjson

from chatvane import wording
from chatvane.cli.session import Session, pass_session, shared_options, window_options
from chatvane.commands import window
from chatvane.errors import ChatvaneError
from chatvane.sources.files import spreadsheet_text
from chatvane.store import imports, posts, servers


@click.command("export")
@window_options
@click.option(
    "--format",
    "style",
    type=click.Choice(["jsonl", "csv", "json"]),
    help="[default: what --output's name says, or jsonl]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, compressed if it ends in .gz. [default: standard output]",
)
@shared_options
@pass_session
def command(
    session: Session,
    /,
    since: str | None,
    until: str | None,
    channel: str | None,
    style: str | None,
    output: Path | None,
) -> None:
    """Write stored messages and their scores: all of them, unless given a window."""
    db = session.open()
    reader = session.reader(db)
    scope = window.narrow(db, reader.scope, channel) if channel else reader.scope
    if (since or until) and (extent := posts.extent(db, reader.scope)):
        zone = servers.settings(db, session.config, reader.server).zone
        scope = window.choose(scope, since or "all", until, extent, zone)
    if output and output.resolve() == session.config.database.resolve():
        raise ChatvaneError(f"{output} is the database. Name another file with --output.")
    suffix = Path(output.name.lower().removesuffix(".gz")).suffix[1:] if output else ""
    write = _WRITERS[style] if style else _WRITERS.get(suffix, _json_lines)
    with _destination(output) as file:
        write(map(_typed, imports.exported(db, scope)), file)
    if output:
        click.echo(f"Wrote {output}", err=True)


@contextmanager
def _destination(path: Path | None) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, and only its owner can read it."""
    if path is None or (path.exists() and not path.is_file()):
        with click.open_file(path or "-", "wb") as stream:
            yield stream
            stream.flush()
        return
    if not path.parent.is_dir():
        raise ChatvaneError(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with gzip.open(draft, "wb", 6) if path.suffix.lower() == ".gz" else draft.open("wb") as file:
            yield file  # type: ignore[misc]
        draft.replace(path)


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    row["time"], row["bot"] = wording.iso(row["time"]), bool(row["bot"])
    return row


def _json_lines(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def _json(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    file.write(b"[")
    file.writelines((b",\n" if number else b"\n") + orjson.dumps(row) for number, row in enumerate(rows))
    file.write(b"\n]\n")


def _csv(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text).writerow(imports.EXPORTED)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(spreadsheet_text.guard, row.values()) for row in rows)
    text.detach()


_WRITERS = {"jsonl": _json_lines, "json": _json, "csv": _csv}
