"""Questions and problem reports that are still waiting."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from chatvane import wording
from chatvane.commands import evidence, explain, issues
from chatvane.commands.context import Context, Result, once
from chatvane.document import Block, Button, Buttons, Heading, Item, Items, Quote, Text
from chatvane.pipeline.questions import MOST_MESSAGES, Conversations, Question
from chatvane.records import HOUR, MINUTE, Post
from chatvane.store import issues as stored_issues
from chatvane.store import questions as stored

# Until then, whoever is online may still be typing.
_GRACE = 30 * MINUTE
# Reports keep coming for a while from people who have yet to see staff's notice.
_NOTICE_COVERS = HOUR
_LISTED, _LISTED_WITHOUT_STAFF = 10, 3
_TITLE_LENGTH = 90


class Waiting(NamedTuple):
    """One question, with its repeats."""

    posts: list[Post]
    """Oldest first."""
    people: set[str]


def run(ctx: Context, dismiss: str | None = None, restore: str | None = None, all: bool = False) -> Result:
    if restore:
        stored.restore(ctx.db, [_named(ctx, restore).pk])
    blocks: list[Block] = [_dismiss(ctx, _named(ctx, dismiss))] if dismiss else []
    chat, groups, unstaffed = conversations(ctx), find(ctx), _without_staff(ctx)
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
    blocks += [Buttons([_button(ctx, *pair) for pair in enumerate(shown[:_LISTED], 1)])] if shown else []
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "asked": len(chat.questions),
        "questions": _as_json(groups),
        "no_staff_reply": _as_json(unstaffed) if chat.knows_staff else None,
    }
    return Result(data, ctx.document("Unanswered", blocks))


def items(ctx: Context, limit: int) -> list[Item]:
    """For a list without quotes, so each is titled by its own words."""
    return [
        Item(
            wording.shorten(group.posts[0].text, _TITLE_LENGTH), f"{item.title} · {item.detail}", item.quotes
        )
        for group in find(ctx)[:limit]
        for item in [_item(ctx, group)]
    ]


@once
def conversations(ctx: Context) -> Conversations:
    return Conversations(ctx.db, ctx.config, ctx.scope, ctx.now)


def find(ctx: Context) -> list[Waiting]:
    """What nobody has answered, oldest first."""
    return _grouped(ctx, [question for question in conversations(ctx).open() if not question.ask.answers])


def _without_staff(ctx: Context) -> list[Waiting]:
    """Members answer questions well enough, but a fault usually needs staff."""
    chat = conversations(ctx)
    reports = (q for q in chat.open() if q.ask.answers and q.post.kind == "problem")
    return _grouped(ctx, [report for report in reports if chat.lacks_staff_reply(report.post)])


def _grouped(ctx: Context, questions: Sequence[Question]) -> list[Waiting]:
    handled = _handled(ctx) if any(question.post.kind == "problem" for question in questions) else set()
    due = {
        q.post: q.people for q in questions if q.post.time <= ctx.now - _GRACE and q.post.pk not in handled
    }
    groups = [
        Waiting(sorted(same, key=lambda post: post.time), set().union(*(due[post] for post in same)))
        for same in conversations(ctx).repeats(list(due))
    ]
    return sorted(groups, key=lambda group: group.posts[0].time)


@once
def _handled(ctx: Context) -> set[int]:
    """Reports of an issue that staff have since muted, marked fixed or spoken up about."""
    chat, handled = conversations(ctx), set()
    if chat.knows_staff or stored_issues.standings(ctx.db, ctx.scope.server):
        for issue in issues.findings(ctx).issues:
            announced = (chat.announced(issue.typical) or -math.inf) + _NOTICE_COVERS
            until = math.inf if issue.status == "muted" else max(issue.fixed or -math.inf, announced)
            handled |= {post.pk for post in issue.posts if post.time <= until}
    return handled


def _named(ctx: Context, message: str) -> Post:
    return explain.find(ctx.within(ctx.scope.between(-math.inf, math.inf)), message)


def _dismiss(ctx: Context, post: Post) -> Text:
    gone = next((group.posts for group in find(ctx) + _without_staff(ctx) if post in group.posts), [post])
    stored.dismiss(ctx.db, (post.pk for post in gone))
    return Text(f"Dismissed. To undo it, give `restore` the id {', then '.join(post.id for post in gone)}.")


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


def _button(ctx: Context, number: int, group: Waiting) -> Button:
    window = {"since": f"{math.ceil(ctx.scope.length / HOUR)}h"} if ctx.window_given else {}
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
