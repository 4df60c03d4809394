"""An alert as staff see it, its buttons, and the alerts of a window."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chatvane import wording
from chatvane.commands import evidence, incident
from chatvane.commands.context import Context, Result, once
from chatvane.document import (
    Block,
    Button,
    Buttons,
    Figure,
    Figures,
    Item,
    Items,
    Line,
    Moment,
    Quote,
    Quotes,
    Series,
    Text,
    Timeline,
    Tone,
)
from chatvane.errors import ChatvaneError
from chatvane.pipeline import health
from chatvane.records import DAY, HOUR, MINUTE, Mark, Post
from chatvane.store import alerts, complaints
from chatvane.store import marks as stored_marks
from chatvane.store.alerts import Alert
from chatvane_analytics.spikes.usual import TURN

_SNOOZE = 4 * HOUR
# A mark that is older than this is unlikely to be the cause.
_MARK_REACH = 2 * DAY
# A reader who can see fewer of an alert's people than this learns nothing of it in a list.
_LEAST_SEEN = 3
_MOST_BARS = 48


class _Seen(NamedTuple):
    """An alert, as far as one reader may see it."""

    alert: Alert
    posts: list[Post]
    title: str

    @property
    def whole(self) -> bool:
        return len(self.posts) == self.alert.messages


def run(ctx: Context, number: int | None = None, action: str | None = None) -> Result:
    if number is None:
        return _list(ctx)
    alert = alerts.find(ctx.db, ctx.scope.server, number)
    seen = alert and _see(ctx, alert)
    if seen is None:
        # Its post is still edited when its messages are deleted or their channel is closed to readers.
        text = f"There is no alert {number} with messages that can be shown here."
        return Result({"alerts": []}, ctx.document("No alert to show", [Text(text)], dated=False), ok=False)
    if action:
        seen = seen._replace(alert=_respond(ctx, seen.alert, action))
    gaps = _gaps(ctx, seen)
    heading, tone = _state(seen.alert, blind=bool(gaps))
    blocks = [*_standing(ctx, seen), *gaps, _figures(ctx, seen), *_cause(ctx, seen)]
    blocks += [Quotes(_quotes(seen)[:3]), _chart(ctx, seen), *_buttons(seen.alert, ctx.now)]
    document = ctx.document(f"{heading}: {seen.title}", blocks, tone, dated=False)
    return Result({"alerts": [_data(seen)]}, document)


def past(ctx: Context) -> list[Item]:
    """The window's alerts, largest first, without those that staff said were no problem."""
    return list(map(_item, sorted(_real(ctx), key=lambda seen: -incident.people(seen.posts))))


def marks(ctx: Context) -> list[Mark]:
    return [Mark(seen.alert.raised, seen.title) for seen in _real(ctx)]


def _real(ctx: Context) -> list[_Seen]:
    return [seen for seen in _during(ctx) if not seen.alert.dismissed]


@once
def _during(ctx: Context) -> list[_Seen]:
    """Oldest first. An incident that several destinations were told of counts once."""
    found, listed = [], set[int]()
    for alert in alerts.during(ctx.db, ctx.scope):
        seen = _see(ctx, alert)
        pks = {post.pk for post in seen.posts} if seen else set()
        if seen and incident.people(seen.posts) >= _LEAST_SEEN and len(pks - listed) > len(pks) / 2:
            found.append(seen)
            listed |= pks
    return found


def _see(ctx: Context, alert: Alert) -> _Seen | None:
    if not (posts := alerts.messages(ctx.db, ctx.scope, alert)):
        return None
    seen = _Seen(alert, posts, alert.title or "")
    if seen.title and seen.whole:
        return seen
    return seen._replace(title=incident.title(posts))


def _respond(ctx: Context, alert: Alert, action: str) -> Alert:
    match action:
        case "acknowledge":
            alert = alert._replace(acknowledged=alert.acknowledged or ctx.now)
        case "snooze":
            alert = alert._replace(quiet_until=ctx.now + _SNOOZE)
        case "dismiss":
            alert = alert._replace(dismissed=True)
        case "undo":
            alert = alert._replace(acknowledged=None, quiet_until=0, dismissed=False)
        case _:
            raise ChatvaneError("Choose acknowledge, snooze, dismiss or undo.")
    alerts.respond(ctx.db, alert)
    return alert


def _gaps(ctx: Context, seen: _Seen) -> list[Text]:
    """What the bot missed in the silence that it took for the end."""
    if seen.alert.ended is None or seen.alert.dismissed:
        return []
    silence = ctx.scope.between(seen.posts[-1].time, seen.alert.ended)
    return [Text(gap, "warning") for gap in health.gaps(ctx.db, silence, ctx.zone)]


def _state(alert: Alert, *, blind: bool) -> tuple[str, Tone]:
    if alert.dismissed:
        return "Not a problem", "neutral"
    if alert.ended:
        return ("May not be over", "warning") if blind else ("Back to usual", "good")
    return "Getting worse" if alert.told > alert.raised else "Alert", "bad"


def _standing(ctx: Context, seen: _Seen) -> Iterator[Block]:
    alert = seen.alert
    if alert.dismissed:
        yield Text("Staff marked this as no problem. It notifies nobody again, and digests leave it out.")
        return
    if alert.ended:
        last = seen.posts[-1].time
        lasted = wording.duration(max(last - seen.posts[0].time, 2 * MINUTE))
        yield Text([f"Complaints died down after {lasted}. The last came at ", Moment(last), "."])
    elif alert.quiet_until > ctx.now:
        yield Text(["Snoozed until ", Moment(alert.quiet_until), "."])
    if alert.acknowledged:
        yield Text(["Acknowledged at ", Moment(alert.acknowledged), "."])


def _figures(ctx: Context, seen: _Seen) -> Figures:
    first, last = seen.posts[0].time, seen.posts[-1].time
    span = max(last - first, 2 * MINUTE)
    note = f"in {wording.duration(span)}"
    # What is usual was counted in all of the alert's channels.
    if seen.whole:
        usual = seen.alert.usual * span / HOUR
        note += ", usually fewer than 1" if usual < 1 else f", usually about {usual:,.0f}"
    return Figures(
        [
            Figure("Complaining", wording.people(incident.people(seen.posts)), note),
            Figure("Since", wording.moment(first, ctx.zone), ctx.zone.key),
            Figure("Where", evidence.where(seen.posts)),
        ]
    )


def _cause(ctx: Context, seen: _Seen) -> Iterator[Block]:
    """The last mark before the alert. Staff often set one a few minutes after the first complaint."""
    first = seen.posts[0].time
    for mark in stored_marks.read(ctx.db, ctx.scope.between(first - _MARK_REACH, seen.alert.raised))[-1:]:
        when = f"{wording.duration(first - mark.time)} after" if first - mark.time >= 2 * MINUTE else "with"
        yield Text(f"It began {when} {mark.name}.")


def _quotes(seen: _Seen) -> list[Quote]:
    return evidence.quotes(incident.typical(seen.posts))


def _chart(ctx: Context, seen: _Seen) -> Timeline:
    """The alert's people among all who complained in its channels, with the time before it for scale."""
    alert = seen.alert
    until = alert.ended or max(min(ctx.now, seen.posts[-1].time + HOUR), alert.raised)
    since = alert.since - max(3 * HOUR, until - alert.since)
    step = TURN * math.ceil((until - since) / TURN / _MOST_BARS)
    window = ctx.scope.between(since // step * step, until)
    times = [window.since + step * n for n in range(int(window.length // step) + 1)]
    channels, own = {post.place.channel_pk for post in seen.posts}, {post.pk for post in seen.posts}
    people = defaultdict[tuple[bool, float], set[str]](set)
    for heard in complaints.read(ctx.db, window):
        if heard.channel in channels:
            people[heard.id in own, heard.time // step * step].add(heard.person)
    series = [
        Series("This alert", [len(people[True, time]) for time in times], "bad"),
        Series("Other complaints", [len(people[False, time] - people[True, time]) for time in times]),
    ]
    return Timeline(
        f"People complaining, per {wording.duration(step)}",
        times,
        series,
        bars=True,
        marks=stored_marks.read(ctx.db, window),
        alerts=[Mark(alert.raised, seen.title)],
    )


def _buttons(alert: Alert, now: float) -> Iterator[Block]:
    offered = {
        "acknowledge": ("Acknowledge", not (alert.dismissed or alert.ended or alert.acknowledged)),
        "snooze": ("Snooze", not (alert.dismissed or alert.ended or alert.quiet_until > now)),
        "dismiss": ("Not a problem", not alert.dismissed),
        "undo": ("Undo", alert.dismissed or (alert.quiet_until > now and not alert.ended)),
    }
    yield Buttons(
        [
            Button(label, "alert", {"number": alert.number, "action": action})
            for action, (label, shown) in offered.items()
            if shown
        ]
    )


def _item(seen: _Seen) -> Item:
    alert, people = seen.alert, wording.people(incident.people(seen.posts))
    state = "no problem, say staff" if alert.dismissed else "over" if alert.ended else "still going on"
    detail: Line = [
        f"{people} in {evidence.where(seen.posts)}, from ",
        Moment(seen.posts[0].time),
        f" · {state}",
    ]
    return Item(seen.title, detail, _quotes(seen), "neutral" if alert.dismissed else "bad")


def _list(ctx: Context) -> Result:
    found: Sequence[_Seen] = _during(ctx)[::-1]
    items = [replace(_item(seen), title=f"Alert {seen.alert.number}: {seen.title}") for seen in found]
    blocks: list[Block] = [Items(items), Text("`alert NUMBER` shows one in full.", "small", hint=True)]
    if not found:
        blocks = [Text("No alert was raised in this window.")]
    return Result({"alerts": list(map(_data, found))}, ctx.document("Alerts", blocks))


def _data(seen: _Seen) -> dict[str, Any]:
    alert = seen.alert
    return {
        "id": alert.number,
        **incident.data(alert.raised, seen.title, seen.posts, alert.ended),
        "acknowledged": alert.acknowledged is not None,
        "dismissed": bool(alert.dismissed),
    }
