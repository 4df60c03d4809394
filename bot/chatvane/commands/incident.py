"""What an incident's messages say, for alerts and for the backtest."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from chatvane import wording
from chatvane.commands import drivers
from chatvane.records import Post
from chatvane_analytics.topics.titles import UNTITLED, symptom
from chatvane_analytics.words import stems

# An incident has shown what it is about long before this many messages.
_MOST_READ = 300
# A title comes from the complaints that are nearly as clear as the clearest; the others may be bystanders'.
_CLEAR = 0.85


def people(posts: Sequence[Post]) -> int:
    return len({post.person for post in posts})


def typical(posts: Sequence[Post]) -> list[Post]:
    """One post a person, the best to quote first, with those that use the others' words before the rest."""
    best = drivers.best(posts[:_MOST_READ])
    terms = {post.pk: set(stems(post.text)) for post in best}
    users = Counter(term for held in terms.values() for term in held)
    common = max(2, max(users.values(), default=0) / 2)
    return sorted(best, key=lambda post: all(users[term] < common for term in terms[post.pk]))


def title(posts: Sequence[Post]) -> str:
    ranked = typical(posts)
    clearest = max(post.complaint for post in ranked)
    ranked = [post for post in ranked if post.complaint >= _CLEAR * clearest]
    found = symptom([post.text for post in ranked], [post.person for post in ranked])
    return "Many people are complaining" if found == UNTITLED else found


def data(raised: float, name: str, posts: Sequence[Post], ended: float | None) -> dict[str, Any]:
    channels = [channel for channel, _ in Counter(post.place.channel for post in posts).most_common()]
    return {
        "time": wording.iso(raised),
        "channel": channels[0],
        "channels": channels,
        "title": name,
        "people": people(posts),
        "message_ids": [post.id for post in posts],
        "ended": ended and wording.iso(ended),
    }
