"""What to do about the window's issues: fix one, reply to one, decide on a request, or announce a fix."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from chatvane import wording
from chatvane.commands import evidence, issues, unanswered
from chatvane.commands.context import Context
from chatvane.document import Tone
from chatvane.pipeline.issues import Issue
from chatvane.pipeline.questions import Conversations
from chatvane.records import DAY, HOUR, Mark, Post
from chatvane.store import marks
from chatvane_analytics import cues
from chatvane_analytics.topics.conversation import is_me_too
from chatvane_analytics.waiting import SURE_PROBLEM

_FEWEST_PEOPLE, _MANY_REACTIONS = 3, 8
_MOST_PROBLEMS = 2
# A fix has held once it is this old and this many reports would have come at the earlier rate: by
# Poisson's law, chance then gives such a silence once in twenty times.
_HOLDS_AFTER, _REPORTS_MISSED = 12 * HOUR, 3
# A problem that nobody has met for this long is no longer urgent.
_STALE = 4 * DAY


class Action(NamedTuple):
    name: Literal["reopen", "reply", "fix", "decide", "announce", "answer", "pin", "welcome"]
    title: str
    detail: str
    people: int
    posts: Sequence[Post]
    """The evidence, best first."""
    tone: Tone = "neutral"
    issue: int | None = None


def find(ctx: Context) -> Iterator[Action]:
    found = [issue for issue in issues.findings(ctx).issues if issue.status != "muted"]
    recorded = marks.read(ctx.db, ctx.scope)
    problems = []
    for issue in found:
        if issue.kind == "problem" and (worked := _announce(ctx, issue, recorded)):
            yield worked
        elif issue.status == "returned":
            yield _reopen(ctx, issue)
        elif issue.kind == "problem" and issue.open and _pressing(ctx, issue):
            problems.append(issue)
    problems.sort(key=lambda issue: -issue.people)
    yield from (_fix(issue, unanswered.conversations(ctx)) for issue in problems[:_MOST_PROBLEMS])
    requests = (issue for issue in found if issue.kind == "request" and issue.listed)
    backed = (issue for issue in requests if _well_founded(issue) or issue.reactions >= _MANY_REACTIONS)
    yield from map(_decide, islice(backed, 1))


def _pressing(ctx: Context, issue: Issue) -> bool:
    if issue.status == "fading" or not _well_founded(issue):
        return False
    return ctx.scope.until - issue.posts[-1].time < max(_STALE, ctx.scope.length / 2)


def _well_founded(issue: Issue) -> bool:
    """Three doubtful reports are often three remarks that share a word."""
    return len({post.person for post in issue.posts if not _doubtful(post)}) >= _FEWEST_PEOPLE


def _doubtful(post: Post) -> bool:
    if is_me_too(post.text):
        return False
    return not cues.wishes(post.text) if post.kind == "request" else post.problem < SURE_PROBLEM


def _evidence(issue: Issue) -> list[Post]:
    reports = sorted(issue.typical, key=_doubtful)
    return list(dict.fromkeys([*reports, *issue.posts]))


def _reopen(ctx: Context, issue: Issue) -> Action:
    fixed = issue.fixed or ctx.scope.since
    again = [post for post in _evidence(issue) if post.time > fixed]
    people, when = len({post.person for post in again}), wording.moment(fixed, ctx.zone)
    detail = (
        f"{wording.people(people)} reported it after it was marked fixed on {when}. Issue {issue.number}."
    )
    return Action("reopen", f"Look again at “{issue.title}”", detail, people, again, "bad", issue.number)


def _fix(issue: Issue, chat: Conversations) -> Action:
    if issue.status == "new":
        trend = "It is new"
    elif issue.status == "rising" and issue.people_before:
        trend = f"It is up from {issue.people_before}"
    else:
        trend = f"{issue.people_before or 'Nobody'} did in the period before"
    ignored = all(map(chat.lacks_staff_reply, issue.posts)) and chat.announced(issue.typical) is None
    detail = f"{wording.people(issue.people)} reported it in {evidence.where(issue.posts)}. {trend}"
    detail += f"{', and no staff member has replied' if ignored else ''}. Issue {issue.number}."
    title = f"{'Reply about' if ignored else 'Look into'} “{issue.title}”"
    return Action(
        "reply" if ignored else "fix", title, detail, issue.people, _evidence(issue), "bad", issue.number
    )


def _decide(issue: Issue) -> Action:
    detail = f"The request with the most backers: {wording.people(issue.people)}"
    if issue.reactions:
        detail += f" and {wording.count(issue.reactions, 'reaction')}"
    if issue.people_before:
        detail += f", after {wording.people(issue.people_before)} in the period before"
    detail += f". Issue {issue.number}."
    title = f"Say yes or no to “{issue.title}”"
    return Action("decide", title, detail, issue.people, _evidence(issue), "neutral", issue.number)


def _announce(ctx: Context, issue: Issue, recorded: Sequence[Mark]) -> Action | None:
    """The fix is when staff marked the issue fixed or, failing that, a mark at which its reports stopped."""
    reports = issue.posts or sorted(issue.typical, key=lambda post: post.time)
    people = max(issue.people, issue.people_before)
    if people < _FEWEST_PEOPLE or issue.status == "returned":
        return None
    first, last = reports[0].time, reports[-1].time
    if issue.fixed is not None and issue.fixed > ctx.scope.since:
        fix, cause = issue.fixed, "it was marked fixed"
    elif mark := next((m for m in recorded if 0 <= m.time - last <= max(last - first, 6 * HOUR)), None):
        fix, cause = mark.time, f"“{mark.name}”"
    else:
        return None
    quiet = ctx.scope.until - max(fix, last)
    if quiet < _HOLDS_AFTER or people * quiet < _REPORTS_MISSED * (fix - first):
        return None
    since = (
        f"in the {wording.duration(quiet)} since {cause}" if last <= fix else f"for {wording.duration(quiet)}"
    )
    detail = f"{wording.people(people)} reported it, and nobody has {since}. Issue {issue.number}."
    title = f"Tell people that the fix held for “{issue.title}”"
    return Action("announce", title, detail, people, _evidence(issue), "good", issue.number)
