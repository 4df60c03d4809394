"""Posting what waits in the outbox, once each, written for those who read its destination now."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass

from chatvane.app.answers import Reader, Request, answer
from chatvane.config import Config
from chatvane.document import Document, Text
from chatvane.errors import ChatvaneError, describe
from chatvane.pipeline import health
from chatvane.records import MINUTE
from chatvane.store import outbox
from chatvane.store.database import Database, Unavailable

log = logging.getLogger(__name__)

NOTICE = "notice"
"""Stands for a command in parcels that tell of troubles."""
# Few enough retries to stay far from Discord's ban on 10,000 refused requests in ten minutes.
_FIRST_WAIT = 15
_LONGEST_WAIT = 10 * MINUTE
# About an hour of tries. A parcel that can't be written by then never will be.
_MOST_FAILURES = 10


@dataclass(frozen=True)
class Posting:
    document: Document
    news: outbox.News
    reference: str
    """The same on every try, and different for every other posting."""
    replaces: str | None = None
    """The handle of the message on the same subject, to edit."""
    tried: float | None = None
    """When an earlier try began. It may have got through."""


@dataclass(frozen=True)
class Destination:
    name: str
    reader: Reader
    """What everyone who reads there may see."""
    send: Callable[[Posting], str | None]
    """Blocks. Returns a handle by which to edit the message, or raises ChatvaneError."""
    alerts: bool = True
    digests: bool = True
    catching_up: bool = False
    """History is still being read, so counts would be too low."""


def deliver(db: Database, config: Config, destination: Destination, now: float) -> None:
    """A parcel that fails holds back only later ones on its own subject."""
    held = set()
    for row in outbox.waiting(db, destination.name):
        if row.parcel.subject in held or _resting(row, now) or not _try(db, config, destination, row, now):
            held.add(row.parcel.subject)


def reference(destination: Destination, *identity: float) -> str:
    return hashlib.sha256(f"{destination.name} {identity}".encode()).hexdigest()[:8]


def _resting(row: outbox.Waiting, now: float) -> bool:
    wait: float = min(_FIRST_WAIT * 2 ** (row.failures - 1), _LONGEST_WAIT)
    return row.failed is not None and 0 <= now - row.failed < wait


def _try(db: Database, config: Config, destination: Destination, row: outbox.Waiting, now: float) -> bool:
    news = outbox.begin(db, row.pk, now)
    document = handle = None
    try:
        earlier = outbox.handle(db, destination.name, row.parcel.subject)
        document, substantial = _write(db, config, destination.reader, row.parcel, now)
        # An alert whose messages are all gone is blanked where it stands, and is news to nobody.
        if substantial or earlier:
            own = reference(destination, row.pk, row.queued)
            handle = destination.send(
                Posting(document, news if substantial else "update", own, earlier, row.begun)
            )
    except Unavailable:
        raise
    except Exception as error:
        cause, unexpected = describe(error), not isinstance(error, ChatvaneError)
        log.warning(
            "The %s for %s failed: %s", row.parcel.command, destination.name, cause, exc_info=unexpected
        )
        if document or row.failures < _MOST_FAILURES:
            outbox.fail(db, row.pk, cause, now)
            return False
    outbox.finish(db, row.pk, handle, now)
    return True


def _write(
    db: Database, config: Config, reader: Reader, parcel: outbox.Parcel, now: float
) -> tuple[Document, bool]:
    """The post, and whether there is still anything to tell."""
    if parcel.command != NOTICE:
        result = answer(db, config, reader, Request.of(parcel.command, parcel.arguments), now)
        return result.document, result.ok
    current = health.current(db, reader.scope, now)
    problems = [current[pk] for pk in parcel.arguments["spells"] if pk in current]
    return notice(problems), bool(problems)


def notice(problems: list[str]) -> Document:
    lines = [Text(problem) for problem in dict.fromkeys(problems)]
    closing = Text("Until this is fixed, silence does not mean that all is well.", "small")
    return Document("Chatvane isn't seeing everything", [*lines, closing], tone="warning")
