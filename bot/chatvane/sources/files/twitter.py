"""Posts from X: account archives, pages from API v2, and single posts in the shape of either API."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from chatvane.records import Message
from chatvane.sources import markup
from chatvane.sources.files import jsontext, times
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.reading import Reading, Record, Skip

# An archive's other variables hold likes, private messages and more.
_NOT_POSTS = re.compile(r"window\.YTD\.(?!(?:tweets?|community_tweet)\.)")
_OWN_KEYS = {"edit_history_tweet_ids", "public_metrics", "referenced_tweets", "reply_settings"}
_TIMED_ID = 15
"""Ids with at least this many digits, as all have had since 2010, start with their time."""
_EPOCH_MS = 1_288_834_974_657


def is_other_part(head: str) -> bool:
    return bool(_NOT_POSTS.match(head))


def is_page(record: Record) -> bool:
    data = record.get("data")
    first = data[0] if isinstance(data, list) and data else data
    if not isinstance(first, dict) or "text" not in first or not _is_id(first.get("id")):
        return False
    meta = record.get("meta")
    paged = isinstance(meta, dict) and "result_count" in meta
    return (
        paged
        or "author_id" in first
        or _is_post(first)
        or not {"includes", "matching_rules"}.isdisjoint(record)
    )


def _is_id(value: object) -> bool:
    return isinstance(value, str) and value.isdecimal()


def _is_post(record: Record) -> bool:
    if "id_str" in record:
        return "full_text" in record or ("text" in record and not {"user", "entities"}.isdisjoint(record))
    return "text" in record and not _OWN_KEYS.isdisjoint(record)


def recognises(record: Record) -> bool:
    return is_page(record) or _is_post(record["tweet"] if isinstance(record.get("tweet"), dict) else record)


def posts(records: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """Each post of each page, with the posts that it refers to filled in."""
    for number, record in records:
        if not isinstance(record, dict):
            yield number, record
        elif data := record.get("data"):
            included = {post.get("id"): post for post in (record.get("includes") or {}).get("tweets", ())}
            for post in data if isinstance(data, list) else [data]:
                references = [r | included.get(r.get("id"), {}) for r in post.get("referenced_tweets") or ()]
                yield number, post | {"referenced_tweets": references}
        else:
            yield number, record.get("tweet", record)


def reader(file: Input, reading: Reading) -> Callable[[Record], Message]:
    name = reading.options.channel or "x"
    place = reading.place("x", name, name, "https://x.com/i/status/")
    accounts = jsontext.side_file(file.folder / "account.js")
    owner = accounts[0].get("account", {}).get("accountId") if accounts else None

    def message(post: Record) -> Message:
        if "text" not in post and "full_text" not in post:
            raise Skip("notice from the API")
        key = str(post.get("id_str") or post["id"])
        versions = post.get("edit_history_tweet_ids") or _archived_versions(post) or [key]
        if int(key) < max(map(int, versions)):
            raise Skip("replaced by a later edit")
        references = {reference["type"]: reference for reference in post.get("referenced_tweets") or ()}
        text, original = _text(post), references.get("retweeted") or post.get("retweeted_status")
        repost = text.startswith("RT @")
        if repost and original and _text(original):
            text = f"{text.partition(': ')[0]}: {_text(original)}"
        user = post.get("author") or post.get("user") or {}
        author = post.get("author_id") or user.get("id_str") or user.get("id") or owner or "archive"
        # Unless asked for, API v2 leaves out the author, and the time, which the id holds too.
        time = post.get("created_at") or ((int(key) >> 22) + _EPOCH_MS if len(key) >= _TIMED_ID else None)
        return Message(
            place,
            key,
            reading.seconds(times.parse(time)),
            text,
            None if author == "archive" and "id_str" not in post else str(author),
            references.get("replied_to", {}).get("id") or post.get("in_reply_to_status_id_str"),
            int(post.get("favorite_count") or (post.get("public_metrics") or {}).get("like_count") or 0),
            forwarded=repost,
        )

    return message


def _archived_versions(post: Record) -> list[str] | None:
    info = post.get("edit_info") or {}
    first = info.get("initial") or info.get("edit", {}).get("editControlInitial") or {}
    return first.get("editTweetIds")


def _text(post: Record) -> str:
    whole = post.get("note_tweet") or post.get("extended_tweet") or post
    return markup.unescape(whole.get("full_text") or whole.get("text") or "")
