"""Counting mood without reading any text."""

from collections.abc import Sequence

from chatvane.records import Scope
from chatvane.store.database import Database
from chatvane.store.posts import PERSON, within
from chatvane_analytics.mood import Voice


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
