"""Stored chat as the spike detector hears it. Staff are left out: they talk about trouble all day."""

from collections.abc import Sequence

import numpy as np

from chatvane.records import Scope
from chatvane.store.database import Database
from chatvane.store.posts import PERSON, within
from chatvane_analytics.spikes.recent import LEAST_WEIGHT, Complaint
from chatvane_analytics.spikes.usual import TURN, VOICE, Voices
from chatvane_analytics.words import stems

_WEIGHT = "max(complaint, problem)"
_CHANNEL = "(SELECT coalesce(parent, places.pk) FROM places WHERE places.pk = place)"
_HEARD = "label IS NOT NULL AND NOT staff"


def read(
    db: Database, scope: Scope, limit: int = -1, condition: str = "true", values: Sequence[object] = ()
) -> list[Complaint]:
    """Oldest first; with a limit, the newest."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT pk, time, {_CHANNEL}, {PERSON}, {_WEIGHT}, text FROM messages
        WHERE {inside} AND {_HEARD} AND {_WEIGHT} >= ? AND {condition} ORDER BY time DESC, pk DESC LIMIT ?""",
        [*bounds, LEAST_WEIGHT, *values, limit],
    ).fetchall()
    return [Complaint._make((*row[:5], frozenset(stems(row[5])))) for row in reversed(rows)]


def voices(db: Database, scope: Scope) -> Voices:
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT min(time), {_CHANNEL} AS channel, max(iif({_WEIGHT} >= ?1, {_WEIGHT}, 0)) FROM messages
        WHERE {inside} AND {_HEARD}
        GROUP BY CAST(time / {TURN} AS INTEGER), channel, {PERSON}, {_WEIGHT} >= ?1 ORDER BY 1""",
        [LEAST_WEIGHT, *bounds],
    )
    return np.fromiter(rows, VOICE)
