"""What staff should do next, and the evidence for it."""

from collections.abc import Iterator, Sequence

from chatvane import wording
from chatvane.commands import evidence, issue_actions, unanswered
from chatvane.commands.context import Context, Result, once
from chatvane.commands.issue_actions import Action
from chatvane.document import Block, Item, Items, Text
from chatvane.records import DAY, Post
from chatvane.store import activity, posts
from chatvane.store import issues as stored_issues
from chatvane_analytics import newcomers, repeats
from chatvane_analytics.mood import FEW_VOICES
from chatvane_analytics.topics.conversation import subject_words

_MOST = 5
# Repeats and newcomers are too few in one week, so they are counted over at least this long.
_LOOK_BACK = 28 * DAY
_FEWEST_ASKERS = 4
# A newcomer had not written for this long before, and has this long to come back.
_UNSEEN, _STAY = 60 * DAY, 7 * DAY


def run(ctx: Context) -> Result:
    actions = find(ctx)[:_MOST]
    blocks: list[Block] = [Items(list(map(_item, actions))) if actions else Text(_nothing(ctx))]
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "actions": list(map(_as_json, actions)),
    }
    return Result(data, ctx.document("What to do next", blocks))


def items(ctx: Context, limit: int) -> list[Item]:
    return list(map(_item, find(ctx)[:limit]))


@once
def find(ctx: Context) -> list[Action]:
    """Every action that has evidence, the most people first."""
    actions = list(issue_actions.find(ctx))
    covered = {post.pk for action in actions for post in action.posts}
    actions += [*_answer(ctx, covered), *_pin(ctx), *_welcome(ctx)]
    return sorted(actions, key=lambda action: -action.people)


def _answer(ctx: Context, covered: set[int]) -> Iterator[Action]:
    groups = [group for group in unanswered.find(ctx) if covered.isdisjoint(post.pk for post in group.posts)]
    if not groups:
        return
    people = len(set().union(*(group.people for group in groups)))
    # The newest problems lead: they are the ones that an answer can still help.
    ranked = sorted(groups, key=lambda g: (len(g.people), g.posts[0].kind == "problem", g.posts[0].time))
    waiting = [group.posts[0] for group in reversed(ranked)]
    title = f"Answer {wording.count(len(groups), 'waiting question')} in {evidence.where(waiting)}"
    longest = unanswered.waited(ctx, groups[0].posts[0])
    yield Action(
        "answer", title, f"{wording.people(people)} with no reply, for up to {longest}.", people, waiting
    )


def _pin(ctx: Context) -> Iterator[Action]:
    def askers(same: Sequence[Post]) -> int:
        return len({post.person for post in same})

    longer = ctx.scope.between(min(ctx.scope.since, ctx.scope.until - _LOOK_BACK), ctx.scope.until)
    groups = unanswered.conversations(ctx.within(longer)).frequent(_FEWEST_ASKERS)
    current = (same for same in groups if any(post.time > ctx.scope.since for post in same))
    if asked := max(current, key=askers, default=None):
        span, where = wording.duration(longer.length), evidence.where(asked)
        detail = f"{wording.people(askers(asked))} asked this in {span}, in {where}."
        title = f"Pin an answer to “{repeats.wording([post.text for post in asked])}”"
        yield Action("pin", title, detail, askers(asked), asked)


def _welcome(ctx: Context) -> Iterator[Action]:
    end = ctx.scope.until - _STAY
    start = min(ctx.scope.since, end - _LOOK_BACK)
    history = ctx.scope.between(start - _UNSEEN, ctx.scope.until)
    oldest, _ = posts.extent(ctx.db, history) or (end, end)
    # Where the archive begins, everybody looks new.
    arrivals = activity.arrivals(ctx.db, history, max(start, oldest + 2 * _STAY), _STAY)
    # Somebody who came only to greet, or to use a bot, never meant to stay.
    read = posts.by_pk(ctx.db, history.between(start, end), (arrival.pk for arrival in arrivals))
    spoke = {post.pk: post for post in read if subject_words(post.text)}
    leak = newcomers.worst_leak([arrival for arrival in arrivals if arrival.pk in spoke])
    if leak is None:
        return
    firsts = sorted((spoke[arrival.pk] for arrival in leak.lost), key=lambda post: -post.time)
    detail = (
        f"{leak.here.people} of {wording.people(leak.here.among)} who first wrote there came back within a "
        f"week, against {leak.elsewhere.value:.0%} elsewhere."
    )
    title = f"Follow up with newcomers to #{firsts[0].place.channel}: they aren't coming back"
    yield Action("welcome", title, detail, round(leak.excess), firsts, "warning")


def _nothing(ctx: Context) -> str:
    people = stored_issues.people(ctx.db, ctx.scope)
    if people < FEW_VOICES:
        return (
            f"Nothing to do, on too little data to say much: {wording.people(people)} wrote in this window."
        )
    return (
        f"Nothing to do. Among the {wording.people(people)} who wrote, nobody is waiting for a reply, and no "
        "problem, request or question came up often enough to act on."
    )


def _item(action: Action) -> Item:
    return Item(action.title, action.detail, evidence.quotes(action.posts), action.tone)


def _as_json(action: Action) -> dict[str, object]:
    return {
        "action": action.name,
        "title": action.title,
        "detail": action.detail,
        "people": action.people,
        "issue": action.issue,
        "message_ids": [post.id for post in action.posts],
    }
