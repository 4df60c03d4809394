"""Telling which imported messages are already stored under another channel, thread or server."""

from collections import Counter
from collections.abc import Sequence

from chatvane.records import DISCORD, Message, Place
from chatvane.sources.files import tables
from chatvane.sources.files.reading import channel_key
from chatvane.store import imports
from chatvane.store.database import Database
from chatvane.store.imports import Twin


def not_elsewhere(db: Database, batch: list[Message]) -> list[Message]:
    """Leaves out messages that are stored under another place, and moves those now attached to a server."""
    stored = imports.twins(db, batch)
    if not stored:
        return batch
    pairs = [(m, [twin for twin in stored.get((m.id, m.time), ()) if _alike(m, twin)]) for m in batch]
    copied = _copied_channels(db, [pair for pair in pairs if _named_by_file(pair[0].place)])
    new, moved = [], []
    for message, alike in pairs:
        place = message.place
        twins = [twin for twin in alike if _same(place, twin, copied)]
        itself = (place.source, place.key, message.variant)
        if not twins or any((t.place.source, t.place.key, t.variant) == itself for t in twins):
            new.append(message)
        elif place.server and all(twin.place.server != place.server for twin in twins):
            new.append(message)
            moved += [twin.pk for twin in twins if not twin.place.server]
    imports.delete(db, moved)
    return new


def _alike(message: Message, twin: Twin) -> bool:
    """Discord's ids are unique everywhere, whatever became of the text."""
    both_discord = message.place.source == twin.place.source == DISCORD
    return both_discord or (message.text, message.author) == (twin.text, twin.author)


def _same(place: Place, twin: Twin, copied: set[int]) -> bool:
    """Whether a message that is alike in both places is one message."""
    other = twin.place
    if place.source == tables.SOURCE:
        # Our own export coming back, or a renamed copy of a table.
        return _channel(place).name == other.channel or (_named_by_file(place) and other.channel_pk in copied)
    # A Discord thread's export repeats the message that it started from.
    return place.source == other.source and (
        place.source == DISCORD or channel_key(place.key) == channel_key(other.key)
    )


def _copied_channels(db: Database, pairs: Sequence[tuple[Message, list[Twin]]]) -> set[int]:
    """The channels of another name that hold most of these rows, for the period that they cover.

    A few rows prove nothing: on any day, the reviews of two different apps both have a "Good".
    """
    held = Counter(
        channel
        for message, twins in pairs
        for channel in {t.place.channel_pk for t in twins if t.place.channel != _channel(message.place).name}
    )
    times = [message.time for message, _ in pairs]
    periods = {channel: imports.period(db, channel, min(times), max(times)) for channel in held}
    return {
        channel
        for channel, (first, last) in periods.items()
        if 2 * held[channel] > sum(first <= time <= last for time in times)
    }


def _channel(place: Place) -> Place:
    return place.parent or place


def _named_by_file(place: Place) -> bool:
    return place.source == tables.SOURCE and place.key.startswith(tables.BY_FILE)
