"""Filing reports under issues, and counting who each one affects."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from chatvane.config import Config
from chatvane.pipeline import naming
from chatvane.pipeline.vectors import embeddings, vectors
from chatvane.records import DAY, Post, Scope
from chatvane.store import issues as stored
from chatvane.store import places, subjects
from chatvane.store.database import Database, transaction
from chatvane_analytics.topics import change, conversation, reports, titles

Kind = Literal["problem", "request"]
Status = Literal["new", "rising", "steady", "fading", "returned", "fixed", "muted"]

MOST_REPORTS = 20_000
# How long a lone report waits for a second, and how long an issue must be unheard of to be new again.
_MEMORY = 30 * DAY
# Sorting is quadratic, so it takes this many reports at a time, beside the latest of each known issue.
_AT_ONCE, _MOST_KNOWN, _KNOWN_EACH = 2000, 2000, 20
_CHATTER = 200
# A lone report is an issue if this many reactions stand behind it.
_ENOUGH_REACTIONS = 3
# Reactions to a longer message are applause for an announcement, or may be for any part of it.
_LONGEST_SECONDED = 400
# Below this probability, a "problem" that people react to is more often an explanation or a joke.
_CLEAR_PROBLEM = 0.8


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    kind: Kind
    status: Status
    posts: list[Post]
    """Its reports and their me-toos in the window, oldest first."""
    typical: list[Post]
    """Its reports in the window or, with none, in the period before; the most typical first."""
    people: int
    people_before: int
    reactions: int
    """On its most reacted-to report. Who reacted isn't known, so a sum would count people twice."""
    first_seen: float
    fixed: float | None

    @property
    def reach(self) -> float:
        """A reaction counts as half a person, since it may be sympathy or a laugh."""
        return self.people + self.reactions / 2

    @property
    def open(self) -> bool:
        return self.status not in ("fixed", "muted")

    @property
    def listed(self) -> bool:
        """It is open, was reported in the window, and is more than one person's."""
        shared = self.people > 1 or self.reactions >= _ENOUGH_REACTIONS or self.people_before > 1
        return self.open and self.people > 0 and shared


class Findings(NamedTuple):
    issues: list[Issue]
    """The widest reach first. It includes the muted, the fixed and those only of the period before."""
    lone: list[Post]
    """The window's reports that nobody else has made."""
    complete: bool


def find(db: Database, config: Config, scope: Scope) -> Findings:
    _file(db, config, _whole_server(db, scope).between(scope.since - max(_MEMORY, scope.length), scope.until))
    both = scope.between(scope.before().since, scope.until)
    read = _read(db, both)
    numbers = stored.numbers(db, scope.server, [post.pk for post in read])
    echoes = _echoes(db, both, read)
    standings = stored.standings(db, scope.server)
    merged = {number: s.merged_into for number, s in standings.items() if s.merged_into}
    by_issue = defaultdict(list)
    for post in read:
        if post.pk in numbers:
            by_issue[merged.get(numbers[post.pk], numbers[post.pk])].append(post)
    first_seen = stored.first_seen(db, scope.between(-math.inf, scope.until), by_issue)
    active = stored.people(db, scope.before()), stored.people(db, scope)
    found = []
    for number, own in by_issue.items():
        everything = own + [echo for post in own for echo in echoes[post.pk] if echo.pk not in numbers]
        issue = _count(scope, number, own, everything, first_seen[number])
        found.append(_judge(issue, scope, standings.get(number), active))
    found = _name(db, config, scope, found, titles.Background.of(list(read.values())))
    found.sort(key=lambda issue: (-issue.reach, -issue.people, -issue.people_before, issue.number))
    # A report whose only likes are in a hidden channel is lone too: its absence would hint at them.
    accounted = {post.pk for issue in found if issue.listed or not issue.open for post in issue.posts}
    lone = [
        post for post, words in read.items() if words and post.time > scope.since and post.pk not in accounted
    ]
    return Findings(found, lone, len(read) < MOST_REPORTS or next(iter(read)).time <= scope.since)


def _whole_server(db: Database, scope: Scope) -> Scope:
    """Filing looks past what the reader sees, so that one fault has one number for every reader."""
    if scope.places is None:
        return scope
    return replace(scope, places=scope.places | {place.pk for place in places.of_server(db, scope.server)})


def _read(db: Database, scope: Scope) -> dict[Post, list[str]]:
    """Each report, oldest first, with its stems. One that doesn't say what it is about has none."""
    return {post: conversation.report_words(post.text) for post in stored.reports(db, scope, MOST_REPORTS)}


def _file(db: Database, config: Config, scope: Scope) -> None:
    """Gives an issue to each report in the scope that has none and is like another."""
    read = _read(db, scope)
    numbers = stored.numbers(db, scope.server, [post.pk for post in read])
    waiting = [post for post, words in read.items() if words and post.pk not in numbers]
    echoes = _echoes(db, scope, read)
    # A fixed issue is watched for however long ago it was last reported.
    live = {*numbers.values(), *stored.standings(db, scope.server)}
    ever = scope.between(-math.inf, math.inf)
    chatter = stored.chatter(db, scope, _CHATTER)
    lone: list[Post] = []
    for start in range(0, len(waiting), _AT_ONCE):
        each = min(max(_MOST_KNOWN // (len(live) + 1), 2), _KNOWN_EACH)
        known = stored.latest(db, ever, live, each)[-_MOST_KNOWN:]
        batch = known + lone[-_AT_ONCE // 2 :] + waiting[start : start + _AT_ONCE]
        meanings = embeddings(db, config, batch + chatter)
        if meanings is not None:
            meanings = reports.beyond_chatter(meanings[: len(batch)], meanings[len(batch) :])
        with transaction(db):  # Two commands at once must not both open an issue for one report.
            numbers = stored.numbers(db, scope.server, [post.pk for post in batch])
            joined, others = reports.sort([_report(post, read, numbers) for post in batch], meanings)
            lone = []
            for rows in others:
                alike = [batch[row] for row in rows]
                people = {post.person for report in alike for post in (report, *echoes[report.pk])}
                if len(people) > 1 or _reactions(alike) >= _ENOUGH_REACTIONS:
                    joined[subjects.add(db, scope.server, "issue")] = rows
                else:
                    lone += alike
            for number, rows in joined.items():
                stored.file(db, scope.server, number, [batch[row] for row in rows])
        live.update(joined)


def _reactions(made: Sequence[Post]) -> int:
    clear = (post for post in made if post.kind == "request" or post.problem >= _CLEAR_PROBLEM)
    return max((post.reactions for post in clear if len(post.text) <= _LONGEST_SECONDED), default=0)


def _report(post: Post, read: Mapping[Post, list[str]], numbers: Mapping[int, int]) -> reports.Report:
    words = read.get(post) or conversation.report_words(post.text)
    return reports.Report(words, post.kind == "request", post.place.pk, post.time, numbers.get(post.pk))


def _echoes(db: Database, scope: Scope, read: Mapping[Post, list[str]]) -> defaultdict[int, list[Post]]:
    """The me-toos of each report, by its pk."""
    echoes: defaultdict[int, list[Post]] = defaultdict(list)
    candidates = stored.possible_me_toos(db, scope, MOST_REPORTS) if read else []
    owners = {post.pk: post.pk for post, words in read.items() if words}
    agreeing = {post for post in candidates if conversation.is_me_too(post.text)}
    agreeing.update(post for post in read if post.pk not in owners)
    for post in sorted(agreeing, key=lambda post: (post.time, post.pk)):
        # "Same" may follow another "same", or come a message or two after the report that it means.
        owner = next((owners[pk] for pk in stored.answered(db, scope, post) if pk in owners), None)
        if owner is not None:
            owners.setdefault(post.pk, owner)
            echoes[owner].append(post)
    return echoes


def _count(scope: Scope, number: int, own: list[Post], everything: list[Post], first_seen: float) -> Issue:
    posts = sorted((post for post in everything if post.time > scope.since), key=lambda p: (p.time, p.pk))
    requests = Counter(post.kind for post in own)["request"]
    return Issue(
        number=number,
        title="",
        kind="request" if 2 * requests > len(own) else "problem",
        status="steady",
        posts=posts,
        typical=[post for post in own if post.time > scope.since] or own,
        people=len({post.person for post in posts}),
        people_before=len({post.person for post in everything if post.time <= scope.since}),
        reactions=_reactions([post for post in own if post.time > scope.since]),
        first_seen=first_seen,
        fixed=None,
    )


def _judge(issue: Issue, scope: Scope, standing: stored.Standing | None, active: tuple[int, int]) -> Issue:
    trend = change.trend(change.Share(issue.people_before, active[0]), change.Share(issue.people, active[1]))
    status: Status = "rising" if trend == "new" else trend or "steady"
    if issue.first_seen > scope.since:
        status = "new"
    if standing and standing.fixed is not None and standing.fixed <= scope.until:
        # One straggler may not have updated yet.
        since_fix = {post.person for post in issue.posts if post.time > standing.fixed}
        status = "returned" if len(since_fix) > 1 else "fixed"
    if standing and standing.muted:
        status = "muted"
    return replace(issue, status=status, fixed=standing.fixed if standing else None)


def _name(
    db: Database, config: Config, scope: Scope, found: list[Issue], background: titles.Background
) -> list[Issue]:
    ordered = []
    for issue in found:
        # A reply is as often a helper's advice as a report, and a long post is about much else.
        bonuses = [
            0.3 * (post.problem if post.kind == "problem" else 0.7)
            - 0.1 * (bool(post.reply_to) + (len(post.text) > _LONGEST_SECONDED))
            for post in issue.typical
        ]
        order = reports.by_typicality(vectors(db, config, issue.typical), bonuses)
        ordered.append(replace(issue, typical=[issue.typical[row] for row in order]))
    groups = [naming.Unnamed(issue.number, issue.typical) for issue in ordered]
    named = naming.name(db, scope, "issue", groups, partial(titles.symptom, background=background))
    return [replace(issue, title=named[issue.number]) for issue in ordered]
