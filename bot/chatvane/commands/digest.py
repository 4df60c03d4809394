"""One screen on a period: its mood, what to do next, and the evidence."""

from collections.abc import Sequence
from dataclasses import replace

from chatvane import wording
from chatvane.commands import alert, drivers, evidence, issues, recommend, topics, trend, unanswered
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Figures, File, Heading, Item, Items, Text, words_of
from chatvane.pipeline import health
from chatvane.records import DAY, HOUR
from chatvane.store import counts, places
from chatvane_analytics.mood import FEW_VOICES, change

_PERIODS = {DAY: ("Daily digest", "the day before"), 7 * DAY: ("Weekly digest", "the week before")}
_MOST_LISTED = 3
_MOST_ASIDES = 2
# Below this many messages, a period with nothing to report is a quiet one.
_QUIET = 20
# A topic is loved when this many people praise it and its mood reaches these points.
_LEAST_PRAISE, _LOVED = 3, 20


def run(ctx: Context, report: bool = False) -> Result:
    title, against = next(
        (names for length, names in _PERIODS.items() if abs(ctx.scope.length - length) <= HOUR),
        ("Digest", "the period before"),
    )
    now, before = trend.whole(ctx), trend.whole(ctx.within(ctx.scope.before()))
    sections = {
        "Do next": _brief(ctx, recommend.items(ctx, _MOST_LISTED)),
        "Alerts": _brief(ctx, alert.past(ctx)[:_MOST_LISTED]),
        "Top issues": _brief(ctx, issues.items(ctx, "problem", _MOST_LISTED), links=3),
        "Top requests": _brief(ctx, issues.items(ctx, "request", _MOST_ASIDES)),
        "What people loved": replace(_brief(ctx, loved(ctx, 1)), quoted=1),
        "Rising topics": _brief(ctx, topics.rising(ctx, _MOST_ASIDES)),
        "Unanswered": _brief(ctx, unanswered.items(ctx, _MOST_ASIDES)),
    }
    gaps = health.gaps(ctx.db, ctx.scope, ctx.zone)
    quiet = now.messages < _QUIET and not any(section.items for section in sections.values())

    blocks: list[Block] = [Text(gap, "warning") for gap in gaps]
    if quiet or now.voices < FEW_VOICES:
        # Beside a gap, silence may not be calm.
        verdict = "Seen" if gaps else "All quiet" if quiet else "Quiet"
        blocks.append(Text(f"{verdict}: {trend.volume(now) if now.messages else 'no messages'}."))
    else:
        blocks += [
            Figures([trend.headline(now, before, against)]),
            *trend.chart(ctx, trend.whole(trend.usual(ctx)), alert.marks(ctx)),
        ]
    for heading, section in sections.items():
        blocks += [Heading(heading), section] if section.items else []
    blocks += _earlier(ctx) if quiet else [Text(coverage(ctx), "small")]
    if report:
        from chatvane.commands.report import run as full_report

        blocks.append(File("report.html", full_report(ctx).document))

    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "quiet": quiet,
        "mood": trend.as_json(now),
        "before": trend.as_json(before) if before.voices else None,
        "sections": {heading: as_json(ctx, section.items) for heading, section in sections.items()},
        "gaps": gaps,
    }
    return Result(data, ctx.document(title, blocks, trend.TONES[change(now, before)]))


def loved(ctx: Context, limit: int) -> list[Item]:
    """The topics that pleased the most people or, without any, the praise that others most agreed with."""
    liked = []
    for topic in topics.findings(ctx).topics:
        praise = drivers.best(filter(drivers.is_praise, topic.posts))
        mood = evidence.mood(topic.posts)
        if len(praise) >= _LEAST_PRAISE and mood.net >= _LOVED:
            detail = (
                f"{len(praise)} of {wording.people(topic.people)} praised it · mood {trend.signed(mood.net)}"
            )
            liked.append(
                (len(praise) * mood.net, Item(topic.title, detail, drivers.best_quotes(praise), "good"))
            )
    if liked:
        return [item for _, item in sorted(liked, key=lambda pair: -pair[0])[:limit]]
    return [
        Item(
            f"A post in {post.place.label}",
            wording.count(post.reactions, "reaction") if post.reactions else "",
            drivers.best_quotes([post]),
            "good",
        )
        for post in drivers.best(filter(drivers.is_praise, topics.findings(ctx).read))[:limit]
    ]


def _brief(ctx: Context, items: Sequence[Item], links: int = 1) -> Items:
    """Each with its first two facts and no quote, which keeps the digest to a screen."""

    def brief(item: Item) -> Item:
        facts = words_of(item.detail, ctx.zone).split(" · ")
        return replace(item, detail=" · ".join(facts[:2]), quotes=item.quotes[:links])

    return Items(list(map(brief, items)), quoted=0)


def _earlier(ctx: Context) -> list[Block]:
    """An imported archive often trails off, and its last week is all that a bare `digest` covers."""
    if ctx.window_given or ctx.caller:
        return []
    earlier = counts.stored(ctx.db, ctx.scope.between(0, ctx.scope.since)).messages
    hint = f"{earlier:,} earlier messages are stored. Try `--since 90d` or `--since all`."
    return [Text(hint, "small", hint=True)] if earlier >= _QUIET else []


def coverage(ctx: Context) -> str:
    stored, now = counts.stored(ctx.db, ctx.scope), trend.whole(ctx)
    heard = places.by_pk(ctx.db, {voice.place for voice in trend.heard(ctx)})
    channels = wording.count(len({place.channel_pk for place in heard.values()}), "channel")
    line = f"Covers {trend.volume(now)} in {channels}."
    if stored.from_bots:
        line += f" Leaves out {stored.from_bots:,} from bots."
    if stored.waiting:
        line += f" {stored.waiting:,} more have not been scored yet."
    return line


def as_json(ctx: Context, items: Sequence[Item]) -> list[dict[str, object]]:
    return [
        {
            "title": words_of(item.title, ctx.zone),
            "detail": words_of(item.detail, ctx.zone),
            "messages": [{"text": q.text, "time": wording.iso(q.time), "url": q.url} for q in item.quotes],
        }
        for item in items
    ]
