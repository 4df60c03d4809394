"""Storing the messages of exported files, once each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, chain
from pathlib import Path

from chatvane.records import DISCORD, Message, Place, StoredPlace
from chatvane.sources.files import formats, inputs, tables
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.reading import NO_TEXT, BadFile, NotChat, Options, Reading, channel_key
from chatvane.store import events, imports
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
            for batch, done in _batches(files, options, outcome):
                _store(db, batch, outcome)
                progress(*done)
    except BadFile as error:
        outcome.failures[str(path)] = str(error)
    if not outcome.formats and not outcome.failures:
        outcome.failures[str(path)] = "it holds no file with messages"
    return outcome


def _batches(
    files: Sequence[Input], options: Options, outcome: Outcome
) -> Iterator[tuple[list[Message], tuple[int, int]]]:
    """No batch spans two files, as the second may repeat the first."""
    done, total = 0, sum(file.size for file in files)
    for file in files:
        batch, characters = [], 0
        for message in _read(file, Reading(options), outcome):
            batch.append(message)
            characters += len(message.text)
            if len(batch) == _BATCH_MESSAGES or characters > _BATCH_CHARACTERS:
                yield batch, (done + file.position, total)
                batch, characters = [], 0
        done += file.size
        if batch:
            yield batch, (done, total)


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
        new = _not_elsewhere(db, batch)
        tally = events.apply(db, new, live=False)
    outcome.added += tally.added
    outcome.skipped += Counter({KNOWN: tally.known + len(batch) - len(new), FORGOTTEN: tally.forgotten})


def _not_elsewhere(db: Database, batch: list[Message]) -> list[Message]:
    """Leaves out messages that are stored under another place, and moves those now attached to a server."""
    stored = imports.twins(db, batch)
    if not stored:
        return batch
    new, moved = [], []
    for message in batch:
        place = message.place
        twins = [t for t in stored.get((message.id, message.time, message.text), ()) if _same(place, t.place)]
        itself = (place.source, place.key, message.variant)
        if not twins or any((t.place.source, t.place.key, t.variant) == itself for t in twins):
            new.append(message)
        elif place.server and all(twin.place.server != place.server for twin in twins):
            new.append(message)
            moved += [twin.pk for twin in twins if not twin.place.server]
    imports.delete(db, moved)
    return new


def _same(place: Place, other: StoredPlace) -> bool:
    """Whether a message that is alike in both places is one message."""
    if place.source == tables.SOURCE:
        # A renamed copy of a table, or our own export coming back.
        channel = place.parent or place
        return channel.key.startswith(tables.BY_FILE) or channel.name == other.channel
    # Discord's ids are unique everywhere, and a thread's export repeats the message that it started from.
    return place.source == other.source and (
        place.source == DISCORD or channel_key(place.key) == channel_key(other.key)
    )
