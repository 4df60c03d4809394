"""What people are unhappy or happy about, with the messages that show it."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chatvane import wording
from chatvane.commands import trend
from chatvane.commands.context import Context, once
from chatvane.document import Item, Quote
from chatvane.records import Post
from chatvane.store import posts
from chatvane_analytics import drivers
from chatvane_analytics.sentiment.score import Label
from chatvane_analytics.topics import titles
from chatvane_analytics.words import stems

# Subjects are found in an even sample of this size, so that a year costs what a busy week does.
_SAMPLE = 4000
_MOST_QUOTES = 8
# A quote of about this many characters makes its point and fits a line or two.
_GOOD_LENGTH = 110
_SURE = 0.8
_COURTESY = re.compile(
    r"\b(?:thank|thx|cheers|welcome|congrat|happy \w+day|happy new|merry|good luck)", re.IGNORECASE
)


class Subject(NamedTuple):
    name: str
    """The word or pair of words that the posts share."""
    title: str
    posts: list[Post]
    people: int
    mentions: int


class Sample:
    """The window's posts or, where there are too many, an even share of them."""

    def __init__(self, ctx: Context) -> None:
        self._one_in = math.ceil(sum(voice.messages for voice in trend.heard(ctx)) / _SAMPLE) or 1
        self.posts = [post for post in posts.sample(ctx.db, ctx.scope, self._one_in) if not post.staff]
        self._corpus = drivers.Corpus(
            [post.text for post in self.posts], [post.person for post in self.posts]
        )

    def subjects(self, label: Label, limit: int) -> list[Subject]:
        subjects = []
        for driver in self._corpus.drivers([post.label == label for post in self.posts], limit):
            found = [self.posts[row] for row in driver.rows]
            people = [post.person for post in found]
            title = titles.title([post.text for post in found], people)
            if not set(stems(driver.subject)) <= set(stems(title)):
                title = driver.subject[0].upper() + driver.subject[1:]
            subjects.append(Subject(driver.subject, title, found, len(set(people)), driver.mentions))
        return subjects

    def item(self, subject: Subject) -> Item:
        unhappy = subject.posts[0].label == "negative"
        detail = f"{subject.people} of the {wording.people(subject.mentions)} who wrote “{subject.name}”"
        detail += f" were {'unhappy' if unhappy else 'pleased'}"
        if self._one_in > 1:
            detail += f", in a sample of {len(self.posts):,} messages"
        return Item(subject.title, detail, best_quotes(subject.posts), "bad" if unhappy else "good")


@once
def sample(ctx: Context) -> Sample:
    return Sample(ctx)


def is_praise(post: Post) -> bool:
    """Clearly positive about something, rather than thanks for an answer or a greeting."""
    sure = post.label == "positive" and post.kind == "other" and post.confidence >= _SURE
    return sure and not post.staff and len(stems(post.text)) >= 3 and not _COURTESY.search(post.text)


def best_quotes(candidates: Iterable[Post], limit: int = _MOST_QUOTES) -> list[Quote]:
    return [Quote.of(post) for post in best(candidates)[:limit]]


def best(candidates: Iterable[Post]) -> Sequence[Post]:
    """One post a person and a text: the surest, most reacted to and most quotable first."""
    people, texts, chosen = set(), set(), []
    for post in sorted(candidates, key=_merit, reverse=True):
        if post.person not in people and post.text not in texts:
            people.add(post.person)
            texts.add(post.text)
            chosen.append(post)
    return chosen


def _merit(post: Post) -> float:
    awkward = abs(math.log((len(post.text) + 1) / _GOOD_LENGTH))
    return 2 * post.confidence + post.complaint + 0.3 * math.log1p(post.reactions) - 0.4 * awkward
