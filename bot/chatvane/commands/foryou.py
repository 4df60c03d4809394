"""Live threads and channels that a member has not joined and may like. Nothing about them is stored."""

from collections.abc import Mapping, Sequence

from chatvane import wording
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Heading, Item, Items, Link, Text
from chatvane.records import DAY, StoredPlace
from chatvane.store import activity, places
from chatvane_analytics.recommend.blend import LIVE_DAYS, Recommender, Spot, Suggestion
from chatvane_analytics.recommend.history import History

# Older visits count for little, and reading this many keeps an answer within 200 ms.
MOST_MESSAGES = 30_000
_THREADS, _CHANNELS = 5, 2
_ANYBODY = ""
_NOTHING = f"Too little to suggest: no other thread or channel was active in the last {LIVE_DAYS} days."

Places = Mapping[int, StoredPlace]


def run(ctx: Context, member: Sequence[str] = ()) -> Result:
    members = [ctx.caller] if ctx.caller else list(dict.fromkeys(name.strip() for name in member))
    history = History(activity.visits(ctx.db, ctx.scope, members, MOST_MESSAGES), ctx.scope.until)
    pks = history.places.tolist()
    where = places.by_pk(ctx.db, pks)
    recommender = Recommender(history, [_spot(where[pk]) for pk in pks]) if pks else None
    blocks: list[Block] = []
    found = {}
    for name in members or [_ANYBODY]:
        suggestions = _suggest(recommender, name) if recommender else []
        found[name] = [_as_json(suggestion, where) for suggestion in suggestions]
        if len(members) > 1:
            blocks.append(Heading(f"Member {name}"))
        blocks.append(Items([_item(one, where) for one in suggestions]) if suggestions else Text(_NOTHING))
        if suggestions and name not in history.members:
            blocks.append(Text(_why_popular(ctx, name), "small"))
    data = {"members": found} if members else {"members": {}, "popular": found[_ANYBODY]}
    return Result(data, ctx.document("For you", blocks, dated=False))


def _spot(place: StoredPlace) -> Spot:
    return Spot(place.thread or place.channel, place.channel_pk, place.thread is not None, place.solved)


def _suggest(recommender: Recommender, member: str) -> list[Suggestion]:
    threads = recommender.suggest(member, _THREADS, threads=True)
    return threads + recommender.suggest(member, max(_CHANNELS, _THREADS - len(threads)), threads=False)


def _why_popular(ctx: Context, member: str) -> str:
    if ctx.caller:
        return "These are the liveliest places. Suggestions become your own once you have written somewhere."
    if member == _ANYBODY:
        return "These are the liveliest places. Give --member an author's id for that member's suggestions."
    return (
        f"These are the liveliest places, as no message has the author {member}. `export` shows authors' ids."
    )


def _reason(suggestion: Suggestion, where: Places) -> str:
    if suggestion.people:
        life = f"{wording.people(suggestion.people)} wrote here this week."
    else:
        life = f"Last active {wording.duration(suggestion.idle_days * DAY)} ago."
    if suggestion.like is not None:
        like = where[suggestion.like]
        return f"Like “{wording.shorten(like.thread or like.label, 60)}”, where you have written. {life}"
    if suggestion.neighbours:
        return f"People from your conversations are here too. {life}"
    if suggestion.own_channel:
        return f"You have written elsewhere in #{where[suggestion.place].channel}. {life}"
    return life


def _item(suggestion: Suggestion, where: Places) -> Item:
    place = where[suggestion.place]
    return Item([Link(place.label, _url(place))], _reason(suggestion, where))


def _url(place: StoredPlace) -> str | None:
    return place.url and place.url.rstrip("/")


def _as_json(suggestion: Suggestion, where: Places) -> dict[str, object]:
    place = where[suggestion.place]
    reason = _reason(suggestion, where)
    return {"channel": place.channel, "thread": place.thread, "reason": reason, "url": _url(place)}
