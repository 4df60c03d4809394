import json
import time

import pytest
from aiohttp import web

from chatvane import wording
from chatvane.sources import keywords

START = int(time.time()) - 600
POSTS = "app.bsky.feed.post"
PATHS = {"legacy": "/subscribe", "current": "/xrpc/network.bsky.jetstream.subscribeEvents"}


def post(rkey, text=None, operation="create", did="did:plc:ann", **record):
    commit = {"operation": operation, "collection": POSTS, "rkey": rkey}
    return {"did": did, "commit": commit | ({"record": {"text": text} | record} if text else {})}


class Jetstream:
    """Replays from the cursor, an event every three seconds, and then drops the connection."""

    def __init__(self, *events):
        self.events, self.queries, self.oldest = list(events), [], 0

    async def handle(self, request):
        self.queries.append(dict(request.query))
        cursor = int(request.query.get("cursor", 0)) / 1e6
        if 0 < cursor < self.oldest:
            return web.json_response({"error": "CursorTooOld"}, status=400)
        socket = web.WebSocketResponse(protocols=["xrpc.v1.json"])
        await socket.prepare(request)
        for number, event in enumerate(self.events):
            if (seen := START + 3 * number) >= cursor:
                await socket.send_str(
                    event if isinstance(event, str) else self.frame(event, seen, request.path)
                )
        await socket.close()
        return socket

    def frame(self, event, seen, path):
        if path == PATHS["legacy"]:
            return json.dumps(event | {"time_us": seen * 10**6})
        flat = {key: value for key, value in event.items() if key != "commit"} | event.get("commit", {})
        return json.dumps({"$type": "message", "payload": flat | {"time": wording.iso(seen), "seq": 1}})


@pytest.fixture(params=PATHS.values(), ids=PATHS)
async def jetstream(request, serve):
    stream = Jetstream()
    stream.settings = {"url": (await serve(stream.handle)).replace("http", "ws") + request.param}
    stream.settings["keywords"] = ["star harbor"]
    return stream


async def test_only_matching_posts_are_stored_whatever_else_comes(running, jetstream):
    reply = {"parent": {"uri": f"at://did:plc:studio/{POSTS}/9"}}
    jetstream.events = [
        post("1", "Star  Harbor won't start", createdAt="2999-01-01T00:00:00Z"),
        "not json", "[]", '{"payload": {"name": "OutdatedCursor"}}',
        post("2", ["star harbor"]), post("3", "all-star harbormaster"),
        post("4", "tagged", tags=["Patch9"]),
        post("5", "yours is down", reply=reply),
        post("6", "star harbor giveaway"), post("7", "star harbor ist toll", langs=["de"]),
    ]  # fmt: skip
    more = {
        "hashtags": ["#patch9"],
        "accounts": ["did:plc:studio"],
        "exclude": ["giveaway"],
        "languages": ["en"],
    }
    await running.follow("bluesky", jetstream.settings | more)
    assert running.stored("id, reply_to") == [
        ("did:plc:ann/post/1", None),
        ("did:plc:ann/post/4", None),
        ("did:plc:ann/post/5", "did:plc:studio/post/9"),
    ]
    assert running.stored("time")[0] == START
    assert POSTS in jetstream.queries[0].values()


async def test_a_restart_resumes_and_honours_edits_and_deletions(running, jetstream):
    jetstream.events = [post(str(n), f"star harbor {n}") for n in range(4)]
    jetstream.events += [post("0", "star harbor by bo", did="did:plc:bo")]
    await running.follow("bluesky", jetstream.settings)
    jetstream.events += [
        post("0", operation="delete"),
        post("1", "star harbor, edited", "update"),
        post("2", "now about cats", "update"),
        {"did": "did:plc:bo", "account": {"active": False, "status": "deleted"}},
        {"did": "did:plc:ann", "account": {"active": True}},
        post("5", "star harbor 5"),
    ]
    await running.follow("bluesky", jetstream.settings, rests=2)
    assert running.stored() == ["star harbor, edited", "star harbor 3", "star harbor 5"]
    assert int(jetstream.queries[1]["cursor"]) == (START + 12 - 5) * 10**6


async def test_a_cursor_that_is_too_old_moves_to_the_oldest_kept(running, jetstream):
    running.db.execute("INSERT INTO state VALUES ('bluesky:news', ?)", [str(START - 10**6)])
    jetstream.events, jetstream.oldest = [post("1", "star harbor")], time.time() - 36 * 3600
    await running.follow("bluesky", jetstream.settings)
    assert running.stored() == ["star harbor"] and len(jetstream.queries) == 2


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("vane", "#Vane’s patch", True), ("vane", "weathervane", False), ("vane", "vanes", False),
        ("c++", "C++17", True), ("#vane", "vane", False),
        ("星港", "我爱星港游戏", True), ("vane", "我爱vane啊", True),
    ],
)  # fmt: skip
def test_keywords_are_whole_words(keyword, text, found):
    assert keywords.matcher([keyword])(text) is found
