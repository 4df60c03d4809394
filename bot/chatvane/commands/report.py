"""One page for the product team, made of the other commands' answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from chatvane.commands import alert, digest, issues, mood, recommend, related, segments, topics, trend
from chatvane.commands.context import Context, Result
from chatvane.document import (
    Block,
    Buttons,
    Heading,
    Heatmap,
    Item,
    Items,
    Line,
    Link,
    Quote,
    Quotes,
    Series,
    Span,
    Strong,
    Timeline,
    spans,
)
from chatvane.records import HOUR
from chatvane.store import counts
from chatvane_analytics.mood import FEW_VOICES

_MOST_CHANNELS = 12
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MENTION = re.compile(r"(?<![\w/<])@(?!everyone\b|here\b)\w(?:[\w.-]*\w)?(?:#\d{4})?")


def run(ctx: Context, names: bool = False) -> Result:
    answers = {
        "Do next": recommend.run(ctx),
        "Issues": issues.run(ctx),
        "Topics": topics.run(ctx),
        "What comes up together": related.run(ctx),
        "Members": segments.run(ctx),
    }
    parts = {title: list(answer.document.blocks) for title, answer in answers.items()}
    alerts = alert.past(ctx)
    sections: dict[str, list[Block]] = {
        "Mood": [
            *mood.gaps(ctx),
            *trend.overview(ctx, trend.whole(mood.usual_context(ctx)), "usual", alert.marks(ctx)),
            *mood.footnotes(ctx),
        ],
        "Do next": parts.pop("Do next"),
        "Alerts": [Items(alerts)] if alerts else [],
        "Issues": parts.pop("Issues"),
        "Complaints and praise": mood.what_drives(ctx),
        "Where and when": _where_and_when(ctx),
        **parts,
    }
    blocks: list[Block] = []
    for title, section in sections.items():
        shown = [block for block in section if not isinstance(block, Buttons)]
        blocks += [Heading(title, major=True), *(shown if names else map(_nameless, shown))] if shown else []

    data = {"mood": mood.run(ctx).data}
    data |= zip(
        ("recommend", "issues", "topics", "related", "segments"),
        (a.data for a in answers.values()),
        strict=True,
    )
    document = ctx.document("Community report", blocks)
    return Result(data, replace(document, subtitle=f"{document.subtitle} · {digest.coverage(ctx)}"))


def _where_and_when(ctx: Context) -> list[Block]:
    if trend.whole(ctx).voices < FEW_VOICES:
        return []
    moods = trend.steps(ctx)
    volume = [
        Series("Unhappy at least once", [step.unhappy_people for step in moods.values()], "bad"),
        Series("Others", [step.people - step.unhappy_people for step in moods.values()]),
    ]
    return [
        mood.channel_table(ctx, _MOST_CHANNELS),
        Timeline("People who wrote", list(moods), volume, bars=True),
        _week(ctx),
    ]


def _week(ctx: Context) -> Heatmap:
    """Hours are counted from a local midnight, which keeps them whole in zones such as India's."""
    origin = trend.first_midnight(ctx)
    people = counts.people_by_step(ctx.db, ctx.scope, origin, HOUR)
    first, last = (int((time - origin) // HOUR) for time in (max(ctx.scope.since, origin), ctx.scope.until))
    cells = defaultdict(list)
    for hour in range(first, last + 1):
        local = datetime.fromtimestamp(origin + hour * HOUR, ctx.zone)
        cells[local.weekday(), local.hour].append(people.get(hour, 0))
    values = [
        [sum(seen) / len(seen) if (seen := cells[day, hour]) else None for hour in range(24)]
        for day in range(7)
    ]
    hours = [f"{hour:02}:00" for hour in range(24)]
    return Heatmap("People writing in an average hour", _WEEKDAYS, hours, values, " people")


def _nameless(block: Block) -> Block:
    """Without the names that people mention. No block ever names an author."""
    match block:
        case Items(items):
            return replace(block, items=list(map(_nameless_item, items)))
        case Quotes(quotes):
            return Quotes(_nameless_quotes(quotes))
    return block


def _nameless_item(item: Item) -> Item:
    title, detail = _nameless_line(item.title), _nameless_line(item.detail)
    return replace(item, title=title, detail=detail, quotes=_nameless_quotes(item.quotes))


def _nameless_line(line: Line) -> Sequence[Span]:
    def masked(span: Span) -> Span:
        if isinstance(span, Link | Strong):
            return replace(span, text=_mask(span.text))
        return _mask(span) if isinstance(span, str) else span

    return [masked(span) for span in spans(line) if span]


def _nameless_quotes(quotes: Iterable[Quote]) -> list[Quote]:
    return [replace(quote, text=_mask(quote.text), where=_mask(quote.where)) for quote in quotes]


def _mask(text: str) -> str:
    return _MENTION.sub("@member", text)
