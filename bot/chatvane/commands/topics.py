"""What people are talking about, in what mood, rising or fading."""

from collections.abc import Sequence

from chatvane import wording
from chatvane.commands import evidence, trend
from chatvane.commands.context import Context, Result, once
from chatvane.document import Bars, Block, Heading, Item, Items, Quotes, Series, Text, Tone
from chatvane.errors import ChatvaneError
from chatvane.pipeline import topics
from chatvane.pipeline.topics import Findings, Topic
from chatvane.records import Post
from chatvane_analytics.mood import FEW_VOICES
from chatvane_analytics.words import spellings

_LISTED, _ALSO_LISTED = 10, 3
# Net mood, in points, past which a topic is coloured.
_CLEAR_MOOD = 25


def run(ctx: Context, number: int | None = None) -> Result:
    found = findings(ctx)
    current = [topic for topic in found.topics if topic.posts]
    if number is not None:
        return _one(ctx, current, number)
    data = {
        "since": wording.iso(ctx.scope.since),
        "until": wording.iso(ctx.scope.until),
        "messages": len(found.read),
        "topics": list(map(_as_json, current)),
    }
    return Result(data, ctx.document("Topics", _blocks(ctx, found, current)))


@once
def findings(ctx: Context) -> Findings:
    return topics.find(ctx.db, ctx.config, ctx.scope)


def rising(ctx: Context, limit: int) -> list[Item]:
    """The topics that clearly gained people on the period before, the largest gain first."""
    return [_item(ctx, topic) for topic in _rising(findings(ctx).topics)[:limit]]


def _rising(found: Sequence[Topic]) -> list[Topic]:
    gained = (topic for topic in found if topic.trend in ("new", "rising"))
    return sorted(gained, key=lambda topic: topic.people_before - topic.people)


def _blocks(ctx: Context, found: Findings, current: Sequence[Topic]) -> list[Block]:
    read = wording.count(len(found.read), "message")
    if not current:
        return [Text(f"Too few people talked about any one subject to make a topic ({read} in this window).")]
    listed = current[:_LISTED]
    also = _rising(current[_LISTED:])[:_ALSO_LISTED]
    blocks: list[Block] = [Items([_item(ctx, topic) for topic in listed])]
    if also:
        blocks += [Heading("Also rising"), Items([_item(ctx, topic) for topic in also])]
    fading = [topic for topic in found.topics if topic.trend == "fading" and topic not in listed]
    if fading := sorted(fading, key=lambda topic: topic.people - topic.people_before)[:_ALSO_LISTED]:
        lines = (
            f"{topic.title} ({topic.people_before} → {wording.people(topic.people)})" for topic in fading
        )
        blocks += [Heading("Fading"), Text(" · ".join(lines))]
    if len(listed) > 2:
        blocks.append(_chart(listed))
    covered = sum(len(topic.posts) for topic in current)
    newest = "the newest " if len(found.read) == topics.MOST_POSTS else ""
    note = f"{wording.count(len(current), 'topic')}, with {covered:,} of {newest}{read}."
    hint = Text("Give `topics` a topic's number to read more of it.", "small", hint=True)
    return [*blocks, Text(note, "small"), hint]


def _examples(ctx: Context, topic: Topic) -> list[Post]:
    return [post for post in topic.typical if post.time > ctx.scope.since] or topic.posts


def _item(ctx: Context, topic: Topic) -> Item:
    mood = evidence.mood(topic.posts)
    facts = [wording.people(topic.people)]
    if topic.trend == "new":
        facts.append("new")
    elif topic.trend:
        steady = topic.trend == "steady"
        facts.append(
            f"{topic.people_before} before" if steady else f"{topic.trend} from {topic.people_before}"
        )
    tone: Tone = "neutral"
    if topic.people >= FEW_VOICES:
        facts.append(f"mood {trend.signed(mood.net)}")
        tone = "bad" if mood.net <= -_CLEAR_MOOD else "good" if mood.net >= _CLEAR_MOOD else tone
    facts += [evidence.where(topic.posts), f"topic {topic.number}"]
    return Item(topic.title, " · ".join(facts), evidence.quotes(_examples(ctx, topic)), tone)


def _chart(listed: Sequence[Topic]) -> Bars:
    moods = [evidence.mood(topic.posts) for topic in listed]
    neutral = [mood.voices - round(mood.negative_votes, 1) - round(mood.positive_votes, 1) for mood in moods]
    return Bars(
        "People in each topic, by mood",
        [topic.title for topic in listed],
        [
            Series("Negative", [round(mood.negative_votes, 1) for mood in moods], "bad"),
            Series("Neutral", [round(votes, 1) for votes in neutral]),
            Series("Positive", [round(mood.positive_votes, 1) for mood in moods], "good"),
        ],
    )


def _one(ctx: Context, current: Sequence[Topic], number: int) -> Result:
    topic = next((topic for topic in current if topic.number == number), None)
    if topic is None:
        raise ChatvaneError(f"There is no topic {number} in this window. `topics` lists them.")
    item = _item(ctx, topic)
    blocks: list[Block] = [
        Text(item.detail),
        Text(f"Keywords: {', '.join(_keywords(topic))}", "small"),
        Quotes(item.quotes),
    ]
    return Result({"topics": [_as_json(topic)]}, ctx.document(topic.title, blocks, item.tone))


def _keywords(topic: Topic) -> list[str]:
    written = spellings(post.text for post in topic.typical[:40])
    return [written[root] for root in topic.keywords if root in written]


def _as_json(topic: Topic) -> dict[str, object]:
    return {
        "id": topic.number,
        "title": topic.title,
        "people": topic.people,
        "people_before": topic.people_before if topic.trend else None,
        "trend": topic.trend,
        "mood": round(evidence.mood(topic.posts).net, 1),
        "keywords": _keywords(topic),
        "message_ids": [post.id for post in topic.posts],
    }
