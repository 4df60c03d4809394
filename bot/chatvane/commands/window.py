"""Reading `since`, `until` and `channel` as people type them."""

import re
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo

from chatvane.errors import ChatvaneError
from chatvane.records import DAY, HOUR, MINUTE, Scope
from chatvane.store import places
from chatvane.store.database import Database

_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(m|min|minute|h|hr|hour|d|day|w|week)s?", re.IGNORECASE)
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
# A window excludes its start, so a start that was typed as a date moves back by this much.
TICK = 0.001


def parse_span(text: str) -> float | None:
    """Seconds in `90m`, `24h`, `7d` or `2w`."""
    match = _SPAN.fullmatch(text.strip())
    return float(match[1]) * _UNITS[match[2][0].lower()] if match else None


def parse_time(text: str, end: float, zone: tzinfo, *, end_of_day: bool = False) -> float:
    """A span before `end`, a date or an ISO time. Without an offset, these are in `zone`."""
    if (span := parse_span(text)) is not None:
        return max(end - span, 0)
    text = text.strip().upper()
    try:
        time = datetime.fromisoformat(text)
        if end_of_day and len(text) <= len("2027-01-31"):
            time += timedelta(days=1, seconds=-TICK)
        return max(time.replace(tzinfo=time.tzinfo or zone).timestamp(), 0)
    except (ValueError, OverflowError):
        raise ChatvaneError(
            f"{text[:40].lower()!r} is not a time. Use 90m, 24h, 7d, 2027-01-31, 2027-01-31T09:00 or all."
        ) from None


def choose(scope: Scope, since: str, until: str | None, extent: tuple[float, float], zone: tzinfo) -> Scope:
    """The window asked for. `extent` is where `all` starts and where a window ends by default."""
    oldest, end = extent
    if until and until.strip().lower() != "all":
        end = parse_time(until, end, zone, end_of_day=True)
    if since.strip().lower() == "all":
        return scope.between(min(oldest, end) - TICK, end)
    start = parse_time(since, end, zone) - (TICK if parse_span(since) is None else 0)
    if start >= end:
        ends = datetime.fromtimestamp(end, zone).isoformat(timespec="minutes")
        raise ChatvaneError(f"The window starts after it ends, at {ends}. Choose an earlier start.")
    return scope.between(start, end)


def narrow(db: Database, scope: Scope, name: str) -> Scope:
    """Only the named channel, with its threads, or the named thread. A Discord id or mention works too."""
    wanted = name.strip().removeprefix("<").removeprefix("#").removesuffix(">").casefold()
    visible = places.visible(db, scope)
    named = places.by_pk(db, {place.channel_pk for place in visible.values()}) | visible
    matches = {
        pk for pk, p in named.items() if wanted in (p.key.casefold(), (p.thread or p.channel).casefold())
    }
    chosen = frozenset(pk for pk, place in visible.items() if {pk, place.channel_pk} & matches)
    if not chosen:
        channels = ", ".join(sorted({place.channel for place in visible.values()})[:20]) or "none yet"
        raise ChatvaneError(f"No channel is called {name[:100]!r}. Channels with messages: {channels}.")
    return replace(scope, places=chosen)
