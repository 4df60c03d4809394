"""A Mastodon post as a Message, whether it comes from an instance or from a saved reply."""

from collections.abc import Mapping
from datetime import datetime
from hashlib import blake2b
from typing import Any

from chatvane.records import Message, Place
from chatvane.sources import markup


def is_status(record: Any) -> bool:
    return isinstance(record, dict) and {"id", "uri", "created_at", "content", "account"} <= record.keys()


def is_private(status: Mapping[str, Any]) -> bool:
    return status.get("visibility") in ("private", "direct")


def message(status: Mapping[str, Any], place: Place, reply_to: str | None = None) -> Message:
    """A post's address is the same on every instance, which its id is not. Hashed, it names no member."""
    account, edited = status["account"], status.get("edited_at")
    return Message(
        place,
        blake2b(status["uri"].encode(), digest_size=10).hexdigest(),
        datetime.fromisoformat(status["created_at"]).timestamp(),
        "\n".join(filter(None, (status.get("spoiler_text"), markup.text_of(status["content"])))),
        str(account.get("url") or account["acct"]),
        reply_to,
        int(status.get("favourites_count") or 0),
        bool(account.get("bot")),
        edited=datetime.fromisoformat(edited).timestamp() if edited else None,
        url=str(status.get("url") or status["uri"]),
    )
