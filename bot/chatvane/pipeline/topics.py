"""Finding a scope's topics, under the numbers and titles that they had before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from chatvane.config import Config
from chatvane.pipeline import issues, naming
from chatvane.pipeline.vectors import embeddings, remark
from chatvane.records import Post, Scope
from chatvane.store import posts, subjects
from chatvane.store.database import Database, transaction
from chatvane_analytics.topics import change, continuity, titles
from chatvane_analytics.topics.grouping import renumber
from chatvane_analytics.topics.space import Labels
from chatvane_analytics.topics.survey import Survey

MOST_POSTS = 100_000
# The share of messages (Jaccard) that a stored run must have in common with this one to be carried on,
# and to be replaced. A week and the one before it share a third with the same a week later.
_RELATED, _SAME_WINDOW = 0.28, 0.8
# Two people make a conversation, not a topic, unless there is hardly anybody else.
_FEWEST_PEOPLE, _TINY_COMMUNITY = 3, 10


@dataclass(frozen=True)
class Topic:
    number: int
    title: str
    posts: list[Post]
    """Those in the window, oldest first. A topic that has died out has none."""
    typical: list[Post]
    """Those that speak of it themselves, here and in the period before, the most typical first."""
    people: int
    people_before: int
    trend: change.Trend | None
    keywords: list[str]
    """Stems."""


class Findings(NamedTuple):
    topics: list[Topic]
    """The most people first."""
    read: list[Post]
    """The window's posts or, of more than MOST_POSTS, the newest."""


def find(db: Database, config: Config, scope: Scope) -> Findings:
    """Clusters the window together with the period before it, so that both are counted alike."""
    read = posts.read(db, scope, MOST_POSTS)
    before = posts.read(db, scope.before(), MOST_POSTS - len(read)) if read else []
    before = before if len(before) + len(read) < MOST_POSTS else []
    both = before + read
    survey = Survey(list(map(remark, both)), lambda rows: embeddings(db, config, [both[row] for row in rows]))
    labels, numbers = _partition(db, scope.server, survey, [both[at].pk for at in survey.clustered])

    active_before, active = (len({post.person for post in period}) for period in (before, read))
    fewest = _FEWEST_PEOPLE if active >= _TINY_COMMUNITY else 2
    topics = []
    for group in survey.groups(labels):
        members = [both[at] for at in group.members if at >= len(before)]
        people = len({post.person for post in members})
        earlier = len({both[at].person for at in group.members if at < len(before)})
        trend = change.trend(change.Share(earlier, active_before), change.Share(people, active))
        if people >= fewest or (trend == "fading" and earlier >= fewest):
            typical = [both[at] for at in group.typical]
            topics.append(
                Topic(numbers[group.label], "", members, typical, people, earlier, trend, group.keywords)
            )
    topics.sort(key=lambda topic: (-topic.people, -len(topic.posts), topic.number))
    named = naming.name(
        db, scope, "topic", _unnamed(topics), partial(titles.title, background=survey.background)
    )
    return Findings([replace(topic, title=named[topic.number]) for topic in topics], read)


def refresh(db: Database, config: Config, scope: Scope) -> None:
    """The scheduled job, for a window that ends now: updates topics, issues and their LLM titles."""
    naming.improve(db, config, scope, "topic", _unnamed(find(db, config, scope).topics), scope.until)
    listed = [issue for issue in issues.find(db, config, scope).issues if issue.listed]
    naming.improve(
        db, config, scope, "issue", [naming.Unnamed(i.number, i.typical) for i in listed], scope.until
    )


def _unnamed(topics: Sequence[Topic]) -> list[naming.Unnamed]:
    return [naming.Unnamed(topic.number, topic.typical) for topic in topics]


def _partition(
    db: Database, server: str, survey: Survey, pks: Sequence[int]
) -> tuple[Labels, dict[int, int]]:
    """A group for each clustered message, and each group's topic number."""
    if not pks:
        return survey.partition([]), {}
    runs = subjects.runs(db, server)
    overlaps = {run: _overlap(topics, pks) for run, topics in runs.items()}
    ranked = sorted(runs, key=lambda run: -overlaps[run])
    formers = [[runs[run].get(pk, continuity.UNSEEN) for pk in pks] for run in ranked]
    closest = overlaps[ranked[0]] if ranked else 0
    if closest == 1:
        return renumber(np.array(formers[0])), dict(enumerate(sorted(set(formers[0]))))
    labels = survey.partition(formers[0] if closest >= _RELATED else [continuity.UNSEEN] * len(pks))
    numbers: dict[int, int] = {}
    for former in formers:
        numbers = continuity.match(labels.tolist(), former, numbers)
    with transaction(db):
        for label in np.argsort(-np.bincount(labels), kind="stable").tolist():
            if label not in numbers:
                numbers[label] = subjects.add(db, server, "topic")
        topics = {pk: numbers[label] for pk, label in zip(pks, labels.tolist(), strict=True)}
        subjects.save_run(db, server, topics, ranked[0] if closest >= _SAME_WINDOW else None)
    return labels, numbers


def _overlap(run: Mapping[int, int], pks: Sequence[int]) -> float:
    shared = len(run.keys() & pks)
    return shared / (len(run) + len(pks) - shared)
