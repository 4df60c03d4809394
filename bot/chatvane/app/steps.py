"""What the bot does for a destination as time passes. The service and the demo call these on their clocks."""

import json
from collections.abc import Callable

from chatvane import schedule, wording
from chatvane.app.delivery import NOTICE, Destination, deliver
from chatvane.config import Config
from chatvane.pipeline import health, retention, vectors, watch
from chatvane.records import DAY, MINUTE, NO_SERVER, Scope
from chatvane.store import outbox, posts, servers, state, troubles
from chatvane.store.database import Database, transaction
from chatvane.store.outbox import Parcel

# A digest waits this long for its period's messages to be scored.
_DIGEST_PATIENCE = 15 * MINUTE
# About ten seconds' work, and more than a server of 50,000 messages a day writes between two runs.
_MOST_EMBEDDED = 5000
_KEEP_POSTS = 35 * DAY
_KEEP_TROUBLES = 400 * DAY

Step = Callable[[Database, Config, Destination, float], None]


def alert_parcel(destination: str, server: str, number: object, news: outbox.News) -> Parcel:
    return Parcel(destination, server, f"alert {number}", "alert", {"number": number}, news)


def queue_alerts(db: Database, config: Config, destination: Destination, now: float) -> None:
    def announce(change: watch.Change) -> None:
        news: outbox.News = "urgent" if change.notify else "news" if change.ended else "update"
        outbox.queue(db, alert_parcel(destination.name, destination.reader.server, change.alert, news), now)

    if destination.alerts and not destination.catching_up:
        watch.check(db, config, destination.reader.scope, now, watcher=destination.name, announce=announce)


def queue_digests(db: Database, config: Config, destination: Destination, now: float) -> None:
    """Queues the digest that has come due. After downtime, one digest covers all the periods missed."""
    if not destination.digests:
        return
    server, name = destination.reader.server, f"digests {destination.name}"
    settings = servers.settings(db, config, server)
    before: dict[str, float] = json.loads(state.get(db, name) or "{}")
    after, parcels = {}, []
    for rule in schedule.rules(settings.digest):
        key = f"{rule} {settings.timezone}"
        # A new schedule starts from now, and so does one left far in the future by a wrong clock.
        after[key] = seen = before[key] if before.get(key, float("inf")) < now + 7 * DAY else now
        due = schedule.last_by(rule, now, settings.zone)
        if due <= seen or destination.catching_up:
            continue
        since = schedule.last_by(rule, seen, settings.zone)
        if now - due < _DIGEST_PATIENCE and troubles.unscored(db, since, due):
            continue
        window = {"since": wording.iso(since), "until": wording.iso(due)}
        parcels.append(Parcel(destination.name, server, f"digest {since} {due}", "digest", window))
        after[key] = due
    if after != before:
        with transaction(db):
            state.put(db, name, json.dumps(after))
            for parcel in parcels:
                outbox.queue(db, parcel, now)


def queue_notices(db: Database, config: Config, destination: Destination, now: float) -> None:
    """Tells of each trouble once, and of those that start together in one message."""
    name = f"told {destination.name}"
    current = health.current(db, destination.reader.scope, now)
    new = sorted(current.keys() - json.loads(state.get(db, name) or "[]"))
    if new and destination.alerts:
        parcel = Parcel(destination.name, destination.reader.server, f"notice {new}", NOTICE, {"spells": new})
        with transaction(db):
            state.put(db, name, json.dumps(list(current)))
            outbox.queue(db, parcel, now)


STEPS: dict[str, Step] = {
    "Watching for alerts": queue_alerts,
    "Scheduling digests": queue_digests,
    "Reporting troubles": queue_notices,
    "Delivery": deliver,
}


def serve(db: Database, config: Config, destination: Destination, now: float) -> None:
    """One round of every step."""
    for step in STEPS.values():
        step(db, config, destination, now)


def embed(db: Database, config: Config, now: float) -> None:
    """Stores the last day's embeddings, so that a summary waits for a few minutes' worth at most."""
    vectors.embeddings(db, config, posts.read(db, Scope(NO_SERVER, None, now - DAY, now), _MOST_EMBEDDED))


def tidy(db: Database, config: Config, now: float) -> None:
    """Deletes what has expired."""
    retention.sweep(db, config, now)
    outbox.prune(db, now - _KEEP_POSTS)
    troubles.prune(db, now - _KEEP_TROUBLES)
