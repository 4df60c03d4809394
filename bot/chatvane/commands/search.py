"""How often, and in what mood, something is mentioned."""

from collections.abc import Sequence

from chatvane import wording
from chatvane.commands import trend
from chatvane.commands.context import Context, Result
from chatvane.commands.drivers import best
from chatvane.commands.mood import by_channel
from chatvane.document import Block, Figure, Figures, Heading, Quote, Quotes, Series, Text, Timeline
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, Post, Scope
from chatvane.store import marks, posts, search
from chatvane_analytics.mood import FEW_VOICES, Mood

_LONGEST_QUERY = 500
_MOST_MESSAGES = 1000
_QUOTES = 6
_BARS = 31


def run(ctx: Context, query: str) -> Result:
    if not search.terms(query) or len(query) > _LONGEST_QUERY:
        raise ChatvaneError(
            f'Search for a word or a "quoted phrase", in at most {_LONGEST_QUERY} characters.'
        )
    voices = search.voices(ctx.db, ctx.scope, ctx.scope.since, DAY, query)
    now, before = Mood.of(voices), _mood(ctx, ctx.scope.before(), query)
    found = search.matching(ctx.db, ctx.scope, query, _MOST_MESSAGES)
    channels = by_channel(ctx, voices)

    blocks: list[Block] = [Text("No message in this window matches. Try fewer words, or an earlier start.")]
    if found:
        blocks = [Figures(_figures(now, before))]
        if now.messages >= FEW_VOICES:
            blocks.append(_chart(ctx, query))
        where = [f"#{name} ({wording.people(mood.people)})" for name, mood in list(channels.items())[:3]]
        blocks.append(Text(f"{'Mostly in' if len(channels) > len(where) else 'In'} {', '.join(where)}."))
        blocks += [Heading("Messages"), Quotes([Quote.of(post) for post in _examples(found)])]

    data = {
        "query": query,
        **trend.as_json(now),
        "before": before and trend.as_json(before),
        "channels": [{"channel": name, **trend.as_json(mood)} for name, mood in channels.items()],
        "matches": [_as_json(post) for post in reversed(found)],
    }
    return Result(data, ctx.document(f"Search: {wording.shorten(query, 80)}", blocks))


def _mood(ctx: Context, scope: Scope, query: str) -> Mood | None:
    """None where nothing at all is stored, which is not the same as no mentions."""
    if not posts.extent(ctx.db, scope):
        return None
    return Mood.of(search.voices(ctx.db, scope, scope.since, DAY, query))


def _figures(now: Mood, before: Mood | None) -> list[Figure]:
    figures = [
        Figure("People", f"{now.people:,}", f"{before.people:,} in the period before" if before else ""),
        Figure(
            "Messages", f"{now.messages:,}", f"{before.messages:,} in the period before" if before else ""
        ),
    ]
    if now.voices >= FEW_VOICES:
        split = f"{now.positive:.0f}% positive, {now.negative:.0f}% negative"
        figures.append(Figure("Mood", trend.signed(now.net), split))
    if now.people_with_problems:
        figures.append(Figure("With a problem", wording.people(now.people_with_problems)))
    return figures


def _chart(ctx: Context, query: str) -> Timeline:
    origin, step = trend.first_midnight(ctx), trend.step_for(ctx.scope, _BARS)
    moods = trend.by_step(ctx, search.voices(ctx.db, ctx.scope, origin, step, query), origin, step)
    series = [
        Series("Unhappy", [mood.unhappy_people for mood in moods.values()], "bad"),
        Series("Others", [mood.people - mood.unhappy_people for mood in moods.values()]),
    ]
    return Timeline(
        "People who mentioned it", list(moods), series, bars=True, marks=marks.read(ctx.db, ctx.scope)
    )


def _examples(found: Sequence[Post]) -> list[Post]:
    """Newest first. Of many, the clearest of each mood, in about the moods' proportions."""
    if len(found) <= _QUOTES:
        return list(reversed(found))
    by_label = [best(post for post in found if post.label == label) for label in {p.label for p in found}]
    turns = [((n + 0.3) / len(group), -post.time, post) for group in by_label for n, post in enumerate(group)]
    chosen = [post for *_, post in sorted(turns, key=lambda turn: turn[:2])[:_QUOTES]]
    return sorted(chosen, key=lambda post: -post.time)


def _as_json(post: Post) -> dict[str, object]:
    return {
        "id": post.id,
        "time": wording.iso(post.time),
        "channel": post.place.channel,
        "thread": post.place.thread,
        "text": post.text,
        "label": post.label,
        "kind": post.kind,
        "forwarded": bool(post.forwarded),
        "url": post.url,
    }
