"""How people feel, where, against the usual, and what drives it."""

from collections import defaultdict
from collections.abc import Sequence

from chatvane import wording
from chatvane.commands import trend
from chatvane.commands.context import Context, Result
from chatvane.commands.drivers import Sample, best_quotes
from chatvane.document import Block, Heading, Items, Quotes, Table, Text
from chatvane.records import DAY
from chatvane.store import places
from chatvane_analytics.mood import FEW_VOICES, Mood, Voice, change
from chatvane_analytics.sentiment.score import Label

# "Usual" is the four weeks before the window or, for a longer window, as long again.
_USUAL = 28 * DAY
_MOST_CHANNELS = 6
_SIDES: dict[Label, tuple[str, int]] = {"negative": ("Unhappy about", 3), "positive": ("Pleased with", 2)}


def run(ctx: Context) -> Result:
    voices = trend.daily_voices(ctx, ctx.scope)
    earlier = trend.daily_voices(ctx, ctx.scope.before(max(_USUAL, ctx.scope.length)))
    now, usual = Mood.of(voices), Mood.of(earlier)
    channels, usual_by_channel = by_channel(ctx, voices), by_channel(ctx, earlier)
    moods = trend.steps(ctx, now.voices)
    sample = Sample(ctx, now.messages)
    subjects = {label: sample.subjects(label, limit) for label, (_, limit) in _SIDES.items()}

    blocks = trend.overview(ctx, now, usual, "usual", moods)
    if len(channels) > 1 and now.voices >= FEW_VOICES:
        blocks += [Heading("Where"), _channel_table(channels, usual_by_channel)]
    for label, (heading, limit) in _SIDES.items():
        if subjects[label]:
            blocks += [Heading(heading), Items([sample.item(subject) for subject in subjects[label]])]
        elif quotes := best_quotes((post for post in sample.posts if post.label == label), limit):
            blocks += [Heading(f"Most {label}"), Quotes(quotes)]
    blocks += _footnotes(sample)

    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        **trend.as_json(now),
        "usual": trend.as_json(usual) if usual.voices else None,
        "change": change(now, usual),
        "channels": [{"channel": name, **trend.as_json(mood)} for name, mood in channels.items()],
        "steps": [{"time": wording.iso(time), **trend.as_json(mood)} for time, mood in moods.items()],
        "drivers": [
            {"subject": s.name, "label": label, "people": s.people, "message_ids": [p.id for p in s.posts]}
            for label, found in subjects.items()
            for s in found
        ],
    }
    return Result(data, ctx.document("Mood", blocks, trend.TONES[change(now, usual)]))


def by_channel(ctx: Context, voices: Sequence[Voice]) -> dict[str, Mood]:
    """The busiest channel first. A thread counts toward its channel."""
    where = places.by_pk(ctx.db, {voice.place for voice in voices})
    grouped = defaultdict(list)
    for voice in voices:
        grouped[where[voice.place].channel or "imported"].append(voice)
    moods = {name: Mood.of(heard) for name, heard in grouped.items()}
    return dict(sorted(moods.items(), key=lambda pair: (-pair[1].people, pair[0])))


def _channel_table(channels: dict[str, Mood], usual: dict[str, Mood]) -> Table:
    """The busiest channels, after any whose mood has changed."""
    rows = []
    for name, mood in channels.items():
        before, enough = usual.get(name, Mood()), mood.people >= FEW_VOICES
        moved = change(mood, before) if enough else None
        was = trend.signed(before.net) if moved else ""
        was += f", now {moved}" if moved in ("better", "worse") else ""
        rows.append((f"#{name}", f"{mood.people:,}", trend.signed(mood.net) if enough else "too few", was))
    rows = sorted(rows, key=lambda row: "now" not in row[3])[:_MOST_CHANNELS]
    width = 4 if any(row[3] for row in rows) else 3
    return Table(("Channel", "People", "Mood", "Usual")[:width], [row[:width] for row in rows])


def _footnotes(sample: Sample) -> list[Block]:
    if not sample.posts:
        return []
    note = "Mood is positive less negative. Each person has one vote a day in each channel or thread."
    foreign = sum(post.foreign and post.label == "neutral" for post in sample.posts) / len(sample.posts)
    if foreign >= 0.05:
        note += (
            f" {foreign:.0%} of messages are not in English, and count as neutral unless an LLM reads them."
        )
    return [Text(note, "small")]
