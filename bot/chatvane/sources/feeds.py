"""RSS and Atom feeds: forums, video channels, release notes."""

import asyncio
import calendar
import io
import re
from typing import Any
from urllib.parse import urljoin

import orjson

from chatvane.config import Feed
from chatvane.records import Cursor, Message, Place
from chatvane.sources import keywords, markup, web
from chatvane.sources.web import Link, Reply, SourceFailed

# An entry may be a whole article. Its start carries the mood, and its link leads to the rest.
_MOST_CHARACTERS = 10_000
# Discourse ends a topic with a count that would make every reply look like an edit; Reddit, with a name.
_FOOTER = re.compile(
    r"\n\d+ posts? - \d+ participants?\nRead full topic$"
    r"|submitted by\s/u/\S+(?:\sto\sr/\S+)?\s\[link]\s\[comments]$"
)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


async def read(settings: Feed, place: Place, link: Link) -> None:
    name = f"feed:{place.key}:{web.digest(settings.url, *settings.keywords, '', *settings.exclude)}"
    while True:
        saved = orjson.loads(link.cursor_of(name) or "{}")
        reply = await web.get(link, settings.url, saved.get("headers", {}))
        if reply.status == 200:
            entries = await asyncio.to_thread(_messages, reply, settings, place, link.clock())
            versions = {web.digest(entry.id, entry.text): entry for entry in entries}
            # Only what changed is sent, or an old entry would come back after each expiry.
            seen = set(saved.get("seen", ()))
            changed = [entry for version, entry in versions.items() if version not in seen]
            headers = {ask: reply.headers[had] for had, ask in _VALIDATORS.items() if had in reply.headers}
            cursor = orjson.dumps({"headers": headers, "seen": list(versions or seen)}).decode()
            await link.emit([*changed, Cursor(name, cursor)])
        elif reply.status != 304:
            raise web.refusal(reply.status, reply.headers, link.clock())
        link.working()
        await link.sleep(settings.poll_seconds)


def _messages(reply: Reply, settings: Feed, place: Place, now: float) -> list[Message]:
    import feedparser

    # Given bytes instead of a stream, feedparser would first try them as a file's name.
    feed = feedparser.parse(
        io.BytesIO(reply.body),
        response_headers={"content-type": reply.headers.get("Content-Type", "application/xml")},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise SourceFailed("its reply is not an RSS or Atom feed")
    wanted, unwanted = keywords.matcher(settings.keywords), keywords.matcher(settings.exclude)
    messages = (_message(entry, settings, place, now) for entry in reversed(feed.entries))
    return [
        m for m in messages if m.text and (wanted(m.text) or not settings.keywords) and not unwanted(m.text)
    ]


def _message(entry: Any, settings: Feed, place: Place, now: float) -> Message:
    title = _text(entry.get("title_detail"))
    bodies = map(_text, [*entry.get("content", ()), entry.get("summary_detail")])
    body = _FOOTER.sub("", next(filter(None, bodies), ""))
    text = body if body.startswith(title.rstrip(".…")) else f"{title}\n{body}".strip()
    when = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    link = entry.get("link")
    return Message(
        place,
        entry.get("id") or link or web.digest(text),
        min(max(calendar.timegm(when), 0), now) if when else now,
        text[:_MOST_CHARACTERS],
        entry.get("author") or None,
        staff=settings.staff,
        url=urljoin(settings.url.partition("?")[0], link) if link and link.startswith("/") else link,
    )


def _text(detail: Any) -> str:
    if not detail:
        return ""
    value = str(detail.get("value") or "")
    return markup.text_of(value) if "html" in detail.get("type", "") else value.strip()
