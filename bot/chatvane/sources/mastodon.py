"""Mastodon hashtags, as one instance sees them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import orjson

from chatvane.config import Mastodon
from chatvane.records import DAY, Cursor, Deletion, Event, Message, Place
from chatvane.sources import keywords, web
from chatvane.sources.statuses import is_private, is_status, message
from chatvane.sources.web import Link, Reply, SourceFailed

_PAGE = 40
# Mastodon allows an address 300 requests in 5 minutes. Its own count is heeded too, as others may share it.
_PAUSE_SECONDS = 1.1
_SPARE_REQUESTS = 10
_LIMIT_SECONDS = 300
# Polling tells of no edit or deletion, so recent posts are read again in turn. One request takes 20 ids.
_RECHECK, _WATCHED, _WATCH_SECONDS = 20, 1000, 7 * DAY


async def read(settings: Mastodon, place: Place, link: Link) -> None:
    instance = _Instance(settings, place, link)
    while True:
        for tag in settings.hashtags:
            await instance.page_forward(tag)
        await instance.recheck()
        link.working()
        await link.sleep(settings.poll_seconds)


class _Instance:
    def __init__(self, settings: Mastodon, place: Place, link: Link) -> None:
        self._url, self._place, self._link = settings.url.rstrip("/"), place, link
        self._unwanted = keywords.matcher(settings.exclude)
        self._headers = {}
        if settings.token_variable:
            if not (token := os.environ.get(settings.token_variable, "").strip()):
                raise SourceFailed(f"the environment variable {settings.token_variable} is not set")
            self._headers["Authorization"] = f"Bearer {token}"
        self._name = f"mastodon:{place.key}:{web.digest(self._url)}"
        saved = orjson.loads(link.cursor_of(self._name) or "{}")
        self._newest: dict[str, str] = saved.get("newest", {})
        # The instance's id of each recent post, with our id and when it came. The next to check is first.
        self._watched: dict[str, tuple[str, float]] = saved.get("watched", {})
        self._pause = 0.0

    async def page_forward(self, tag: str) -> None:
        """`since_id` would skip what lies beyond one page, and a short page need not be the last."""
        while True:
            after = self._newest.get(tag)
            query = [("limit", str(_PAGE)), *([("min_id", after)] if after else [])]
            page = self._statuses(await self._get(f"timelines/tag/{quote(tag, safe='')}", query))
            newest = max((str(status["id"]) for status in page), key=_rank, default="0")
            if after and _rank(newest) <= _rank(after):
                return
            self._newest[tag] = newest
            await self._emit(list(self._messages(sorted(page, key=lambda status: _rank(str(status["id"]))))))

    async def recheck(self) -> None:
        if not (keys := list(self._watched)[:_RECHECK]):
            return
        # Instances before 4.3 lack this address.
        reply = await self._get("statuses", [("id[]", key) for key in keys])
        found = {str(status["id"]): status for status in self._statuses(reply)} if reply.status == 200 else {}
        missing = {key: self._watched[key][0] for key in keys if key not in found}
        # The turn passes on first, so that one post that always fails can't hold up the rest.
        for key in keys:
            self._watched[key] = self._watched.pop(key)
        await self._emit(list(self._messages(list(found.values()))))
        for key, own_id in missing.items():
            await self._recheck_alone(key, own_id)

    async def _recheck_alone(self, key: str, own_id: str) -> None:
        reply = await self._get(f"statuses/{quote(key, safe='')}")
        body = _json(reply)
        if is_status(body):
            await self._emit(list(self._messages([body])))
        # A proxy's own "not found" page is no proof of a deletion.
        elif reply.status in (404, 410) and isinstance(body, dict) and "error" in body:
            self._watched.pop(key, None)
            await self._emit([Deletion("mastodon", self._place.key, own_id)])

    def _messages(self, statuses: Sequence[dict[str, Any]]) -> Iterator[Message]:
        for status in statuses:
            if status.get("reblog") or is_private(status):
                continue
            with suppress(LookupError, TypeError, ValueError, AttributeError):
                parent = self._watched.get(str(status.get("in_reply_to_id")))
                post = message(status, self._place, parent[0] if parent else None)
                if not self._unwanted(post.text):
                    self._watched.setdefault(str(status["id"]), (post.id, self._link.clock()))
                    yield post

    async def _emit(self, events: list[Event]) -> None:
        times = sorted(time for _, time in self._watched.values())[-_WATCHED:]
        oldest = max([self._link.clock() - _WATCH_SECONDS, *times[:1]])
        self._watched = {key: post for key, post in self._watched.items() if post[1] >= oldest}
        saved = orjson.dumps({"newest": self._newest, "watched": self._watched}).decode()
        await self._link.emit([*events, Cursor(self._name, saved)])

    async def _get(self, path: str, query: Sequence[tuple[str, str]] = ()) -> Reply:
        await self._link.sleep(self._pause)
        reply = await web.get(self._link, f"{self._url}/api/v1/{path}", self._headers, query)
        now, left = self._link.clock(), reply.headers.get("X-RateLimit-Remaining", "")
        self._pause = _PAUSE_SECONDS
        if left.isdecimal() and int(left) <= _SPARE_REQUESTS:
            self._pause += min(web.seconds_until(reply.headers.get("X-RateLimit-Reset"), now), _LIMIT_SECONDS)
        if reply.status == 429 or reply.status >= 500:
            raise web.refusal(reply.status, reply.headers, now)
        return reply

    def _statuses(self, reply: Reply) -> list[dict[str, Any]]:
        if reply.status in (401, 422):
            raise SourceFailed("the instance wants a valid token. Set token_variable, or choose another")
        if reply.status != 200:
            raise web.refusal(reply.status, reply.headers, self._link.clock())
        if not isinstance(page := _json(reply), list):
            raise SourceFailed("its reply is not a list of posts. Check that url is a Mastodon instance")
        return [status for status in page if isinstance(status, dict) and "id" in status]


def _json(reply: Reply) -> Any:
    try:
        return orjson.loads(reply.body)
    except orjson.JSONDecodeError:
        return None


def _rank(key: str) -> tuple[int, str]:
    """Ids are strings that sort by length first."""
    return len(key), key
