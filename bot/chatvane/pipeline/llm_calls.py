"""The one way to the LLM: through the cache, the pause after a failure and the budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from chatvane.config import Llm
from chatvane.llm import budget, client, redact
from chatvane.llm.budget import Purpose, Spending
from chatvane.llm.client import Prompt, Reply
from chatvane.records import DAY, Post
from chatvane.store import llm
from chatvane.store.database import Database, transaction
from chatvane.store.events import member_digest

_LATER = Reply(again=True)
_CACHE_DAYS = 30


@dataclass(frozen=True)
class Call:
    prompt: Prompt
    sources: Sequence[Post]
    """The stored messages in the prompt. With none, the reply is not cached: nothing could delete it."""
    purpose: Purpose
    member: str | None = None
    """Whose share of the budget pays."""

    @property
    def digest(self) -> str:
        # Not the id, because this outlives forgetting, which would otherwise refill a member's share.
        return member_digest(self.member) if self.member else ""


def send(db: Database, settings: Llm, now: float, calls: Sequence[Call], seconds: float) -> list[Reply]:
    """A reply for each call. One that is neither cached nor affordable is empty, with `again` set."""
    keys = [call.prompt.key(settings) for call in calls]
    replies: dict[str, Reply] = {}
    paid: dict[str, Call] = {}
    for key, call in zip(keys, calls, strict=True):
        if (stored := llm.cached(db, key)) is not None:
            replies[key] = Reply(call.prompt.schema.model_validate_json(stored))
        elif key not in paid and _reserve(db, settings, now, call):
            paid[key] = call
    if paid:
        fresh = client.complete(settings, [call.prompt for call in paid.values()], seconds)
        replies.update(zip(paid, fresh, strict=True))
        with transaction(db):
            for call, reply in zip(paid.values(), fresh, strict=True):
                _settle(db, settings, now, call, reply)
            worst = max(fresh, key=lambda reply: (reply.pause, reply.answer is not None))
            llm.set_trouble(db, llm.Trouble(worst.fault, now + worst.pause if worst.pause else 0))
    return [replies.get(key, _LATER) for key in keys]


def spent_today(db: Database, now: float) -> list[Spending]:
    rows = llm.spending(db, budget.day_of(now))
    return [Spending(cast("Purpose", purpose), digest, tokens) for purpose, digest, tokens in rows]


def names_around(db: Database, posts: Sequence[Post]) -> frozenset[str]:
    """Names that these posts may use: those of everyone who wrote on the same day or the next or last."""
    days = {(post.place.server, post.time // DAY): post.place.pk for post in posts}
    nearby = (
        llm.authors_near(db, place, (day - 1) * DAY, (day + 2) * DAY) for (_, day), place in days.items()
    )
    return redact.known_names({author for authors in nearby for author in authors})


def prune(db: Database, now: float) -> None:
    llm.prune(db, now - _CACHE_DAYS * DAY, budget.day_of(now))


def _reserve(db: Database, settings: Llm, now: float, call: Call) -> bool:
    """Charges the most that the call can cost before it is sent, so no crash or other thread overspends."""
    tokens = call.prompt.most_tokens(settings)
    with transaction(db):
        left = budget.left(settings.daily_tokens, spent_today(db, now), now, call.purpose, call.digest)
        if tokens > left or now < llm.trouble(db).paused_until:
            return False
        llm.spend(db, budget.day_of(now), call.purpose, call.digest, tokens)
    return True


def _settle(db: Database, settings: Llm, now: float, call: Call, reply: Reply) -> None:
    if reply.tokens is not None:
        # More than the whole cap stops the day just as well, and fits the column.
        change = min(reply.tokens, settings.daily_tokens) - call.prompt.most_tokens(settings)
        llm.spend(db, budget.day_of(now), call.purpose, call.digest, change)
    # A message may have been deleted, or its author forgotten, while the request was out.
    if reply.answer and call.sources and llm.unchanged(db, [(post.pk, post.text) for post in call.sources]):
        pks = [post.pk for post in call.sources]
        llm.remember(db, call.prompt.key(settings), reply.answer.model_dump_json(), now, pks)
