"""Storing the messages of exported files, once each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from pathlib import Path
from typing import cast

from chatvane.pipeline import repeats
from chatvane.records import Message
from chatvane.sources.files import formats, inputs
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.reading import NO_TEXT, BadFile, DateOrder, NotChat, Options, Reading
from chatvane.store import events, imports, state
from chatvane.store.database import Database, transaction

KNOWN = "already stored"
FORGOTTEN = "by a member who asked to be forgotten"

# A batch holds the write lock for about a tenth of a second, so a running bot never waits long.
_BATCH_MESSAGES = 2000
_BATCH_CHARACTERS = 4_000_000
_LARGE_BYTES = 100_000

Progress = Callable[[int, int], object]
"""Takes the bytes read so far and the bytes in all."""


@dataclass
class Outcome:
    """What came of one path."""

    path: Path
    added: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """For each reason that loses a message, where it first came up."""
    formats: Counter[str] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)
    passed_over: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each bad file is bad."""

    @property
    def read(self) -> int:
        return self.added + self.skipped.total()


def is_large(paths: Sequence[Path]) -> bool:
    """Whether they may hold more than a thousand messages. What can't be read is reported on import."""
    files = (file for path in paths for file in chain([path], path.rglob("*")) if file.is_file())
    with suppress(OSError):
        return any(size > _LARGE_BYTES for size in accumulate(file.stat().st_size for file in files))
    return False


def import_path(db: Database, path: Path, options: Options, progress: Progress = lambda *_: None) -> Outcome:
    """Stores a file, or all the files in a folder or zip. `progress` is called after each batch."""
    outcome = Outcome(path)
    try:
        with inputs.found(path, options.encoding) as files:
            done, total = 0, sum(file.size for file in files)
            for file in files:
                with _replacing_misread_dates(db, file, options, outcome):
                    for batch in _batches(file, options, outcome):
                        _store(db, batch, outcome)
                        progress(done + file.position, total)
                done += file.size
    except BadFile as error:
        outcome.failures[str(path)] = str(error)
    if not outcome.formats and not outcome.failures:
        outcome.failures[str(path)] = "it holds no file with messages"
    return outcome


def _batches(file: Input, options: Options, outcome: Outcome) -> Iterator[list[Message]]:
    """No batch spans two files, as the second may repeat the first."""
    batch, characters = [], 0
    for message in _read(file, Reading(options), outcome):
        batch.append(message)
        characters += len(message.text)
        if len(batch) == _BATCH_MESSAGES or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


@contextmanager
def _replacing_misread_dates(db: Database, file: Input, options: Options, outcome: Outcome) -> Iterator[None]:
    """Once the file is in, takes out the rows that an earlier --date-order gave it and this one doesn't."""
    if not options.date_order or not (digest := file.digest()):
        yield
        return
    name = f"date order {digest}"
    before = cast("DateOrder | None", state.get(db, name))
    if before is None:
        state.put(db, name, options.date_order)
    yield
    if before in (None, options.date_order) or str(file.path) in outcome.failures:
        return
    unreported = Outcome(outcome.path)
    right = {(m.id, m.variant) for m in _read(file, Reading(options), unreported)}
    for batch in _batches(file, replace(options, date_order=before), unreported):
        if imports.withdraw(db, [m for m in batch if (m.id, m.variant) not in right]):
            outcome.notes.add(f"Rows that were imported with --date-order {before} were replaced.")
    state.put(db, name, options.date_order)


def _read(file: Input, reading: Reading, outcome: Outcome) -> Iterator[Message]:
    """The file's messages, as far as they can be read. The rest goes into the outcome."""
    name, good = str(file.path), 0
    try:
        for message in formats.messages(file, reading):
            good += 1
            yield message
        lost = sum(reading.skipped[reason] for reason in reading.faults)
        if lost > good:
            reason = max(reading.faults, key=reading.skipped.__getitem__)
            raise BadFile(f"most of it can't be read: {reason}, first at {reading.faults[reason]}")
        if not good and reading.skipped[NO_TEXT]:
            raise BadFile("its text column is empty. Name another with --text-column")
    except BadFile as error:
        if not file.named and not good and (isinstance(error, NotChat) or not file.named_like_data):
            outcome.passed_over.append(name)
            return
        outcome.failures[name] = str(error)
    if good or (reading.format and name not in outcome.failures):
        outcome.formats[reading.format] += 1
        outcome.notes |= reading.notes
    outcome.skipped += reading.skipped
    for reason, where in reading.faults.items():
        outcome.examples.setdefault(reason, where if file.named else f"{name}, {where}")


def _store(db: Database, batch: list[Message], outcome: Outcome) -> None:
    with transaction(db):
        if imports.retime(db, batch):
            outcome.notes.add("Messages that were imported with another time zone were moved to this one.")
        new = repeats.not_elsewhere(db, batch)
        tally = events.apply(db, new, live=False)
    outcome.added += tally.added
    outcome.skipped += Counter({KNOWN: tally.known + len(batch) - len(new), FORGOTTEN: tally.forgotten})
