"""Did the patch help? Mood and each issue, in equal windows before and after a mark."""

import math
from typing import NamedTuple

from chatvane import wording
from chatvane.commands import evidence, mark, trend, window
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Figure, Figures, Heading, Item, Items, Text, Tone
from chatvane.errors import ChatvaneError
from chatvane.pipeline import issues
from chatvane.pipeline.issues import Issue
from chatvane.records import DAY, MINUTE, Mark, Scope
from chatvane.store import counts, marks, posts
from chatvane_analytics.mood import FEW_VOICES, Mood, Voice
from chatvane_analytics.topics import change
from chatvane_analytics.topics.change import Difference, Share

_USUAL_SPAN = 7 * DAY
_LISTED = 8
# Even five reports before and none after is barely clear, so fewer can show nothing.
_FEWEST_REPORTERS = 4
_TOO_LITTLE = "too little to tell"
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "fewer": "good", "more": "bad"}


class _Shift(NamedTuple):
    issue: Issue
    difference: Difference
    verdict: str


def run(ctx: Context, name: str | None = None, span: str | None = None) -> Result:
    event = _event(ctx, name)
    length = _length(ctx, event, span)
    title = f"Before and after {event.name}"
    data: dict[str, object] = {"mark": event.name, "time": wording.iso(event.time), "seconds": length}
    if length < MINUTE:
        text = Text("There is too little to tell: comparing needs messages from both before and after it.")
        data |= {"mood": {"verdict": _TOO_LITTLE}, "issues": []}
        return Result(data, ctx.document(title, [text], dated=False))

    # A message at the very time of the mark comes after it.
    after = ctx.scope.between(event.time - window.TICK, event.time + length)
    ctx = ctx.within(after.between(after.before().since, after.until))
    voices = [counts.voices(ctx.db, side, side.since, 2 * side.length) for side in (after.before(), after)]
    moods = [Mood.of(_by_person(side)) for side in voices]
    difference, verdict = _mood_change(*voices)
    shifts = _shifts(ctx, after, moods[0].people, moods[1].people)

    blocks = _mood_blocks(ctx, moods, difference, verdict)
    if shifts:
        blocks += [Heading("Issues"), Items(list(map(_item, shifts[:_LISTED])))]
    note = f"{wording.duration(length)} on each side of {wording.moment(event.time, ctx.zone)}. Ranges are "
    note += "95% intervals, with one vote a person. Issues are compared as shares of the people who wrote."
    if others := [other.name for other in marks.read(ctx.db, ctx.scope) if other != event]:
        note += f" Also in this period: {wording.shorten(', '.join(others), 200)}."
    data["mood"] = {
        "before": trend.as_json(moods[0]),
        "after": trend.as_json(moods[1]),
        **_as_json(difference, verdict),
    }
    data["issues"] = [
        {"id": i.number, "title": i.title, "before": i.people_before, "after": i.people, **_as_json(d, said)}
        for i, d, said in shifts
    ]
    return Result(data, ctx.document(title, [*blocks, Text(note, "small")], _TONES.get(verdict, "neutral")))


def _event(ctx: Context, name: str | None) -> Mark:
    if name is None:
        if past := marks.read(ctx.db, ctx.scope.between(-math.inf, ctx.now)):
            return past[-1]
        raise ChatvaneError('Nothing is marked yet. Record an event with `mark "Patch 1.4"`, or give a date.')
    if found := mark.named(ctx, name):
        return found
    try:
        time = window.parse_time(name, ctx.now, ctx.zone)
    except ChatvaneError:
        raise ChatvaneError(f"{name[:60]!r} is neither a mark nor a time. `mark` lists the marks.") from None
    return Mark(time, wording.moment(time, ctx.zone))


def _length(ctx: Context, event: Mark, span: str | None) -> float:
    """As asked, but no longer than the stored messages allow on either side."""
    wanted = window.parse_span(span) if span else _USUAL_SPAN
    if not wanted:
        raise ChatvaneError(f"{span!r:.40} is not a span. Use 90m, 24h or 7d.")
    oldest, newest = posts.extent(ctx.db, ctx.scope) or (event.time, event.time)
    return max(min(wanted, event.time - oldest, newest - event.time), 0)


def _by_person(voices: list[Voice]) -> list[Voice]:
    """One voice for each person, wherever they wrote, since an interval needs independent votes."""
    merged: dict[str, Voice] = {}
    for voice in voices:
        if known := merged.get(voice.person):
            voice = Voice(0, 0, voice.person, *(a + b for a, b in zip(known[3:], voice[3:], strict=True)))
        merged[voice.person] = voice
    return list(merged.values())


def _mood_change(before: list[Voice], after: list[Voice]) -> tuple[Difference | None, str]:
    votes = [[(v.positive - v.negative) / v.messages for v in _by_person(side)] for side in (before, after)]
    if min(map(len, votes)) < FEW_VOICES:
        return None, _TOO_LITTLE
    difference = change.of_means(*votes)
    if not difference.clear:
        return difference, "no clear change"
    return difference, "better" if difference.value > 0 else "worse"


def _mood_blocks(ctx: Context, moods: list[Mood], difference: Difference | None, verdict: str) -> list[Block]:
    before, after = moods
    if difference is None:
        wrote = f"{wording.people(before.people)} wrote before it and {after.people:,} after"
        return [Text(f"There is too little to tell about mood: {wrote}.")]
    figures = [
        Figure(f"Mood {side}", trend.signed(m.net), f"{wording.people(m.people)}, {m.negative:.0f}% negative")
        for side, m in (("before", before), ("after", after))
    ]
    note = f"{verdict}; {_range(difference)}"
    figures.append(
        Figure("Change", trend.signed(100 * difference.value), note, _TONES.get(verdict, "neutral"))
    )
    return [Figures(figures), *trend.chart(ctx, before)]


def _shifts(ctx: Context, after: Scope, active_before: int, active_after: int) -> list[_Shift]:
    """Clear changes first, then the issues of the most people."""
    shifts = []
    for issue in issues.find(ctx.db, ctx.config, after).issues:
        reporters = issue.people + issue.people_before
        if issue.status == "muted" or reporters < 2:
            continue
        difference = change.of_shares(
            Share(issue.people_before, active_before), Share(issue.people, active_after)
        )
        if reporters < _FEWEST_REPORTERS or min(active_before, active_after) < FEW_VOICES:
            verdict = _TOO_LITTLE
        else:
            verdict = ("more" if difference.value > 0 else "fewer") if difference.clear else "no clear change"
        shifts.append(_Shift(issue, difference, verdict))
    return sorted(shifts, key=lambda s: (s.verdict not in _TONES, -s.issue.people - s.issue.people_before))


def _item(shift: _Shift) -> Item:
    issue, difference, verdict = shift
    detail = f"{issue.people_before} → {wording.people(issue.people)} · {verdict}"
    if verdict != _TOO_LITTLE:
        detail += f" ({_range(difference)})"
    tone = _TONES.get(verdict, "neutral") if issue.kind == "problem" else "neutral"
    return Item(f"Issue {issue.number}: {issue.title}", detail, evidence.quotes(issue.typical), tone)


def _range(difference: Difference) -> str:
    return f"{trend.signed(100 * difference.low)} to {trend.signed(100 * difference.high)} points"


def _as_json(difference: Difference | None, verdict: str) -> dict[str, object]:
    value, *interval = [round(100 * part, 1) for part in difference] if difference else [None]
    return {"change": value, "interval": interval or None, "verdict": verdict}
