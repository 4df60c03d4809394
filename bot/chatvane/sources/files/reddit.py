"""Reddit's comments and submissions, as dumps and saved listings hold them."""

import re
from collections.abc import Callable
from functools import cache

from chatvane.records import Message, Place
from chatvane.sources import markup
from chatvane.sources.files import times
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.reading import Reading, Record, Skip

_GONE = ("[deleted]", "[removed]", "[ Removed by Reddit ]")
_KIND = re.compile(r"^t\d_")


def _unwrapped(record: Record) -> Record:
    return record["data"] if record.get("kind") in ("t1", "t3") else record


def recognises(record: Record) -> bool:
    post = _unwrapped(record)
    return {"subreddit", "created_utc", "id"} <= post.keys() and ("body" in post or "title" in post)


def reader(file: Input, reading: Reading) -> Callable[[Record], Message]:
    @cache
    def place(subreddit: str) -> Place:
        return reading.place("reddit", subreddit.casefold(), f"r/{subreddit}")

    def message(record: Record) -> Message:
        post = _unwrapped(record)
        parts = [post["body"]] if "body" in post else [post["title"], post.get("selftext")]
        if not (kept := [part for part in parts if part and part not in _GONE]):
            raise Skip("deleted")
        key, author, edited = _bare(post["id"]), post.get("author"), post.get("edited")
        submission = _bare(post.get("link_id") or "")
        path = post.get("permalink") or (
            f"/comments/{submission}/_/{key}" if submission else f"/comments/{key}"
        )
        parent = post.get("parent_id")
        return Message(
            place(post["subreddit"]),
            key,
            reading.seconds(times.parse(post["created_utc"])),
            markup.unescape("\n\n".join(kept)),
            None if author in _GONE else author,
            _bare(parent) if _KIND.match(str(parent)) else submission or None,
            max(int(post.get("score") or 0), 0),
            bot=author == "AutoModerator",
            staff=post.get("distinguished") in ("moderator", "admin"),
            # Old dumps say only whether a post was edited.
            edited=None if isinstance(edited, bool) or not edited else float(edited),
            url=f"https://www.reddit.com{path}" if path.startswith("/") else path,
        )

    return message


def _bare(name: object) -> str:
    return _KIND.sub("", str(name))
