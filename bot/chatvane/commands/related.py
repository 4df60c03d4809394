"""What comes up together, and with complaints."""

import math
from collections.abc import Mapping, Sequence

from chatvane import wording
from chatvane.commands import topics
from chatvane.commands.context import Context, Result
from chatvane.commands.drivers import best_quotes
from chatvane.document import Block, Heading, Item, Items, Text, Tone
from chatvane.records import Post
from chatvane.store import posts
from chatvane_analytics.rules import FEWEST_PEOPLE, Basket, Miner, Rule, Thing
from chatvane_analytics.topics.conversation import subject_words
from chatvane_analytics.words import spellings, vague_stems

MOST_POSTS = 100_000
# Topics need an embedding of every message, which for more than this would take minutes the first time.
_MOST_WITH_TOPICS = 10_000
# From this many words, the same words from two people are a paste.
_PASTE = 8
_HUGE_LIFT = 10
_SECTIONS: tuple[tuple[str, tuple[str, ...], int, Tone], ...] = (
    ("With complaints", ("problem", "unhappy"), 5, "bad"),
    ("With requests", ("request",), 2, "neutral"),
    ("With praise", ("pleased",), 2, "good"),
    ("Mentioned together", (), 4, "neutral"),
)
_MOODS = {"negative": "unhappy", "positive": "pleased"}


def run(ctx: Context) -> Result:
    read = posts.read(ctx.db, ctx.scope, MOST_POSTS)
    found = topics.findings(ctx).topics if 0 < len(read) <= _MOST_WITH_TOPICS else []
    used = baskets(read, {post.pk: topic.title for topic in found for post in topic.posts})
    rules = Miner(list(used.values())).rules() if used else []
    messages = list(used)
    behind = [(rule, [messages[row] for row in sorted(rule.rows)]) for rule in sorted(rules, key=_merit)]
    blocks: list[Block] = []
    for heading, moods, limit, tone in _SECTIONS:
        chosen = [pair for pair in behind if _section(pair[0]) in (moods or [None])][:limit]
        if chosen:
            blocks += [Heading(heading), Items([_item(*pair, tone) for pair in chosen])]
    blocks.append(Text(_note(len(read), len(used), bool(rules)), "small" if rules else "plain"))
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "baskets": len(used),
        "rules": [_as_json(*pair) for pair in behind],
    }
    return Result(data, ctx.document("Related", blocks))


def baskets(read: Sequence[Post], topic_of: Mapping[int, str]) -> dict[Post, Basket]:
    """One for each message that has a subject and is no repeat. Another language's words always go
    together, so its messages are left out."""
    found: dict[tuple[str, ...], tuple[Post, Basket]] = {}
    vague = vague_stems()
    for post in read:
        if post.foreign or not (words := [word for word in subject_words(post.text) if word not in vague]):
            continue
        tags = [Thing("channel", post.place.channel)]
        tags += [Thing("topic", topic_of[post.pk])] if post.pk in topic_of else []
        tags += [Thing("mood", post.kind)] if post.kind in ("problem", "request") else []
        tags += [Thing("mood", _MOODS[post.label])] if post.label in _MOODS else []
        key = (post.person if len(words) < _PASTE else "", *words)
        found.setdefault(key, (post, Basket(post.person, words, tags)))
    return dict(found.values())


def _section(rule: Rule) -> str | None:
    return rule.then.name if rule.then.sort == "mood" else None


def _merit(rule: Rule) -> float:
    """By people alone, the community's commonest words would lead, and by lift alone its rarest."""
    return -math.pow(rule.people, 0.8) * rule.confidence * math.log(min(rule.lift, _HUGE_LIFT))


def _names(rule: Rule, found: Sequence[Post]) -> list[str]:
    """Of its conditions, and last of its outcome."""
    written = spellings(post.text for post in found[:20])
    styles = {"word": "{}", "mood": "{}", "channel": "#{}", "topic": "“{}”"}
    return [
        styles[sort].format(written.get(name, name) if sort == "word" else name or "imported")
        for sort, name in (*rule.given, rule.then)
    ]


def _item(rule: Rule, found: Sequence[Post], tone: Tone) -> Item:
    *given, then = _names(rule, found)
    lift = f"{rule.lift:.0f}" if rule.lift >= 5 else f"{rule.lift:.1f}"
    title = f"{' + '.join(given)} → {then}: {wording.people(rule.people)}, {lift}× the usual"
    detail = (
        f"True of {len(found):,} of {round(len(found) / rule.confidence):,} such messages "
        f"({rule.confidence:.0%}), which is {100 * rule.support:.2g}% of all."
    )
    return Item(title, detail, best_quotes(found), tone)


def _note(read: int, used: int, any_rule: bool) -> str:
    size = f"{wording.count(used, 'message')} with a subject"
    if read == MOST_POSTS:
        size += f", of the newest {read:,}"
    if not any_rule:
        return (
            f"Too little data to find a pattern: nothing came up together for {FEWEST_PEOPLE} or more "
            f"people, and more often than chance, in {size}."
        )
    topics_note = " The window is too long to include topics." if read > _MOST_WITH_TOPICS else ""
    return f"From {size}. Things that go together need not cause each other.{topics_note}"


def _as_json(rule: Rule, found: Sequence[Post]) -> dict[str, object]:
    *given, then = _names(rule, found)
    return {
        "antecedents": given,
        "consequent": then,
        "people": rule.people,
        "support": rule.support,
        "confidence": rule.confidence,
        "lift": rule.lift,
        "message_ids": [post.id for post in found],
    }
