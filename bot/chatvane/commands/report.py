"""One page for the product team, made of the other commands' answers."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from chatvane import wording
from chatvane.commands import alert, digest, issues, mood, recommend, related, segments, topics, trend
from chatvane.commands.context import Context, Result
from chatvane.commands.nameless import nameless
from chatvane.document import (
    Block,
    Chart,
    Figure,
    Figures,
    Heading,
    Heatmap,
    Items,
    Series,
    Timeline,
    words_of,
)
from chatvane.pipeline.issues import Issue
from chatvane.pipeline.topics import Topic
from chatvane.records import HOUR
from chatvane.store import counts
from chatvane_analytics.mood import FEW_VOICES

_MOST_CHANNELS = 12
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def run(ctx: Context, names: bool = False) -> Result:
    commands = {"recommend": recommend.run, "issues": issues.run, "topics": topics.run}
    answers = {name: command(ctx) for name, command in commands.items()}
    answers |= {"related": related.run(ctx), "segments": segments.run(ctx), "mood": mood.run(ctx)}
    alerts = alert.past(ctx)
    sections: dict[str, Sequence[Block]] = {
        "At a glance": [
            *mood.gaps(ctx),
            *trend.overview(ctx, alert.marks(ctx)),
            *_headlines(ctx),
            *mood.footnotes(ctx),
        ],
        "Do next": _folded(answers["recommend"]),
        "Alerts": [Items(alerts)] if alerts else [],
        "Issues": answers["issues"].document.blocks,
        "Topics": _folded(answers["topics"]),
        "Complaints and praise": mood.what_drives(ctx),
        "Where and when": _where_and_when(ctx),
        "Related terms": _folded(answers["related"]),
        "Members": _folded(answers["segments"]),
    }
    blocks: list[Block] = []
    for title, section in sections.items():
        if section:
            blocks += [Heading(title, major=True), *(section if names else map(nameless, section))]
    document = ctx.document("Community report", blocks)
    data = {name: answer.data for name, answer in answers.items()}
    return Result(data, replace(document, subtitle=f"{document.subtitle} · {digest.coverage(ctx)}"))


def _folded(answer: Result) -> list[Block]:
    """Its charts first, and its messages a click away."""
    blocks = sorted(answer.document.blocks, key=lambda block: not isinstance(block, Chart))
    return [replace(block, quoted=0) if isinstance(block, Items) else block for block in blocks]


def _headlines(ctx: Context) -> list[Block]:
    """The first of each list, for a reader who goes no further."""
    found = issues.find(ctx)
    groups: dict[str, Sequence[Issue | Topic]] = {
        "Biggest problem": [issue for issue in found if issue.kind == "problem"],
        "Most wanted": [issue for issue in found if issue.kind == "request"],
        "Most discussed": [topic for topic in topics.findings(ctx).topics if topic.posts],
    }
    figures = [
        Figure(label, first.title, wording.people(first.people))
        for label, ranked in groups.items()
        for first in ranked[:1]
    ]
    figures += [
        Figure("Most loved", words_of(item.title, ctx.zone), words_of(item.detail, ctx.zone), "good")
        for item in digest.loved(ctx, 1)
    ]
    return [Figures(figures)] if figures else []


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
    steps = pd.RangeIndex(first, last + 1)
    local = pd.to_datetime(origin + steps * HOUR, unit="s", utc=True).tz_convert(ctx.zone)
    means = pd.Series([people.get(step, 0) for step in steps]).groupby([local.day_of_week, local.hour]).mean()
    cells = means.to_dict()
    values = [[cells.get((day, hour)) for hour in range(24)] for day in range(7)]
    hours = [f"{hour:02}:00" for hour in range(24)]
    return Heatmap("People writing in an average hour", _WEEKDAYS, hours, values, " people")
