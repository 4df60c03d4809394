"""Anonymous daily totals, which keep long trends after the messages have expired."""

from collections import defaultdict
from typing import NamedTuple

from chatvane.records import DAY, Scope
from chatvane.store import counts, posts
from chatvane.store.database import Database
from chatvane_analytics.mood import Mood, Voice


class Total(NamedTuple):
    """One place's UTC day, counted as `Mood` counts it."""

    time: float
    """The day's noon."""
    place: int
    messages: int
    voices: int
    negative_votes: float
    positive_votes: float


def read(db: Database, scope: Scope) -> list[Total]:
    """Oldest first, and only for days of a place with no message left, so that nothing counts twice."""
    inside, bounds = posts.within(scope)
    rows = db.execute(
        f"""SELECT * FROM totals t WHERE {inside} AND NOT EXISTS (
            SELECT 1 FROM messages m INDEXED BY messages_time
            WHERE m.time >= t.time - ? AND m.time < t.time + ? AND m.place = t.place AND label IS NOT NULL
        ) ORDER BY time""",
        [*bounds, DAY / 2, DAY / 2],
    )
    return list(map(Total._make, rows))


def keep(db: Database, server: str, places: frozenset[int], time: float) -> None:
    """Counts the whole day around `time`. The fullest count of a day stands, as its messages leave."""
    start = time // DAY * DAY
    by_place: defaultdict[int, list[Voice]] = defaultdict(list)
    for voice in counts.voices(db, Scope(server, places, start - 1, start + DAY), start - DAY, DAY):
        if voice.step == 1:
            by_place[voice.place].append(voice)
    for place, voices in by_place.items():
        mood = Mood.of(voices)
        db.execute(
            """INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET messages = ?3, voices = ?4, negative = ?5, positive = ?6 WHERE ?3 > messages""",
            [start + DAY / 2, place, mood.messages, mood.voices, mood.negative_votes, mood.positive_votes],
        )
