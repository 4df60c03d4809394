"""The alerts that stored history would have raised, at each sensitivity."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from chatvane import wording
from chatvane.commands import evidence, incident
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Heading, Item, Items, Line, Moment, Table, Text
from chatvane.pipeline.replay import Raised, replay
from chatvane.records import DAY, Post, Scope
from chatvane.store import places, posts
from chatvane_analytics.spikes.detector import THRESHOLDS


class _Alert(NamedTuple):
    raised: Raised
    posts: list[Post]
    """Only those that were written before it was posted."""
    title: str


def run(ctx: Context, sensitivity: str | None = None) -> Result:
    chosen = sensitivity or ctx.settings.sensitivity
    found: dict[str, list[_Alert]] = {name: [] for name in THRESHOLDS}
    for scope in _servers(ctx):
        for name, alerts in replay(ctx.db, scope, THRESHOLDS).items():
            found[name] += [_describe(ctx, raised) for raised in alerts]
    for described in found.values():
        described.sort(key=lambda alert: alert.raised.incident.raised)
    data = {name: list(map(_data, described)) for name, described in found.items()}
    document = ctx.document("Backtest", _blocks(ctx, found, chosen))
    return Result({"sensitivity": chosen, "alerts": data[chosen], "sensitivities": data}, document)


def _servers(ctx: Context) -> Iterator[Scope]:
    """Each server is watched by itself."""
    by_server = defaultdict(set)
    for place in places.visible(ctx.db, ctx.scope).values():
        by_server[place.server].add(place.pk)
    return (replace(ctx.scope, places=frozenset(pks)) for pks in by_server.values())


def _describe(ctx: Context, raised: Raised) -> _Alert:
    span = ctx.scope.between(raised.incident.since - 1, raised.incident.raised)
    first = posts.by_pk(ctx.db, span, [complaint.id for complaint in raised.first])
    return _Alert(raised, first, incident.title(first))


def _data(alert: _Alert) -> dict[str, Any]:
    whole = alert.raised.incident
    return incident.data(whole.raised, alert.title, alert.posts, whole.ended) | {
        "people_in_all": whole.people
    }


def _blocks(ctx: Context, found: dict[str, list[_Alert]], chosen: str) -> list[Block]:
    extent = posts.extent(ctx.db, ctx.scope)
    if extent is None:
        return [Text("There are no messages in this window to replay.")]
    weeks = (extent[1] - extent[0]) / (7 * DAY)
    rows = [
        [name, f"{len(alerts):,}", f"{len(alerts) / weeks:,.1f}" if weeks >= 1 else "–"]
        for name, alerts in found.items()
    ]
    listed: Block = Items(list(map(_item, found[chosen]))) if found[chosen] else Text("None.")
    return [
        Table(["Sensitivity", "Alerts", "A week"], rows),
        Heading(f"Alerts at {chosen} sensitivity"),
        listed,
        Text("`--sensitivity` lists another one's alerts.", "small", hint=True),
    ]


def _item(alert: _Alert) -> Item:
    whole = alert.raised.incident
    people = f"{wording.people(incident.people(alert.posts))} in {evidence.where(alert.posts)}"
    detail: Line = [Moment(whole.raised), f" · {people}, {whole.people:,} in the end"]
    return Item(alert.title, detail, evidence.quotes(incident.typical(alert.posts)), "bad")
