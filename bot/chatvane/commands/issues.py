"""The problems and requests that affect the most people, and staff's changes to that list."""

import math
from collections.abc import Sequence

from chatvane import wording
from chatvane.commands import evidence
from chatvane.commands.context import Context, Result, once
from chatvane.commands.drivers import best_quotes
from chatvane.document import Block, Button, Buttons, Heading, Item, Items, Moment, Quotes, Span, Text
from chatvane.errors import ChatvaneError
from chatvane.pipeline import issues
from chatvane.pipeline.issues import Issue, Kind
from chatvane.store import issues as stored
from chatvane.store import subjects
from chatvane_analytics.topics.titles import MAX_LENGTH

_LISTED: dict[Kind, tuple[str, int]] = {"problem": ("Problems", 8), "request": ("Requests", 4)}
_LONE_SHOWN = 3
# A new title is tied to this many of the issue's reports, and lasts as long as any of them.
_TITLE_SOURCES = 200


def run(
    ctx: Context,
    action: str | None = None,
    number: int | None = None,
    title: str | None = None,
    into: int | None = None,
) -> Result:
    action = action or ("rename" if title else "merge" if into else "show" if number is not None else None)
    if action in (None, "all"):
        return _list(ctx, everything=action == "all")
    if number is None:
        raise ChatvaneError(f"Which issue? Give its number, as in `issues {action} 4`.")
    _check(ctx, number, merged_too=action == "reopen")
    if action == "show":
        return _show(ctx, number)
    done = _change(ctx, action, number, title, into)
    return Result({"id": number, "action": action}, ctx.document("Issues", [Text(done)], "good", dated=False))


def find(ctx: Context) -> list[Issue]:
    """The open issues that were reported in the window, the widest reach first."""
    return [issue for issue in findings(ctx).issues if issue.listed]


def items(ctx: Context, kind: Kind, limit: int) -> list[Item]:
    return list(map(item, _of_kind(find(ctx), kind)[:limit]))


def item(issue: Issue) -> Item:
    detail: list[Span] = [wording.people(issue.people)]
    if issue.reactions:
        detail.append(f", {wording.count(issue.reactions, 'reaction')}")
    if issue.fixed is not None and issue.status in ("returned", "fixed"):
        detail += [
            " · back since it was" if issue.status == "returned" else " ·",
            " marked fixed ",
            Moment(issue.fixed),
        ]
    elif issue.status in ("rising", "fading"):
        detail.append(f" · {issue.status} from {issue.people_before}")
    elif issue.status != "steady":
        detail.append(f" · {issue.status}")
    detail += [" · first seen ", Moment(issue.first_seen)]
    growing = issue.kind == "problem" and issue.status in ("returned", "rising")
    title = f"Issue {issue.number}: {issue.title}"
    return Item(
        title, detail, evidence.quotes([*issue.typical, *issue.posts]), "bad" if growing else "neutral"
    )


@once
def findings(ctx: Context) -> issues.Findings:
    return issues.find(ctx.db, ctx.config, ctx.scope)


def _of_kind(found: Sequence[Issue], kind: Kind) -> list[Issue]:
    """A fixed issue that is back comes first, however few have met it so far."""
    return sorted((issue for issue in found if issue.kind == kind), key=lambda i: i.status != "returned")


def _list(ctx: Context, *, everything: bool) -> Result:
    found = findings(ctx)
    listed = [issue for issue in found.issues if issue.listed]
    closed = [issue for issue in found.issues if not issue.open]
    blocks: list[Block] = []
    for kind, (heading, limit) in _LISTED.items():
        if chosen := _of_kind(listed, kind):
            shown = chosen if everything else chosen[:limit]
            of = f" ({len(shown)} of {len(chosen)})" if len(shown) < len(chosen) else ""
            blocks += [Heading(heading + of), Items(list(map(item, shown)))]
    if not listed:
        blocks.append(Text("No problem or request came from more than one person in this window."))
    if everything and closed:
        blocks += [Heading("Muted or fixed"), Items(list(map(item, closed)), quoted=0)]
    if found.lone and len(listed) < _LONE_SHOWN:
        blocks += [Heading("Reported by one person"), Quotes(best_quotes(found.lone, _LONE_SHOWN))]
    if found.lone:
        blocks.append(Text(f"{wording.count(len(found.lone), 'report')} that nobody else has made.", "small"))
    if not found.complete:
        blocks.append(Text(f"Only the newest {issues.MOST_REPORTS:,} reports were read.", "small"))
    if closed and not everything:
        blocks.append(Text(f"{len(closed)} muted or fixed: `issues all` lists them.", "small", hint=True))
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "issues": list(map(_as_json, listed + closed if everything else listed)),
        "lone_message_ids": [post.id for post in found.lone],
    }
    return Result(data, ctx.document("Issues", blocks))


def _show(ctx: Context, number: int) -> Result:
    found = findings(ctx).issues
    issue = next((issue for issue in found if issue.number == number), None)
    if issue is None:
        raise ChatvaneError(f"Nobody reported issue {number} in this window. Choose an earlier `since`.")
    shown = item(issue)
    actions = {"Mark fixed": "fixed", "Mute": "mute"} if issue.open else {"Reopen": "reopen"}
    buttons = [
        Button(label, "issues", {"action": action, "number": number}) for label, action in actions.items()
    ]
    blocks: list[Block] = [Text(shown.detail), Quotes(shown.quotes), Buttons(buttons)]
    return Result({"issues": [_as_json(issue)]}, ctx.document(str(shown.title), blocks, shown.tone))


def _check(ctx: Context, number: int, *, merged_too: bool = False) -> None:
    """An issue of which the reader can see no report does not exist for them."""
    standing = stored.standings(ctx.db, ctx.scope.server).get(number)
    current = (standing and standing.merged_into) or number
    if not stored.first_seen(ctx.db, ctx.scope.between(-math.inf, math.inf), [current]):
        raise ChatvaneError(f"There is no issue {number}. `issues` lists them.")
    if current != number and not merged_too:
        raise ChatvaneError(f"Issue {number} was merged into issue {current}. Use that number.")


def _change(ctx: Context, action: str, number: int, title: str | None, into: int | None) -> str:
    db, server = ctx.db, ctx.scope.server
    match action:
        case "rename":
            return _rename(ctx, number, " ".join((title or "").split()))
        case "merge":
            if into is None or into == number:
                raise ChatvaneError(
                    f"Give `into` the number of another issue, to take issue {number}'s reports."
                )
            _check(ctx, into)
            stored.merge(db, server, number, into)
            return f"Issue {number} is now part of issue {into}. `issues reopen {number}` undoes this."
        case "mute":
            stored.mute(db, server, number, muted=True)
            return f"Issue {number} is muted, later reports too. `issues reopen {number}` undoes this."
        case "fixed":
            stored.mark_fixed(db, server, number, ctx.scope.until)
            when = wording.moment(ctx.scope.until, ctx.zone)
            return (
                f"Issue {number} is marked fixed as of {when}. It is flagged if two people report it again."
            )
    stored.mute(db, server, number, muted=False)
    stored.mark_fixed(db, server, number, None)
    stored.merge(db, server, number, None)
    return f"Issue {number} is open again."


def _rename(ctx: Context, number: int, title: str) -> str:
    if not 0 < len(title) <= MAX_LENGTH:
        raise ChatvaneError(f"Give the new title, of up to {MAX_LENGTH} characters.")
    parts = [
        part for part, s in stored.standings(ctx.db, ctx.scope.server).items() if s.merged_into == number
    ]
    sources = stored.latest(ctx.db, ctx.scope.between(-math.inf, math.inf), [number, *parts], _TITLE_SOURCES)
    subjects.save_title(ctx.db, ctx.scope.server, ("issue", number), title, "staff", sources)
    return f"Issue {number} is now called “{title}”."


def _as_json(issue: Issue) -> dict[str, object]:
    return {
        "id": issue.number,
        "title": issue.title,
        "kind": issue.kind,
        "status": issue.status,
        "people": issue.people,
        "people_before": issue.people_before,
        "reactions": issue.reactions,
        "first_seen": wording.iso(issue.first_seen),
        "message_ids": [post.id for post in issue.posts],
    }
