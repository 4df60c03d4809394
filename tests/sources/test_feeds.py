import asyncio
from html import escape

import pytest
from aiohttp import web

from chatvane.config import Config, load
from chatvane.errors import ChatvaneError
from chatvane.sources import live
from chatvane.sources import web as limits

WHEN = "Mon, 02 Mar 2026 10:00:00 GMT"
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title><entry><id>v2</id>
<title>v2 &lt; v3</title><updated>2026-03-02T11:00:00+01:00</updated><link href="/releases/v2"/>
<author><name>ann</name></author>
<content type="html">&lt;p&gt;Fixes login&lt;/p&gt;</content></entry></feed>"""


def rss(*items):
    body = "".join(
        f"<item><link>https://example.com/{key}</link><title>{key}</title>"
        f"<description>{escape(html)}</description></item>"
        for key, html in items
    )
    return f'<rss version="2.0"><channel><title>Forum</title>{body}</channel></rss>'


class Site:
    def __init__(self):
        self.body, self.statuses, self.failures = rss(), [], []

    async def handle(self, request):
        if self.failures:
            return self.failures.pop(0)
        tag = f'"{hash(self.body)}"'
        same = (request.headers.get("If-None-Match"), request.headers.get("If-Modified-Since")) == (tag, WHEN)
        self.statuses.append(304 if same else 200)
        headers = {"ETag": tag, "Last-Modified": WHEN}
        return web.Response(status=self.statuses[-1], text=None if same else self.body, headers=headers)


@pytest.fixture
async def site(serve):
    fake = Site()
    fake.settings = {"url": await serve(fake.handle) + "/feed?key=secret"}
    return fake


async def test_requests_are_conditional_across_restarts_and_edits_replace(running, site):
    site.body = rss(("a", "first"))
    await running.follow("feeds", site.settings)
    await running.follow("feeds", site.settings)
    site.body = rss(("b", "second"), ("a", "first, edited"))
    await running.follow("feeds", site.settings, rests=2)
    assert site.statuses == [200, 304, 200, 304]
    assert running.stored() == ["a\nfirst, edited", "b\nsecond"]


async def test_an_expired_entry_does_not_come_back(running, site):
    site.body = rss(("a", "old"))
    await running.follow("feeds", site.settings)
    running.db.execute("DELETE FROM messages")
    site.body = rss(("b", "new"), ("a", "old"))
    await running.follow("feeds", site.settings)
    assert running.stored() == ["b\nnew"]


async def test_atom(running, site):
    site.body = ATOM
    await running.follow("feeds", site.settings | {"staff": True})
    link = site.settings["url"].replace("/feed?key=secret", "/releases/v2")
    assert running.stored("text, time, author, staff, url") == [
        ("v2 < v3\nFixes login", 1772445600, "ann", 1, link)
    ]


async def test_a_forum_post_keeps_only_its_writers_words(running, site):
    html = (
        '<aside class="quote">I hate it</aside><p>Login works <img class="emoji" alt=":tada:"></p>'
        "<script>x()</script><p><small>3 posts - 2 participants</small></p><p><a>Read full topic</a></p>"
    )
    site.body = rss(("a", html), ("b", "about cats"))
    await running.follow("feeds", site.settings | {"keywords": ["login"]})
    assert running.stored() == ["a\nLogin works :tada:"]


async def test_failures_back_off_show_in_health_and_clear(running, site, monkeypatch, caplog):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    site.body = rss(("a", "back"))
    site.failures = [
        web.Response(status=500),
        web.Response(status=503),
        web.Response(text="<html>Sign in</html>"),
        web.Response(text="x" * 2000),
        web.Response(status=429, headers={"Retry-After": "700"}),
    ]
    await running.follow("feeds", site.settings, rests=6)
    assert running.waits[:4] == sorted(running.waits[:4]) and running.waits[4:] == [700, 300]
    _, _, not_a_feed, too_large, limited, recovered = running.reports
    assert "not an RSS" in not_a_feed and "larger" in too_large and "429" in limited and recovered is None
    assert running.stored() == ["a\nback"] and "secret" not in caplog.text


async def test_a_source_that_hangs_holds_up_no_other(site, serve):
    released, stored = asyncio.Event(), asyncio.Queue()

    async def hang(request):
        await released.wait()
        return web.Response()

    site.body = rss(("a", "news"))
    config = Config.model_validate({"feeds": {"slow": {"url": await serve(hang)}, "quick": site.settings}})
    tasks = [
        asyncio.create_task(f.follow({}.get, stored.put, lambda error: None)) for f in live.followers(config)
    ]
    batches = [await stored.get() for _ in range(3)]
    released.set()
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    assert batches[-1][0].text == "a\nnews"


@pytest.mark.parametrize(
    ("toml", "advice"),
    [
        ("[bluesky.a]", "keywords, hashtags or accounts"),
        ('[bluesky.a]\naccounts = ["harbor.bsky.social"]', "DID"),
        ('[mastodon.a]\nurl = "https://example.com"\nhashtags = ["two words"]', "not one hashtag"),
        ('[feeds.a]\nurl = "/etc/passwd"', "web address"),
    ],
)
def test_a_wrong_source_says_what_to_change(tmp_path, toml, advice):
    (tmp_path / "config.toml").write_text(toml)
    with pytest.raises(ChatvaneError, match=advice):
        load(tmp_path / "config.toml")
