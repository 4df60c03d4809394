"""Letting data go: when it expires, when the bot is removed from a server, and when a member asks."""

import math

from chatvane.config import Config
from chatvane.pipeline import llm_calls
from chatvane.records import DAY
from chatvane.store import erasure, places, servers, totals
from chatvane.store.database import Database, transaction

# Rewriting the file holds up writing for seconds, so what expires or is deleted in chat waits for this.
SCRUB_DAYS = 7
# Messages deleted in one transaction: about a tenth of a second of the write lock.
_AT_A_TIME = 2000


def sweep(db: Database, config: Config, now: float) -> None:
    """Deletes what is due. It is cheap when nothing is, and carries on where a crash stopped it."""
    for server, left in erasure.departures(db).items():
        if now - left >= servers.settings(db, config, server).removal_grace_days * DAY:
            while erasure.delete_some_messages(db, server, _AT_A_TIME):
                pass
            erasure.delete_server(db, server)
    for server in erasure.servers_with_places(db):
        settings = servers.settings(db, config, server)
        for live, days in ((True, settings.retention_days), (False, settings.import_retention_days)):
            if days is not None:
                _expire(db, server, live, now - days * DAY)
    llm_calls.prune(db, now)
    _scrub_if_due(db, now)


def server_left(db: Database, server: str, now: float) -> None:
    """Starts the grace period. Call it for a removal only, never for an outage."""
    erasure.note_departure(db, server, now)


def server_returned(db: Database, server: str) -> None:
    erasure.cancel_departure(db, server)


def forget(db: Database, member: str, now: float) -> bool:
    """False while deleted bytes may remain in the file, in which case the next sweep tries again."""
    erasure.forget(db, member)
    return _scrub_if_due(db, now)


def _expire(db: Database, server: str, live: bool, before: float) -> None:
    """A day at a time, so that each day's totals are written with its deletion."""
    own = frozenset(place.pk for place in places.of_server(db, server))
    start = -math.inf
    while (oldest := erasure.oldest(db, own, live, start, before)) is not None:
        start = min((oldest // DAY + 1) * DAY, before)
        with transaction(db):
            totals.keep(db, server, own, oldest)
            erasure.expire(db, own, live, oldest, start)


def _scrub_if_due(db: Database, now: float) -> bool:
    owed, last = erasure.scrubs_owed(db), erasure.last_scrub(db)
    if not owed and last is not None and now - last < SCRUB_DAYS * DAY:
        return True
    # The first sweep only starts the clock.
    if (owed or last is not None) and not erasure.scrub(db):
        return False
    erasure.note_scrub(db, owed, now)
    return True
