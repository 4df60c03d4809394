import time

import pytest
from aiohttp import web

from chatvane import wording
from chatvane.store import state


def status(number, **fields):
    return {
        "id": str(number),
        "uri": f"https://example.com/users/ann/statuses/{number}",
        "url": f"https://example.com/@ann/{number}",
        "created_at": wording.iso(1805058300 + number),
        "content": f"<p>post {number}</p>",
        "account": {"acct": "ann", "url": "https://example.com/@ann"},
    } | fields


class Instance:
    def __init__(self):
        self.statuses, self.requests, self.headers = {}, [], {}
        self.reads_several, self.instead = True, lambda request: None

    def add(self, *statuses):
        self.statuses |= {int(status["id"]): status for status in statuses}

    async def handle(self, request):
        self.requests.append(request)
        path, query = request.path.removeprefix("/api/v1/"), request.query
        if (response := self.instead(request)) is not None:
            return response
        if path.startswith("timelines/tag/"):
            ids = sorted(key for key in self.statuses if key > int(query.get("min_id", 0)))
            # Filters make pages shorter than asked for.
            page = ids[:30] if "min_id" in query else ids[-30:]
            return web.json_response([self.statuses[key] for key in reversed(page)], headers=self.headers)
        if path == "statuses" and self.reads_several:
            return web.json_response([s for s in self.statuses.values() if s["id"] in query.getall("id[]")])
        if found := [s for s in self.statuses.values() if path == f"statuses/{s['id']}"]:
            return web.json_response(found[0])
        return web.json_response({"error": "Record not found"}, status=404)


@pytest.fixture
async def instance(serve):
    fake = Instance()
    fake.settings = {"url": await serve(fake.handle), "hashtags": ["#harbor"]}
    return fake


async def test_it_pages_forward_over_a_gap_and_stores_each_post_once(running, instance):
    settings = instance.settings | {"hashtags": ["harbor", "patch"]}
    await running.follow("mastodon", settings)
    instance.add(*map(status, range(1, 121)), status(121, uri=status(120)["uri"], content="post 120"))
    await running.follow("mastodon", settings)
    assert running.stored() == [f"post {number}" for number in range(1, 121)]
    assert running.reports[-1] is None and "ann" not in str(state.everything(running.db))


async def test_a_post_is_its_text_with_its_link(running, instance):
    html = '<p><a href="x">#<span>harbor</span></a> it&#39;s down<br>again</p><p>&lt;b&gt;</p>'
    instance.add(status(1, content=html, spoiler_text="Rant"), status(2, reblog=status(1)), {"id": "3"})
    await running.follow("mastodon", instance.settings)
    assert running.stored("text, url") == [
        ("Rant\n#harbor it's down\nagain\n<b>", "https://example.com/@ann/1")
    ]


@pytest.mark.parametrize("reads_several", [True, False])
async def test_edits_and_deletions_are_found_by_reading_again(running, instance, reads_several):
    instance.reads_several = reads_several
    instance.add(*map(status, range(1, 26)))
    await running.follow("mastodon", instance.settings)
    del instance.statuses[1]
    instance.add(status(25, content="edited", edited_at=wording.iso(1805059000)))
    await running.follow("mastodon", instance.settings, rests=2)
    assert running.stored() == [*(f"post {number}" for number in range(2, 25)), "edited"]


async def test_a_proxys_missing_page_deletes_nothing(running, instance):
    instance.add(status(1))
    instance.instead = lambda request: web.Response(status=404) if "statuses" in request.path else None
    await running.follow("mastodon", instance.settings)
    assert running.stored() == ["post 1"]


async def test_it_waits_for_the_rate_limit_before_and_after_reaching_it(running, instance):
    reset = {"X-RateLimit-Reset": wording.iso(time.time() + 200)}
    instance.headers = reset | {"X-RateLimit-Remaining": "3"}
    await running.follow("mastodon", instance.settings)
    assert len(instance.requests) == 1 and 150 < running.waits[-1] < 202
    instance.instead = lambda request: web.Response(status=429, headers=reset)
    await running.follow("mastodon", instance.settings)
    assert len(instance.requests) == 2 and 150 < running.waits[-1] < 202


async def test_a_closed_instance_asks_for_a_token(running, instance, monkeypatch):
    instance.add(status(1))
    instance.instead = lambda r: (
        None if r.headers.get("Authorization") == "Bearer k" else web.Response(status=422)
    )
    await running.follow("mastodon", instance.settings, rests=3)
    assert "token_variable" in running.reports[-1]
    monkeypatch.setenv("TOKEN", "k")
    await running.follow("mastodon", instance.settings | {"token_variable": "TOKEN"})
    assert running.stored() == ["post 1"]
