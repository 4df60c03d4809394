"""What topics, issues and summaries say about a group of posts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from chatvane import wording
from chatvane.document import Quote
from chatvane.records import Post
from chatvane_analytics.mood import Mood, Voice


def quotes(ranked: Iterable[Post], limit: int = 8) -> list[Quote]:
    """The posts in the order given, but everybody's first before anybody's second."""
    turns: Counter[str] = Counter()
    order: dict[str, tuple[int, Post]] = {}
    for post in ranked:
        order.setdefault(post.text, (turns[post.person], post))
        turns[post.person] += 1
    return [Quote.of(post) for _, post in sorted(order.values(), key=lambda pair: pair[0])[:limit]]


def mood(posts: Sequence[Post]) -> Mood:
    """With one vote for each person."""
    written = Counter(post.person for post in posts)
    felt = Counter((post.person, post.label) for post in posts)
    problems = Counter(post.person for post in posts if post.kind == "problem")
    return Mood.of(
        Voice(0, 0, person, count, felt[person, "negative"], felt[person, "positive"], problems[person])
        for person, count in written.items()
    )


def where(posts: Sequence[Post]) -> str:
    """The place or the channels that most of the posts are in."""
    [(place, count)] = Counter(post.place for post in posts).most_common(1)
    if count >= 0.8 * len(posts):
        return wording.shorten(place.label, 70)
    first, *others = (name for name, _ in Counter(post.place.channel for post in posts).most_common())
    more = f" and {wording.count(len(others), 'other channel')}" if others else ""
    return f"#{first or 'imported'}{more}"
