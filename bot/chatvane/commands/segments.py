"""How many members are new, core, drifting or gone. It gives totals only, and none under five."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple, get_args

from chatvane import wording
from chatvane.commands import trend
from chatvane.commands.context import Context, Result
from chatvane.document import Bars, Block, Heading, Item, Items, Series, Text
from chatvane.records import DAY
from chatvane.store import activity, posts
from chatvane_analytics.segments import Member, Name, Segments

_SMALLEST = 5
# A member's standing rests on this many periods, so the one before needs one more.
_PERIODS = 3
_MOST_MOVES = 5
_ACTIONS: dict[Name, str] = {
    "champions": "They carry the conversation: thank them, and ask them first about plans.",
    "regulars": "They drop in now and then: a regular event gives them a reason to return.",
    "new": "They are deciding whether to stay: make sure that their first messages get a reply.",
    "at risk": "They used to come back and have gone quiet: post what is new, where they used to write.",
    "hibernating": "They wrote a little and left: only big news will bring them back.",
}


class Group(NamedTuple):
    name: Name
    members: list[Member]
    before: int | None
    """None if under five."""

    @property
    def mood(self) -> float:
        return 100 * fmean(member.positive - member.negative for member in self.members)


def run(ctx: Context) -> Result:
    end = ctx.scope.until
    oldest, _ = posts.extent(ctx.db, ctx.scope.between(0, end)) or (end, end)
    period = min(ctx.scope.length, (end - oldest) / (_PERIODS + 1))
    now, before = (_members(ctx, until, period) if period >= DAY else {} for until in (end, end - period))
    groups: list[Group] = []
    moves: list[tuple[Name, Name, int]] = []
    if len(now) >= _SMALLEST:
        model = Segments([*now.values(), *before.values()])
        named, earlier = (
            dict(zip(found, model.name(list(found.values())), strict=True)) for found in (now, before)
        )
        groups, moves = _groups(now, named, earlier), _moves(named, earlier)
    data = {
        "until": wording.iso(end),
        "period_days": round(period / DAY, 1),
        "segments": [_as_json(group, period) for group in groups],
        "moves": [{"from": old, "to": new, "people": people} for old, new, people in moves],
    }
    blocks = _blocks(ctx, groups, moves, period) if groups else [Text(_too_little(period))]
    shown = ctx.within(ctx.scope.between(end - period, end))
    return Result(data, shown.document("Segments", blocks, dated=bool(groups)))


def _members(ctx: Context, until: float, period: float) -> dict[str, Member]:
    return activity.members(ctx.db, ctx.scope.between(until - _PERIODS * period, until), period)


def _groups(
    members: Mapping[str, Member], named: Mapping[str, Name], earlier: Mapping[str, Name]
) -> list[Group]:
    sizes = {name: size for name, size in Counter(earlier.values()).items() if size >= _SMALLEST}
    groups = (
        Group(name, [member for author, member in members.items() if named[author] == name], sizes.get(name))
        for name in get_args(Name)
    )
    return [group for group in groups if len(group.members) >= _SMALLEST]


def _moves(named: Mapping[str, Name], earlier: Mapping[str, Name]) -> list[tuple[Name, Name, int]]:
    moved = Counter(
        (earlier[author], name) for author, name in named.items() if earlier.get(author, name) != name
    )
    return [(old, new, people) for (old, new), people in moved.most_common() if people >= _SMALLEST]


def _blocks(
    ctx: Context, groups: Sequence[Group], moves: Sequence[tuple[Name, Name, int]], period: float
) -> list[Block]:
    span = wording.duration(period)
    blocks: list[Block] = [Items([_item(group, period) for group in groups])]
    if moves:
        lines = (f"{old.capitalize()} → {new}: {people:,}" for old, new, people in moves[:_MOST_MOVES])
        blocks += [Heading(f"Largest moves in the last {span}"), Text(" · ".join(lines))]
    sizes = [Series("People", [len(group.members) for group in groups])]
    blocks.append(Bars("People in each segment", [group.name.capitalize() for group in groups], sizes))
    note = (
        f"Members who wrote in the last {wording.duration(_PERIODS * period)}, staff aside, against "
        f"{span} earlier. Groups and moves of fewer than {_SMALLEST} people are left out."
    )
    if period < ctx.scope.length:
        note += " The period is a quarter of the stored history, which is too short for the whole window."
    return [*blocks, Text(note, "small")]


def _item(group: Group, period: float) -> Item:
    size = len(group.members)
    title = f"{group.name.capitalize()}: {wording.people(size)}"
    if group.before is not None:
        title += f" ({trend.signed(size - group.before)})" if size != group.before else " (no change)"
    days, value, silent = _typical(group, period)
    received = wording.count(value, "reply or reaction", "replies and reactions")
    last = wording.count(round(silent / DAY), "day")
    facts = (
        f"Typically {wording.count(days, 'active day')}, {received}, and {last} since they wrote. "
        f"Mood {trend.signed(group.mood)}."
    )
    return Item(
        title, f"{facts} {_ACTIONS[group.name]}", tone="warning" if group.name == "at risk" else "neutral"
    )


def _typical(group: Group, period: float) -> tuple[int, int, float]:
    """The median days with a message, value, and seconds of silence."""
    days = round(median(member.days for member in group.members))
    value = round(median(member.value for member in group.members))
    return days, value, period * median(member.silent for member in group.members)


def _too_little(period: float) -> str:
    if period < DAY:
        return (
            f"Too little data: segments need a window of a day or more, and {_PERIODS + 1} days of messages."
        )
    return (
        f"Too little data: no group has {_SMALLEST} or more members. Messages without an author don't count."
    )


def _as_json(group: Group, period: float) -> dict[str, object]:
    days, value, silent = _typical(group, period)
    return {
        "name": group.name,
        "people": len(group.members),
        "people_before": group.before,
        "recency_days": round(silent / DAY),
        "frequency_days": days,
        "value": value,
        "mood": round(group.mood),
        "action": _ACTIONS[group.name],
    }
