"""Questions and problem reports that are still waiting."""

from collections.abc import Sequence
from typing import NamedTuple

from chatvane import wording
from chatvane.commands import evidence, explain
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Button, Buttons, Heading, Item, Items, Quote, Text
from chatvane.pipeline.questions import MOST_MESSAGES, Conversations, Question
from chatvane.records import MINUTE, Post
from chatvane.store import questions as stored

# Until then, whoever is online may still be typing.
_GRACE = 30 * MINUTE
_LISTED, _LISTED_WITHOUT_STAFF = 10, 3


class Waiting(NamedTuple):
    """One question, with its repeats."""

    posts: list[Post]
    """Oldest first."""
    people: set[str]


def run(ctx: Context, dismiss: str | None = None, restore: str | None = None, all: bool = False) -> Result:
    blocks: list[Block] = []
    if restore:
        stored.restore(ctx.db, [explain.find(ctx, restore).pk])
    chat = conversations(ctx)
    groups, unstaffed = find(ctx, chat), _without_staff(ctx, chat)
    if dismiss:
        post = explain.find(ctx, dismiss)
        gone = next((group.posts for group in groups + unstaffed if post in group.posts), [post])
        stored.dismiss(ctx.db, (post.pk for post in gone))
        groups, unstaffed = ([g for g in found if g.posts is not gone] for found in (groups, unstaffed))
        blocks.append(
            Text(f"Dismissed. To undo it, give `restore` the id {', then '.join(p.id for p in gone)}.")
        )
    shown = groups if all else groups[:_LISTED]
    also = unstaffed if all else unstaffed[:_LISTED_WITHOUT_STAFF]
    if shown:
        blocks += [_heading("No reply", shown, groups), Items([_item(ctx, group) for group in shown])]
    else:
        blocks.append(Text(f"Nobody is waiting for a reply: {_asked(chat)}."))
    if also:
        heading = _heading("Problems with replies, but no staff reply", also, unstaffed)
        blocks += [heading, Items([_item(ctx, group) for group in also])]
    blocks += _notes(chat, bool(shown))
    blocks += [Buttons([_dismiss(ctx, *pair) for pair in enumerate(shown[:_LISTED], 1)])] if shown else []
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "asked": len(chat.questions),
        "questions": _as_json(groups),
        "no_staff_reply": _as_json(unstaffed) if chat.knows_staff else None,
    }
    return Result(data, ctx.document("Unanswered", blocks))


def items(ctx: Context, limit: int) -> list[Item]:
    return [_item(ctx, group) for group in find(ctx, conversations(ctx))[:limit]]


def conversations(ctx: Context) -> Conversations:
    return Conversations(ctx.db, ctx.config, ctx.scope, ctx.now)


def find(ctx: Context, chat: Conversations) -> list[Waiting]:
    """What nobody has answered in the window, oldest first."""
    return _grouped(ctx, chat, [question for question in chat.open() if not question.ask.answers])


def _without_staff(ctx: Context, chat: Conversations) -> list[Waiting]:
    """Members answer questions well enough, but a fault usually needs staff."""
    reports = (q for q in chat.open() if q.ask.answers and q.post.kind == "problem")
    return _grouped(ctx, chat, [report for report in reports if chat.lacks_staff_reply(report.post)])


def _grouped(ctx: Context, chat: Conversations, questions: Sequence[Question]) -> list[Waiting]:
    due = [q for q in questions if ctx.scope.since < q.post.time <= ctx.now - _GRACE]
    groups = [
        Waiting(sorted((q.post for q in same), key=lambda p: p.time), set().union(*(q.people for q in same)))
        for same in chat.repeats(due)
    ]
    return sorted(groups, key=lambda group: group.posts[0].time)


def waited(ctx: Context, post: Post) -> str:
    return wording.duration(max(ctx.scope.until - post.time, _GRACE))


def _item(ctx: Context, group: Waiting) -> Item:
    first = group.posts[0]
    title = f"{'Problem' if first.kind == 'problem' else 'Question'} in {evidence.where(group.posts)}"
    facts = [f"Waiting {waited(ctx, first)}"]
    if len(group.people) > 1:
        facts.append(wording.people(len(group.people)))
    elif len(group.posts) > 1:
        facts.append(f"asked {len(group.posts)} times")
    return Item(title, " · ".join(facts), list(map(Quote.of, group.posts[:8])))


def _heading(text: str, shown: Sequence[Waiting], found: Sequence[Waiting]) -> Heading:
    return Heading(
        text + (f" (the oldest {len(shown)} of {len(found):,})" if len(shown) < len(found) else "")
    )


def _asked(chat: Conversations) -> str:
    asked = wording.count(len(chat.questions), "question or problem report", "questions and problem reports")
    return f"{asked} opened a conversation in this window"


def _notes(chat: Conversations, listed: bool) -> list[Block]:
    notes = [f"{_asked(chat)}."] if listed else []
    if chat.questions and not chat.knows_staff:
        notes.append("Nobody in these messages is marked as staff, so any person's reply counts.")
    if not chat.complete:
        notes.append(f"Only the newest {MOST_MESSAGES:,} messages were read.")
    return [Text(" ".join(notes), "small")] if notes else []


def _dismiss(ctx: Context, number: int, group: Waiting) -> Button:
    window = {"since": f"{ctx.scope.length / MINUTE:.0f}m"} if ctx.window_given else {}
    return Button(f"Dismiss {number}", "unanswered", {"dismiss": group.posts[0].id, **window})


def _as_json(groups: Sequence[Waiting]) -> list[dict[str, object]]:
    return [
        {
            "message_id": group.posts[0].id,
            "time": wording.iso(group.posts[0].time),
            "channel": group.posts[0].place.channel,
            "thread": group.posts[0].place.thread,
            "kind": group.posts[0].kind,
            "text": group.posts[0].text,
            "url": group.posts[0].url,
            "people": len(group.people),
            "message_ids": [post.id for post in group.posts],
        }
        for group in groups
    ]
