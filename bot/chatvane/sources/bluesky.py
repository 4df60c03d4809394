"""Bluesky through Jetstream, which sends every post. The filtering is done here."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import aiohttp
import orjson

from chatvane.config import Bluesky
from chatvane.records import HOUR, Cursor, Deletion, Event, Message, Place
from chatvane.sources import keywords, web
from chatvane.sources.web import Link, SourceFailed

POSTS = "https://bsky.app/profile/"

_COLLECTION = "app.bsky.feed.post"
_GONE = ("deleted", "takendown")
# Events are a little out of order, so a connection starts early. What it repeats changes nothing.
_REWIND_SECONDS = 5
# Just inside the 36 hours that Jetstream keeps.
_LOOKBACK = 35.5 * HOUR
_CURSOR_SECONDS = 2
# Dozens of posts come every second, so a minute of silence is a dead connection.
_SILENCE = aiohttp.ClientWSTimeout(ws_receive=60, ws_close=2)


class Filter:
    """Turns Jetstream's frames, of either version, into the events of one channel."""

    def __init__(self, settings: Bluesky, place: Place) -> None:
        self._place, self._accounts, self._languages = place, set(settings.accounts), set(settings.languages)
        self._wanted = keywords.matcher([*settings.keywords, *(f"#{tag}" for tag in settings.hashtags)])
        self._unwanted = keywords.matcher(settings.exclude)
        self.seen = 0.0
        """When Jetstream received the newest event so far."""

    def event(self, frame: str | bytes) -> Event | None:
        """Anyone can write a record of any shape, so a malformed one is passed over."""
        try:
            outer = orjson.loads(frame)
            event = outer.get("payload", outer)
            seen = event["time_us"] / 1e6 if "time_us" in event else _seconds(event["time"])
            self.seen = max(self.seen, seen)
            if account := event.get("account"):
                gone = account.get("status") in _GONE
                return Deletion("bluesky", self._place.key, author=str(event["did"])) if gone else None
            commit = event.get("commit", event)
            return self._post(event["did"], commit, seen) if commit.get("collection") == _COLLECTION else None
        except (LookupError, TypeError, ValueError, AttributeError):
            return None

    def _post(self, author: str, commit: dict[str, Any], seen: float) -> Event | None:
        key, operation = f"{author}/post/{commit['rkey']}", commit["operation"]
        if operation == "delete" or not self._matches(author, record := commit["record"]):
            return None if operation == "create" else Deletion("bluesky", self._place.key, key)
        time = seen
        # The writer's own clock gives this time, and may be ahead.
        with suppress(LookupError, TypeError, ValueError):
            time = min(max(_seconds(record["createdAt"]), 0), seen)
        parent = _parent(record).removeprefix("at://").replace(f"/{_COLLECTION}/", "/post/")
        edited = seen if operation == "update" else None
        staff = author in self._accounts
        return Message(
            self._place, key, time, record["text"], author, parent or None, staff=staff, edited=edited
        )

    def _matches(self, author: str, record: dict[str, Any]) -> bool:
        text = record["text"] + "".join(f" #{tag}" for tag in record.get("tags") or ())
        if not self._wanted(text) and not (self._accounts and self._accounts & _involved(author, record)):
            return False
        languages = {language.partition("-")[0].lower() for language in record.get("langs") or ()}
        foreign = self._languages and languages and not self._languages & languages
        return not foreign and not self._unwanted(text)


def _parent(record: dict[str, Any]) -> str:
    return str((record.get("reply") or {}).get("parent", {}).get("uri", ""))


def _involved(author: str, record: dict[str, Any]) -> set[str | None]:
    mentioned = (
        part.get("did") for facet in record.get("facets") or () for part in facet.get("features", ())
    )
    return {author, _parent(record).removeprefix("at://").partition("/")[0], *mentioned}


def _seconds(text: str) -> float:
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


async def read(settings: Bluesky, place: Place, link: Link) -> None:
    # The cursor is a time, since sequence numbers differ from one Jetstream instance to the next.
    name, posts = f"bluesky:{place.key}", Filter(settings, place)
    posts.seen = saved = float(link.cursor_of(name) or 0)
    async with await _connect(settings.url, saved, link) as socket:
        try:
            async for frame in socket:
                if frame.type == aiohttp.WSMsgType.ERROR:
                    break
                if event := posts.event(frame.data):
                    await link.emit([event])
                if posts.seen >= saved + _CURSOR_SECONDS:
                    saved = posts.seen
                    await link.emit([Cursor(name, repr(saved))])
                    link.working()
        finally:
            if posts.seen > saved:
                await link.emit([Cursor(name, repr(posts.seen))])
    raise SourceFailed("Jetstream closed the connection")


async def _connect(url: str, cursor: float, link: Link) -> aiohttp.ClientWebSocketResponse:
    current = "/xrpc/" in url
    query = {"collections" if current else "wantedCollections": _COLLECTION}
    if cursor:
        query["cursor"] = str(round((cursor - _REWIND_SECONDS) * 1e6))
    try:
        protocols = ["xrpc.v1.json"] if current else []
        return await link.session.ws_connect(url, params=query, protocols=protocols, timeout=_SILENCE)
    except aiohttp.WSServerHandshakeError as error:
        oldest = link.clock() - _LOOKBACK
        if error.status == 400 and 0 < cursor < oldest - HOUR / 4:
            return await _connect(url, oldest, link)
        raise web.refusal(error.status, error.headers or {}, link.clock()) from error
