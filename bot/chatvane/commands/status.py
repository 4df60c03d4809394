"""Whether the bot is seeing everything, and what the LLM has cost."""

from collections.abc import Iterable
from dataclasses import asdict

from chatvane import schedule, wording
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Figure, Figures, Heading, Table, Text
from chatvane.pipeline import escalate, health, vectors
from chatvane.pipeline.score import scorer_version
from chatvane.records import DISCORD, Scope
from chatvane.store import counts, places, posts, state


def run(ctx: Context) -> Result:
    db, config, now = ctx.db, ctx.config, ctx.now
    problems = health.problems(db, config, ctx.scope, now)
    usage = escalate.usage(db, config, ctx.scope, now)
    warnings = [
        *health.left_out(db, ctx.scope, now),
        *filter(None, [vectors.health(db, config), f"LLM: {usage.fault}" if usage and usage.fault else None]),
    ]
    # On the command line the window ends at the newest message, and the worst gap is the one after it.
    gaps = health.gaps(db, ctx.scope.between(ctx.scope.since, max(ctx.scope.until, now)), ctx.zone)
    stored = counts.stored(db, ctx.scope)
    extent = posts.extent(db, ctx.scope.between(0, max(ctx.scope.until, now)))
    version = scorer_version(config.models.sentiment)
    running, next_digest = state.get(db, "heartbeat") is not None, _next_digest(ctx)

    verdict = "Everything is working." if running else "The bot has never run on this database."
    blocks: list[Block] = [Text(line, "warning") for line in problems] or [Text(verdict)]
    blocks += [Text(line, "warning") for line in warnings]
    figures = [
        Figure("Messages", f"{stored.messages:,}", _in_window(ctx, stored)),
        Figure("Newest", f"{wording.duration(max(now - extent[1], 0))} ago" if extent else "none yet"),
        Figure("Waiting to be scored", f"{stored.waiting:,}", f"model {version}"),
        _llm(ctx, usage),
    ]
    if running:
        figures.append(Figure("Next digest", wording.moment(next_digest, ctx.zone) if next_digest else "off"))
    blocks += [Figures(figures), *_sources(ctx)]
    if gaps:
        blocks += [Heading("Gaps"), *map(Text, gaps)]

    data = {
        "ok": not problems,
        "problems": problems,
        "warnings": warnings,
        "gaps": gaps,
        **stored._asdict(),
        "oldest": extent and wording.iso(extent[0]),
        "newest": extent and wording.iso(extent[1]),
        "model": version,
        "llm": usage and asdict(usage),
        "next_digest": wording.iso(next_digest) if next_digest and running else None,
    }
    document = ctx.document(
        "Status", blocks, "bad" if problems else "warning" if warnings else "good", dated=False
    )
    return Result(data, document, ok=not problems)


def _next_digest(ctx: Context) -> float | None:
    rules = schedule.rules(ctx.settings.digest)
    return min((schedule.next_after(rule, ctx.now, ctx.zone) for rule in rules), default=None)


def _in_window(ctx: Context, stored: counts.Stored) -> str:
    where = wording.count(stored.places, "channel or thread", "channels and threads")
    bots = f", {stored.from_bots:,} from bots" if stored.from_bots else ""
    return f"in {wording.duration(ctx.scope.length)}, in {where}{bots}"


def _llm(ctx: Context, usage: escalate.Usage | None) -> Figure:
    if usage is None:
        return Figure("LLM", "off", "no message leaves this machine for scoring")
    note = f"{usage.model} at {usage.host}; {wording.count(usage.backlog, 'message')} waiting"
    if usage.paused_until:
        note += f"; paused until {wording.moment(usage.paused_until, ctx.zone)}"
    spent = f"{usage.tokens:,} of {usage.daily_tokens:,}"
    return Figure("LLM tokens today", spent, note, "warning" if usage.fault else "neutral")


def _sources(ctx: Context) -> list[Block]:
    """When each live source outside Discord last brought something. Their failures are among the problems."""
    sections: dict[str, Iterable[str]] = {
        "Bluesky": ctx.config.bluesky,
        "Mastodon": ctx.config.mastodon,
        "Feed": ctx.config.feeds,
    }
    visible = [place for place in places.visible(ctx.db, ctx.scope).values() if place.source != DISCORD]
    rows = []
    for service, section in sections.items():
        for name in section:
            own = frozenset(place.pk for place in visible if place.channel == name)
            if own or ctx.scope.places is None:
                extent = posts.extent(ctx.db, Scope(ctx.scope.server, own, 0, ctx.now))
                rows.append(
                    (f"#{name}", service, wording.moment(extent[1], ctx.zone) if extent else "none yet")
                )
    return [Table(("Source", "Service", "Newest post"), rows)] if rows else []
