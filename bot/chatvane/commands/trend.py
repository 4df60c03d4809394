"""Mood as figures and over time, as `mood`, `search`, `digest` and `report` show it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from statistics import median

from chatvane import wording
from chatvane.commands.context import Context, once
from chatvane.commands.window import TICK
from chatvane.document import Block, Figure, Figures, Series, Text, Timeline, Tone
from chatvane.records import DAY, HOUR, MINUTE, Mark, Scope
from chatvane.store import counts, marks, totals
from chatvane_analytics.mood import FEW_VOICES, Change, Mood, Voice, change

_STEPS = (10 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY)
_LONG_STEP = 7 * DAY
_MOST_STEPS, _FEWEST_STEPS = 100, 8
# With fewer people in a step, a line of shares is mostly noise.
_VOICES_A_STEP = 30
TONES: dict[Change | None, Tone] = {"better": "good", "worse": "bad", "same": "neutral", None: "neutral"}


def first_midnight(ctx: Context) -> float:
    """The local midnight that starts the window's first day."""
    start = datetime.fromtimestamp(max(ctx.scope.since + 2 * TICK, 0), ctx.zone)
    return start.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def daily_voices(ctx: Context, scope: Scope) -> list[Voice]:
    """Days are counted from the window's start, so that 24 hours are one day whenever they begin."""
    return counts.voices(ctx.db, scope, scope.since, DAY + TICK)


@once
def heard(ctx: Context) -> list[Voice]:
    return daily_voices(ctx, ctx.scope)


@once
def whole(ctx: Context) -> Mood:
    """The window's mood, with that of its messages that have expired."""
    return _with_expired(Mood.of(heard(ctx)), totals.read(ctx.db, ctx.scope))


def usual(ctx: Context) -> Context:
    """The four weeks before the window or, for a longer window, as long again."""
    return ctx.within(ctx.scope.before(max(28 * DAY, ctx.scope.length)))


def _with_expired(mood: Mood, expired: Iterable[totals.Total]) -> Mood:
    for total in expired:
        mood = mood.plus(total.messages, total.voices, total.negative_votes, total.positive_votes)
    return mood


def step_for(scope: Scope, most: float) -> float:
    """The finest round step of which the window holds at most `most`."""
    fits = (step for step in _STEPS if scope.length / step <= most + 0.5)
    return next(fits, _STEPS[-1] * math.ceil(scope.length / (_STEPS[-1] * most)))


def by_step(
    ctx: Context, voices: Iterable[Voice], origin: float, step: float, expired: Iterable[totals.Total] = ()
) -> dict[float, Mood]:
    """The mood in each step of the window, by the step's start on the local clock."""
    grouped, kept = defaultdict(list), defaultdict(list)
    for voice in voices:
        grouped[voice.step].append(voice)
    for total in expired:
        kept[int((total.time - origin) / step)].append(total)
    first, last = (int((time - origin) / step) for time in (ctx.scope.since + 2 * TICK, ctx.scope.until))
    start = datetime.fromtimestamp(origin, ctx.zone)

    def begins(n: int) -> float:
        # Whole days follow the calendar, so that they keep their dates when the clocks change.
        return (start + timedelta(seconds=n * step)).timestamp() if step >= DAY else origin + n * step

    return {begins(n): _with_expired(Mood.of(grouped[n]), kept[n]) for n in range(min(first, last), last + 1)}


@once
def steps(ctx: Context) -> dict[float, Mood]:
    """The window's mood in steps as fine as its number of voices allows."""
    origin, expired = first_midnight(ctx), totals.read(ctx.db, ctx.scope)
    step = step_for(ctx.scope, min(max(whole(ctx).voices / _VOICES_A_STEP, _FEWEST_STEPS), _MOST_STEPS))
    step = max(step, DAY) if expired else step
    if step < _LONG_STEP:
        return by_step(ctx, counts.voices(ctx.db, ctx.scope, origin, step), origin, step, expired)
    # Such steps can be made of the days already counted, which spares a second pass over an archive.
    days = round(step / DAY)
    return by_step(ctx, (Voice(v.step // days, *v[1:]) for v in heard(ctx)), origin, step, expired)


def chart(ctx: Context, before: Mood, alerts: Sequence[Mark] = ()) -> list[Timeline]:
    """Nothing, unless two steps have enough people to join with a line."""
    moods = steps(ctx)
    # A step with far fewer voices than most, such as a sliver at either end, would make a false peak.
    least = max(FEW_VOICES, median(mood.voices for mood in moods.values()) / 5)
    known = [mood if mood.voices >= least else None for mood in moods.values()]
    series = [
        Series("Negative", [round(mood.negative, 1) if mood else None for mood in known], "bad"),
        Series("Positive", [round(mood.positive, 1) if mood else None for mood in known], "good"),
    ]
    level = round(before.negative, 1) if before.voices >= FEW_VOICES else None
    marked = marks.read(ctx.db, ctx.scope)
    timeline = Timeline("Mood over time", list(moods), series, "%", usual=level, marks=marked, alerts=alerts)
    return [timeline] if len(known) - known.count(None) > 1 else []


def signed(number: float) -> str:
    return f"{round(number):+}".replace("-", "−") if round(number) else "0"


def headline(now: Mood, before: Mood, against: str) -> Figure:
    """`against` names `before`, as in "usual" or "the period before"."""
    moved = change(now, before)
    words = {"better": "better than", "worse": "worse than", "same": "no clear change from"}
    compared = f"{words[moved]} {against} ({signed(before.net)})" if moved else "on a scale of −100 to +100"
    return Figure("Mood", signed(now.net), compared, TONES[moved])


def overview(ctx: Context, alerts: Sequence[Mark] = ()) -> list[Block]:
    """The figures and their chart or, with too few people for shares, a sentence."""
    now = whole(ctx)
    if not now.messages:
        return [Text("Nobody wrote anything in this window.")]
    if now.voices < FEW_VOICES:
        felt = f"{now.unhappy_people} unhappy, {now.happy_people} pleased"
        return [Text(f"Too few to give a mood: {volume(now)}, {felt}.")]
    figures = [
        headline(now, whole(usual(ctx)), "usual"),
        Figure("Positive", f"{now.positive:.0f}%", f"{wording.people(now.happy_people)}, at least once"),
        Figure("Negative", f"{now.negative:.0f}%", f"{wording.people(now.unhappy_people)}, at least once"),
        Figure("People", f"{now.people:,}", wording.count(now.messages, "message")),
    ]
    return [Figures(figures), *chart(ctx, whole(usual(ctx)), alerts)]


def volume(mood: Mood) -> str:
    return f"{wording.count(mood.messages, 'message')} from {wording.people(mood.people)}"


def as_json(mood: Mood) -> dict[str, float]:
    counted = {name: value for name, value in asdict(mood).items() if not name.endswith("_votes")}
    return counted | {name: round(getattr(mood, name), 1) for name in ("net", "positive", "negative")}
