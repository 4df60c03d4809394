"""Stored chat as the spike detector hears it. Staff are left out: they talk about trouble all day."""

from collections.abc import Sequence

import numpy as np

from chatvane.records import HOUR, Scope
from chatvane.store.database import Database
from chatvane.store.posts import PERSON, within
from chatvane_analytics.spikes.recent import CHATTY, LEAST_CHANCE, Complaint
from chatvane_analytics.spikes.usual import CHEERFUL, TURN, VOICE, Voices
from chatvane_analytics.words import stems

_CHANCE = "max(complaint, problem)"
_CHATTED = f"""(SELECT count(*) FROM (SELECT 1 FROM messages before WHERE before.bot = 0
    AND before.author = messages.author AND before.place = messages.place
    AND before.time >= messages.time - {HOUR} AND before.time < messages.time LIMIT {CHATTY}))"""
_WEIGHT = f"{_CHANCE} / (1 + {_CHATTED} / {CHATTY:.1f})"
_CHANNEL = "(SELECT coalesce(parent, places.pk) FROM places WHERE places.pk = place)"
_HEARD = "label IS NOT NULL AND NOT staff"


def read(
    db: Database, scope: Scope, limit: int = -1, condition: str = "true", values: Sequence[object] = ()
) -> list[Complaint]:
    """Oldest first; with a limit, the newest."""
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT pk, time, {_CHANNEL}, {PERSON}, {_WEIGHT}, text FROM messages
        WHERE {inside} AND {_HEARD} AND {_CHANCE} >= ? AND {condition} ORDER BY time DESC, pk DESC LIMIT ?""",
        [*bounds, LEAST_CHANCE, *values, limit],
    ).fetchall()
    return [Complaint._make((*row[:5], frozenset(stems(row[5])))) for row in reversed(rows)]


def voices(db: Database, scope: Scope) -> Voices:
    inside, bounds = within(scope)
    rows = db.execute(
        f"""SELECT min(time), {_CHANNEL} AS channel, max(iif({_CHANCE} >= ?1, {_WEIGHT}, 0)),
            iif({_CHANCE} >= ?1, 0, iif(label = 'positive', {CHEERFUL}, 1)) AS calm FROM messages
        WHERE {inside} AND {_HEARD}
        GROUP BY CAST(time / {TURN} AS INTEGER), channel, {PERSON}, calm ORDER BY 1""",
        [LEAST_CHANCE, *bounds],
    )
    return np.fromiter(rows, VOICE)
