"""`chatvane import`."""

import codecs
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
import orjson
from tqdm import tqdm

from chatvane import wording
from chatvane.cli.session import Session, format_option, pass_session, shared_options
from chatvane.config import Config, known_zone
from chatvane.errors import ChatvaneError
from chatvane.pipeline import bulk_scoring, dask_scoring, importing
from chatvane.pipeline.bulk_scoring import Backlog
from chatvane.records import NO_SERVER
from chatvane.render.text import printable
from chatvane.sources.files.columns import FIELDS
from chatvane.sources.files.reading import DateOrder, Options
from chatvane.store import scores, servers
from chatvane.store.database import Database


def _column_options(function: Callable[..., None]) -> Callable[..., None]:
    for field in reversed(FIELDS):
        name = field.replace("_", "-")
        text = f"A table's {name} column, if its name is unusual."
        function = click.option(f"--{name}-column", field, metavar="NAME", help=text)(function)
    return function


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--timezone", metavar="ZONE", help="For times without a zone. [default: the config's, or UTC]")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 01/02/2027.")
@click.option("--encoding", default="utf-8", metavar="NAME", help="Such as cp1252. [default: utf-8]")
@click.option("--sheet", metavar="NAME", help="Only this sheet of a workbook.")
@click.option("--channel", metavar="NAME", help="The channel for messages whose file names none.")
@_column_options
@click.option("--llm", is_flag=True, help="Afterwards, send ambiguous messages to the LLM, within its cap.")
@click.option("--dask", metavar="ADDRESS", help="Score on the Dask cluster with this scheduler.")
@format_option
@shared_options
@pass_session
def command(
    session: Session,
    /,
    paths: Sequence[Path],
    timezone: str | None,
    date_order: DateOrder | None,
    encoding: str,
    sheet: str | None,
    channel: str | None,
    llm: bool,
    dask: str | None,
    style: str,
    **columns: str | None,
) -> None:
    """Store and score exported chats and tables.

    PATHS are files, folders or zips from Discord, Slack, Telegram, X or Reddit, or CSV, TSV, Excel or JSON
    tables. Channels from outside Discord stay out of chat unless --server attaches them to a server.
    """
    config, server = session.config, session.server or NO_SERVER
    if server and not (server.isascii() and server.isdigit()):
        raise ChatvaneError(f"--server takes a Discord server's id, not {server!r}.")
    if llm and not config.llm.model:
        raise ChatvaneError("--llm needs an LLM. Set llm.model in the config.")
    named_zone, codec = timezone and _zone(timezone), _codec(encoding)
    chosen = {field: name for field, name in columns.items() if name}
    with (
        dask_scoring.cluster(dask)
        if dask
        else bulk_scoring.local(config, large=importing.is_large(paths)) as workers
    ):
        db = session.open(create=True)
        zone = named_zone or servers.settings(db, config, server).zone
        options = Options(zone, codec, date_order, chosen, sheet, channel, server)
        outcomes = _run(db, paths, options, Backlog(db, config, workers))
    if style == "json":
        click.echo(orjson.dumps(_data(outcomes, options), option=orjson.OPT_INDENT_2))
    else:
        click.echo("\n".join(_summary(outcomes)))
    for outcome in outcomes:
        for name, why in outcome.failures.items():
            click.echo(printable(f"Error: {name}: {why}."), err=True)
    if llm:
        _escalate(db, config)
    if any(outcome.failures for outcome in outcomes):
        sys.exit(1)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(known_zone(name))
    except ValueError as error:
        raise ChatvaneError(f"--timezone: {error}.") from error


def _codec(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError as error:
        raise ChatvaneError(f"--encoding: {name!r} is not an encoding; try cp1252 or utf-16.") from error
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _run(db: Database, paths: Sequence[Path], options: Options, backlog: Backlog) -> list[importing.Outcome]:
    def progress(bar: tqdm, done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)
        backlog.advance()

    outcomes = []
    for path in paths:
        with _bar(printable(path.name)[:30], unit="B") as bar:
            outcomes.append(importing.import_path(db, path, options, partial(progress, bar)))
    with _bar("Scoring", total=scores.backlog(db), unit=" messages") as bar:
        backlog.finish(bar.update)
    return outcomes


def _bar(title: str, **style: Any) -> tqdm:
    """A log gets a line now and then, where a terminal gets a moving bar."""
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(desc=title, unit_scale=True, leave=False, delay=0.5, mininterval=interval, **style)


def _escalate(db: Database, config: Config) -> None:
    from chatvane.app.answers import Reader
    from chatvane.pipeline import escalate

    settled = 0
    with _bar("Asking the LLM", unit=" messages") as bar:
        while done := escalate.step(db, config, time.time(), imported=True):
            settled += done
            bar.update(done)
    line = f"The LLM settled {wording.count(settled, 'ambiguous message')}."
    usage = escalate.usage(db, config, Reader(NO_SERVER, None).scope, time.time())
    if usage:
        line += f" Today's tokens: {usage.tokens:,} of {usage.daily_tokens:,}. {usage.fault}"
    click.echo(line.strip(), err=True)


def _summary(outcomes: Sequence[importing.Outcome]) -> list[str]:
    lines = []
    for outcome in outcomes:
        if not outcome.formats and not outcome.read:
            continue
        kinds = [f"{name}, {n:,} files" if n > 1 else name for name, n in outcome.formats.items()]
        lines.append(f"{outcome.path} ({'; '.join(kinds) or 'unreadable'}): {_counts([outcome])}")
        for reason, number in outcome.skipped.most_common():
            example = f", first at {outcome.examples[reason]}" if reason in outcome.examples else ""
            lines.append(f"  Skipped {number:,}: {reason}{example}")
        if others := outcome.passed_over:
            names = ", ".join(Path(name).name for name in others[:5]) + (", …" if others[5:] else "")
            lines.append(f"  Passed over {wording.count(len(others), 'file')} without messages: {names}")
        lines += [f"  {note}" for note in sorted(outcome.notes)]
    if len(outcomes) > 1 or not lines:
        lines.append(f"In all: {_counts(outcomes)}")
    return ["  " * line.startswith("  ") + printable(line).strip() for line in lines]


def _counts(outcomes: Sequence[importing.Outcome]) -> str:
    read, added = sum(o.read for o in outcomes), sum(o.added for o in outcomes)
    return f"{read:,} read, {added:,} added, {read - added:,} skipped"


def _data(outcomes: Sequence[importing.Outcome], options: Options) -> dict[str, object]:
    reasons = sum((outcome.skipped for outcome in outcomes), Counter[str]())
    return {
        "read": sum(outcome.read for outcome in outcomes),
        "added": sum(outcome.added for outcome in outcomes),
        "skipped": reasons.total(),
        "reasons": reasons,
        "timezone": str(options.zone),
        "notes": sorted({note for outcome in outcomes for note in outcome.notes}),
        "passed_over": [printable(name) for outcome in outcomes for name in outcome.passed_over],
        "failed": {printable(name): printable(why) for o in outcomes for name, why in o.failures.items()},
    }
