"""How people feel, where, against the usual, and what drives it."""

from collections import defaultdict
from collections.abc import Sequence

from chatvane import wording
from chatvane.commands import drivers, trend
from chatvane.commands.context import Context, Result, once
from chatvane.document import Block, Heading, Item, Items, Quotes, Table, Text
from chatvane.pipeline import health
from chatvane.store import aspects, places
from chatvane_analytics.mood import FEW_VOICES, Mood, Voice, change
from chatvane_analytics.sentiment.score import Label

_MOST_CHANNELS = 6
_SIDES: dict[Label, tuple[str, int]] = {"negative": ("Unhappy about", 3), "positive": ("Pleased with", 2)}


def run(ctx: Context) -> Result:
    now, usual = trend.whole(ctx), trend.whole(trend.usual(ctx))
    channels = _channels(ctx)

    blocks = [*gaps(ctx), *trend.overview(ctx)]
    if len(channels) > 1 and now.voices >= FEW_VOICES:
        blocks += [Heading("Where"), channel_table(ctx, _MOST_CHANNELS)]
    blocks += what_drives(ctx)
    blocks += footnotes(ctx)

    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        **trend.as_json(now),
        "usual": trend.as_json(usual) if usual.voices else None,
        "change": change(now, usual),
        "channels": [{"channel": name, **trend.as_json(mood)} for name, mood in channels.items()],
        "steps": [
            {"time": wording.iso(time), **trend.as_json(mood)} for time, mood in trend.steps(ctx).items()
        ],
        "aspects": [
            {"name": a.name, "unhappy_people": a.unhappy_people, "happy_people": a.happy_people}
            for a in _aspects(ctx)
        ],
        "drivers": [
            {"subject": s.name, "label": label, "people": s.people, "message_ids": [p.id for p in s.posts]}
            for label, found in _subjects(ctx).items()
            for s in found
        ],
    }
    return Result(data, ctx.document("Mood", blocks, trend.TONES[change(now, usual)]))


def gaps(ctx: Context) -> list[Block]:
    return [Text(gap, "warning") for gap in health.gaps(ctx.db, ctx.scope, ctx.zone)]


def what_drives(ctx: Context) -> list[Block]:
    """The subjects of each mood or, where none stands out, its clearest messages."""
    sample = drivers.sample(ctx)
    blocks: list[Block] = []
    for label, (heading, limit) in _SIDES.items():
        if subjects := _subjects(ctx)[label]:
            blocks += [Heading(heading), Items([sample.item(subject) for subject in subjects])]
        elif quotes := drivers.best_quotes((post for post in sample.posts if post.label == label), limit):
            blocks += [Heading(f"Most {label}"), Quotes(quotes)]
    if judged := _aspects(ctx):
        blocks += [Heading("In mixed or unclear messages"), Items(list(map(_aspect_item, judged)), quoted=0)]
    return blocks


@once
def _subjects(ctx: Context) -> dict[Label, list[drivers.Subject]]:
    return {label: drivers.sample(ctx).subjects(label, limit) for label, (_, limit) in _SIDES.items()}


@once
def _aspects(ctx: Context) -> list[aspects.Aspect]:
    return aspects.read(ctx.db, ctx.scope)


def _aspect_item(aspect: aspects.Aspect) -> Item:
    detail = f"{aspect.unhappy_people} unhappy, {aspect.happy_people} pleased"
    return Item(aspect.name.capitalize(), detail, drivers.best_quotes(aspect.examples))


def by_channel(ctx: Context, voices: Sequence[Voice]) -> dict[str, Mood]:
    """The busiest channel first. A thread counts toward its channel."""
    where = places.by_pk(ctx.db, {voice.place for voice in voices})
    grouped = defaultdict(list)
    for voice in voices:
        grouped[where[voice.place].channel or "imported"].append(voice)
    moods = {name: Mood.of(heard) for name, heard in grouped.items()}
    return dict(sorted(moods.items(), key=lambda pair: (-pair[1].people, pair[0])))


@once
def _channels(ctx: Context) -> dict[str, Mood]:
    return by_channel(ctx, trend.heard(ctx))


def channel_table(ctx: Context, limit: int) -> Table:
    """The busiest channels, after any whose mood has changed."""
    channels, usual = _channels(ctx), _channels(trend.usual(ctx))
    rows = []
    for name, mood in channels.items():
        before, enough = usual.get(name, Mood()), mood.people >= FEW_VOICES
        moved = change(mood, before) if enough else None
        was = trend.signed(before.net) if moved else ""
        was += f", now {moved}" if moved in ("better", "worse") else ""
        rows.append((f"#{name}", f"{mood.people:,}", trend.signed(mood.net) if enough else "too few", was))
    rows = sorted(rows, key=lambda row: "now" not in row[3])[:limit]
    width = 4 if any(row[3] for row in rows) else 3
    return Table(("Channel", "People", "Mood", "Usual")[:width], [row[:width] for row in rows])


def footnotes(ctx: Context) -> list[Block]:
    if not trend.whole(ctx).messages:
        return []
    note = "Mood is positive less negative. Each person has one vote a day in each channel or thread."
    posts = drivers.sample(ctx).posts
    foreign = sum(post.foreign and post.label == "neutral" for post in posts) / (len(posts) or 1)
    if foreign >= 0.05:
        note += (
            f" {foreign:.0%} of messages are not in English, and count as neutral unless an LLM reads them."
        )
    if expired := trend.whole(ctx).messages - sum(voice.messages for voice in trend.heard(ctx)):
        note += f" For {wording.count(expired, 'expired message')}, only the mood is known, not the people."
    return [Text(note, "small")]
