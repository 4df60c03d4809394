"""The questions and problem reports in a window, and what came of each."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from chatvane.config import Config
from chatvane.pipeline.vectors import embeddings
from chatvane.records import DAY, HOUR, Post, Scope, StoredPlace
from chatvane.store import places, posts
from chatvane.store import questions as stored
from chatvane.store.database import Database
from chatvane_analytics import repeats
from chatvane_analytics.waiting import Ask, Chat, Line, announcement

MOST_MESSAGES = 100_000
# A question may be answered after the window ends, or be part of a conversation from before it.
_AFTER, _BEFORE = 7 * DAY, 3 * HOUR
# Staff who wrote in this time before the window show that the source marks them.
_STAFF_MEMORY = 14 * DAY
# Discord names a thread after the first words of the message that it starts from.
_NAME_LENGTH = 20


class Question(NamedTuple):
    post: Post
    ask: Ask

    @property
    def people(self) -> set[str]:
        return {self.post.person, *(echo.person for echo in self.ask.echoes)}


class Conversations:
    def __init__(self, db: Database, config: Config, scope: Scope, now: float) -> None:
        self._db, self._config, self._scope = db, config, scope
        end = max(scope.until, min(scope.until + _AFTER, now))
        self._around = scope.between(scope.since - _BEFORE, end)
        lines = stored.lines(db, self._around, MOST_MESSAGES)
        self.complete = len(lines) < MOST_MESSAGES
        self._lines = {line.pk: line for line in lines}
        self._staff = [line for line in lines if line.staff]
        where = places.by_pk(db, {line.place for line in lines})
        threads = {pk: place for pk, place in where.items() if place.thread is not None}
        old = stored.begun_by(db, threads, self._around.since if self.complete else lines[0].time)
        first = {line.place: line.pk for line in reversed(lines) if line.place in threads}
        openers = {pk for place, pk in first.items() if place not in old}
        self._chat = Chat(lines, openers, _started_from(lines, threads.values()))

    @cached_property
    def questions(self) -> list[Question]:
        """Oldest first, answered or not."""
        asks = {ask.line.pk: ask for ask in self._chat.asks()}
        return [Question(post, asks[post.pk]) for post in posts.by_pk(self._db, self._scope, asks)]

    def open(self) -> list[Question]:
        """Those that were not solved, by the asker's word or a tag, or dismissed."""
        dismissed = stored.dismissed(self._db, (post.pk for post, _ in self.questions))
        return [
            q for q in self.questions if not (q.ask.settled or q.post.place.solved or q.post.pk in dismissed)
        ]

    def answers(self, post: Post) -> list[Line]:
        return self._chat.follow(self._lines[post.pk]).answers if post.pk in self._lines else []

    @cached_property
    def _staff_known(self) -> Mapping[str, float]:
        earlier = self._around.between(self._scope.since - _STAFF_MEMORY, self._around.until)
        return stored.staff_known_since(self._db, earlier)

    @property
    def knows_staff(self) -> bool:
        return bool(self._staff_known)

    def lacks_staff_reply(self, post: Post) -> bool:
        """False too where a reply by staff could not be told from a member's."""
        known = post.pk in self._lines and self._staff_known.get(post.place.source, math.inf) <= post.time
        return known and not any(answer.staff for answer in self.answers(post))

    def announced(self, reports: Sequence[Post]) -> float | None:
        """When staff last spoke up about the fault in these reports, if they have since the first."""
        first = min(post.time for post in reports)
        found = announcement([post.text for post in reports], (s for s in self._staff if s.time >= first))
        return found and found.time

    def frequent(self, fewest: int) -> list[list[Post]]:
        """Questions that this many people asked, answered or not, each with its most typical first."""
        openings = (line.pk for line in self._chat.openings() if line.kind == "question" and not line.foreign)
        asked = posts.by_pk(self._db, self._scope, openings)[-repeats.MOST_TEXTS :]
        if len(asked) < fewest:
            return []
        meanings = embeddings(self._db, self._config, asked)
        return [
            [asked[at] for at in rows]
            for rows in repeats.group([post.text for post in asked], meanings)
            if len({asked[at].person for at in rows}) >= fewest
            and (meanings is None or repeats.stands_out(rows, meanings))
        ]

    def repeats(self, asked: Sequence[Post]) -> list[list[Post]]:
        """Posts that ask the same thing, each group with its most typical first."""
        if len(asked) < 2:
            return [[post] for post in asked]
        older, newest = asked[: -repeats.MOST_TEXTS], asked[-repeats.MOST_TEXTS :]
        groups = repeats.group([post.text for post in newest], embeddings(self._db, self._config, newest))
        return [[post] for post in older] + [[newest[at] for at in rows] for rows in groups]


def _started_from(lines: Sequence[Line], threads: Iterable[StoredPlace]) -> dict[int, int]:
    """The thread that hangs from a message in a channel, by the message's pk."""
    known: dict[tuple[int, str], int] = {}
    for thread in threads:
        known[thread.channel_pk, thread.key] = thread.pk
        if len(name := thread.thread or "") >= _NAME_LENGTH:
            known[thread.channel_pk, name[:_NAME_LENGTH]] = thread.pk
    return {
        line.pk: thread_pk
        for line in lines
        if (
            thread_pk := known.get((line.place, line.id)) or known.get((line.place, line.text[:_NAME_LENGTH]))
        )
    }
