"""Passing ambiguous messages to the LLM, in the background and within the day's budget."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chatvane.config import Config
from chatvane.llm import budget, reading
from chatvane.llm.client import Reply
from chatvane.llm.reading import Reading
from chatvane.pipeline import llm_calls
from chatvane.pipeline.llm_calls import Call
from chatvane.records import NO_SERVER, Post, Scope
from chatvane.store import glossary, llm, posts, verdicts
from chatvane.store.database import Database, transaction
from chatvane.store.events import member_digest
from chatvane.store.verdicts import Verdict
from chatvane_analytics.sentiment.score import Label

_EVERYTHING = Scope(NO_SERVER, None, -math.inf, math.inf)
# Enough of the queue to see past those who have used up their share.
_LOOK_AHEAD = 2000
# The chance of being right when choosing among three moods blindly.
_A_GUESS = 1 / 3


@dataclass(frozen=True)
class Usage:
    model: str
    host: str
    tokens: int
    """Spent since midnight UTC, by all servers together."""
    daily_tokens: int
    backlog: int
    """Ambiguous messages of the last week that wait in the scope's places."""
    fault: str
    """Why the last request failed; empty if it didn't."""
    paused_until: float | None


def usage(db: Database, config: Config, scope: Scope, now: float) -> Usage | None:
    """None when no LLM is configured."""
    settings = config.llm
    if not settings.model:
        return None
    tokens = sum(spent.tokens for spent in llm_calls.spent_today(db, now))
    fault, until = llm.trouble(db)
    backlog = verdicts.backlog(db, scope, now)
    paused_until = until if until > now else None
    return Usage(settings.model, settings.host, tokens, settings.daily_tokens, backlog, fault, paused_until)


def step(db: Database, config: Config, now: float, *, imported: bool = False) -> int:
    """Settles one batch and says how many messages; 0 when there is nothing more to do for now.

    It takes live messages, paced over the day, or else imported ones, which may use the whole cap at once.
    """
    if not config.llm.model:
        return 0
    batch = _choose(db, config, now, imported)
    names = {post.pk: llm_calls.names_around(db, [post]) for post in batch}

    def ask(pairs: Sequence[tuple[Post, Post | None]]) -> dict[Post, Reply]:
        calls = [_call(db, post, parent, names[post.pk], imported) for post, parent in pairs]
        replies = llm_calls.send(db, config.llm, now, calls, config.llm.timeout_seconds)
        return {post: reply for (post, _), reply in zip(pairs, replies, strict=True)}

    alone = ask([(post, None) for post in batch])
    open_ended = [post for post, r in alone.items() if isinstance(r.answer, Reading) and r.answer.other_moods]
    parents = [(post, verdicts.parent(db, _EVERYTHING, post)) for post in open_ended]
    in_context = ask([(post, parent) for post, parent in parents if parent])
    with transaction(db):
        return sum(
            _save(db, config, post, reply, in_context.get(post, reply)) for post, reply in alone.items()
        )


def try_out(
    db: Database,
    config: Config,
    now: float,
    subject: Post | str,
    terms: Mapping[str, Label],
    member: str | None,
) -> Verdict | str:
    """The LLM's verdict on one text, or why there is none. No stored score changes."""
    text, sources = (subject, []) if isinstance(subject, str) else (subject.text, [subject])
    call = Call(reading.prompt(text, terms, llm_calls.names_around(db, sources)), sources, "commands", member)
    [reply] = llm_calls.send(db, config.llm, now, [call], config.llm.timeout_seconds)
    if isinstance(reply.answer, Reading):
        return _verdict(reply.answer, text)
    fault, paused_until = llm.trouble(db)
    return reply.fault or (fault if paused_until > now else "today's tokens for this are used up")


def _verdict(answer: Reading, text: str) -> Verdict:
    mixed, aspects = answer.mood == "mixed", answer.aspects_of(text)
    return Verdict(
        answer.label, answer.confidence, answer.kind, answer.complaint, mixed, answer.sarcasm, aspects
    )


def _choose(db: Database, config: Config, now: float, imported: bool) -> list[Post]:
    """The most useful waiting posts whose authors can still afford them, one for each person."""
    settings = config.llm
    today = llm_calls.spent_today(db, now)
    left = budget.left(settings.daily_tokens, today, now, "imports" if imported else "scoring")
    # A busy server spends most of the day here, so the queue is not read in vain.
    if left < reading.prompt("", {}).most_tokens(settings):
        return []
    pks = verdicts.waiting(db, now, settings.batch if imported else _LOOK_AHEAD, live=not imported)
    found = {post.pk: post for post in posts.by_pk(db, _EVERYTHING, pks)}
    ranked = [found[pk] for pk in pks if pk in found]
    if imported:
        return ranked
    used_up = budget.used_up(settings.daily_tokens, today, "scoring")
    batch: dict[str, Post] = {}
    for post in ranked:
        if len(batch) < settings.batch and member_digest(post.person) not in used_up:
            batch.setdefault(post.person, post)
    return list(batch.values())


def _call(db: Database, post: Post, parent: Post | None, names: frozenset[str], imported: bool) -> Call:
    prompt = reading.prompt(post.text, glossary.terms(db, post.place.server), names, parent and parent.text)
    sources = [post, parent] if parent else [post]
    return Call(prompt, sources, "imports") if imported else Call(prompt, sources, "scoring", post.person)


def _save(db: Database, config: Config, post: Post, alone: Reply, in_context: Reply) -> bool:
    """Whether the message has left the queue."""
    if alone.again or in_context.again:
        if alone.fault or in_context.fault:
            verdicts.postpone(db, post)
        return False
    answer = alone.answer
    if isinstance(answer, Reading) and isinstance(in_context.answer, Reading):
        answer = reading.settle(answer, in_context.answer)
    if isinstance(answer, Reading) and answer.confidence > _A_GUESS:
        verdicts.save(db, post, f"llm:{config.llm.model}", _verdict(answer, post.text))
    else:
        verdicts.give_up(db, post)
    return True
