"""Counting mood without reading any text."""

from collections.abc import Sequence
from typing import NamedTuple

from chatvane.records import Scope
from chatvane.store.database import Database
from chatvane.store.posts import PERSON, within
from chatvane_analytics.mood import Voice


class Stored(NamedTuple):
    messages: int
    from_bots: int
    waiting: int
    """To be scored for the first time."""
    places: int


def stored(db: Database, scope: Scope) -> Stored:
    inside, bounds = within(scope)
    # Only messages without a score are looked up beyond the index.
    row = db.execute(
        f"""SELECT count(*), count(*) FILTER (WHERE label IS NULL AND bot),
            count(*) FILTER (WHERE label IS NULL AND NOT bot AND text != ''), count(DISTINCT place)
        FROM messages WHERE {inside}""",
        bounds,
    )
    return Stored._make(row.fetchone())


def voices(
    db: Database,
    scope: Scope,
    origin: float,
    step: float,
    condition: str = "true",
    values: Sequence[object] = (),
) -> list[Voice]:
    """What each person said in each place and step. Steps are counted from `origin`, which is no later
    than the scope's start."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT CAST((time - ?) / ? AS INTEGER), place, {PERSON}, count(*),
            sum(label = 'negative'), sum(label = 'positive'), sum(kind = 'problem')
        FROM messages WHERE {inside} AND label IS NOT NULL AND ({condition}) GROUP BY 1, 2, 3""",
        [origin, step, *bounds, *values],
    )
    return list(map(Voice._make, rows))


def people_by_step(db: Database, scope: Scope, origin: float, step: float) -> dict[int, int]:
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT CAST((time - ?) / ? AS INTEGER), count(DISTINCT {PERSON})
        FROM messages WHERE {inside} AND label IS NOT NULL GROUP BY 1""",
        [origin, step, *bounds],
    )
    return dict(rows)
