"""What the live sources share: their link to the service that runs them, and careful HTTP."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import NamedTuple

import aiohttp

from chatvane.errors import ChatvaneError
from chatvane.records import Event

# The longest feeds, of podcasts, have about 5 MB.
MOST_BYTES = 20_000_000


@dataclass(frozen=True)
class Link:
    session: aiohttp.ClientSession
    cursor_of: Callable[[str], str | None]
    emit: Callable[[Sequence[Event]], Awaitable[None]]
    working: Callable[[], None]
    """Call it whenever the source has answered properly."""
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
    clock: Callable[[], float] = time.time


class SourceFailed(ChatvaneError):
    """Its text holds no address, since a feed's may include a key."""

    def __init__(self, text: str, wait: float = 0) -> None:
        super().__init__(text)
        self.wait = wait
        """The seconds that the server asked for."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


async def get(
    link: Link, url: str, headers: Mapping[str, str], query: Sequence[tuple[str, str]] = ()
) -> Reply:
    async with link.session.get(url, headers=headers, params=query) as response:
        body = bytearray()
        async for chunk in response.content.iter_chunked(1 << 16):
            body += chunk
            if len(body) > MOST_BYTES:
                raise SourceFailed(f"its reply is larger than {MOST_BYTES // 10**6} MB")
        return Reply(response.status, response.headers, bytes(body))


def refusal(status: int, headers: Mapping[str, str], now: float) -> SourceFailed:
    meaning = next((f" ({known.phrase})" for known in HTTPStatus if known == status), "")
    asked = headers.get("Retry-After") or (headers.get("X-RateLimit-Reset") if status == 429 else None)
    return SourceFailed(f"it answers HTTP {status}{meaning}", seconds_until(asked, now))


def seconds_until(header: str | None, now: float) -> float:
    """Servers give seconds to wait, or a time as a number, as an HTTP date or in ISO 8601."""
    if not header:
        return 0
    if header.isdecimal():
        return float(header) if float(header) < 1e9 else max(float(header) - now, 0)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return max(parse(header).timestamp() - now, 0)
    return 0


def digest(*parts: str) -> str:
    """Stands for an address or a text in a cursor, which must name no member."""
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()
