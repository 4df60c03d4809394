"""Apprise destinations and live sources, on loopback."""

import asyncio
import email
import json
import re
import time
from email.policy import default
from email.utils import formatdate

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from chat import say, store
from chatvane.app.delivery import Posting
from chatvane.app.notify import Notifier
from chatvane.app.service import Service
from chatvane.config import Config, Notify
from chatvane.document import Document, Text
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, MINUTE, Place
from chatvane.store import outbox
from discord_wire import GENERAL, GUILD, STAFF
from fake_discord import until

OUTAGE = [
    "I can't log in, login is down",
    "login is not working",
    "login fails with an error",
    "login is broken",
]


@pytest.fixture
async def outside():
    """A webhook that records what it gets, and a feed."""

    async def hook(request):
        server.got.append(await request.json())
        return web.Response(text="ok", status=server.status)

    async def feed(request):
        items = (
            f"<item><guid>{n}</guid><author>fan{n}</author><link>https://example.com/{n}</link>"
            f"<pubDate>{formatdate(time.time() - 20 * n)}</pubDate><title>{OUTAGE[n % 4]}</title></item>"
            for n in range(12)
        )
        body = f"<rss version='2.0'><channel>{''.join(items)}</channel></rss>"
        return web.Response(text=body, content_type="application/rss+xml")

    app = web.Application()
    app.add_routes([web.post("/{hook:.*}", hook), web.get("/feed", feed)])
    async with TestServer(app, host="127.0.0.1") as server:
        server.got, server.status, server.hook = [], 200, f"json://127.0.0.1:{server.port}/secret-path"
        yield server


def notify(world, url, **settings):
    world.config = world.config.model_copy(update={"notify": {"ops": Notify(url=url, **settings)}})


def queue(world, news="news", subject="subject"):
    parcel = outbox.Parcel("notify ops", str(GUILD), subject, "search", {"query": "word"}, news)
    outbox.queue(world.db, parcel, world.clock.now)


async def test_live_sources_alone_raise_an_alert_through_apprise(outside, db, config, monkeypatch):
    monkeypatch.setattr("chatvane.app.service.TICK", 0.2)
    monkeypatch.setenv("HOOK", outside.hook)
    diary = Place("slack", "diary", "diary")
    store(db, [say("my private login is broken", place=diary, ago=0)], live=False)
    db.execute("UPDATE messages SET time = ?", [time.time() - 5])
    settings = {
        "feeds": {"forum": {"url": str(outside.make_url("/feed"))}},
        "notify": {"ops": {"url": "$HOOK"}},
    }
    async with Service(Config(database=config.database, **settings)).running():
        [alert] = await until(lambda: outside.got)
    assert "log" in alert["title"].lower() and "https://example.com/" in alert["message"]
    assert "private" not in alert["message"] and "diary" not in alert["message"]


@pytest.mark.parametrize(("listed", "included"), [([], False), (["#Staff"], True), ([STAFF], True)])
async def test_only_public_channels_go_out_unless_listed(world, fake, outside, listed, included):
    world.set(channels=(str(GENERAL), str(STAFF)))
    notify(world, outside.hook, channels=listed)
    thread = await fake.open_thread(STAFF, "staff", type=12)
    await fake.say("a word in private", channel=thread, author=1)
    await fake.say("a word among staff", channel=STAFF, author=2)
    await fake.say("a word in public", author=3)
    async with world.bot():
        queue(world)
        await world.tick(after=1)
    [sent] = map(json.dumps, outside.got)
    assert ("in public" in sent, "among staff" in sent, "in private" in sent) == (True, included, False)


@pytest.fixture
def services(outside, monkeypatch):
    """Slack's and Telegram's addresses, with their APIs moved to loopback."""
    for address in ("slack.NotifySlack.webhook_url", "telegram.NotifyTelegram.notify_url"):
        monkeypatch.setattr(f"apprise.plugins.{address}", str(outside.make_url("/")))
    return {
        "slack": "slack://TAAAAAAAA/BBBBBBBBB/cccccccccccccccccccccccc/#ops",
        "telegram": "tgram://123456789:abcdefg/100",
    }


async def send_hostile_quote(world, url):
    notify(world, url)
    await world.fake.say("word <!channel> <https://evil.example|click> [a](https://evil.example) <b>bold</b>")
    async with world.bot():
        queue(world)
        await world.tick(after=1)


@pytest.mark.parametrize(
    ("service", "markup"), [("slack", r"<!channel|<https://evil"), ("telegram", r"[^\\]\[a\]")]
)
async def test_a_quote_stays_text_in_slack_and_telegram(world, outside, services, service, markup):
    await send_hostile_quote(world, services[service])
    sent = json.dumps(outside.got)
    assert f"https://discord.com/channels/{GUILD}/{GENERAL}/" in sent and "evil.example" in sent
    assert not re.search(markup, sent)


async def test_a_quote_stays_text_in_an_email(world):
    letters = []

    async def smtp(reader, writer):
        writer.write(b"220 loopback\r\n")
        while line := await reader.readline():
            if line.upper().startswith(b"DATA"):
                writer.write(b"354 go on\r\n")
                letters.append(email.message_from_bytes(await reader.readuntil(b"\r\n.\r\n"), policy=default))
            writer.write(b"250 ok\r\n")
        writer.close()

    async with await asyncio.start_server(smtp, "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        await send_hostile_quote(world, f"mailto://127.0.0.1:{port}?from=bot@example.com&to=ops@example.com")
    page = letters[0].get_body(["html"]).get_content()
    assert 'href="https://discord.com/channels/' in page and "bold" in page
    assert not re.search('<b>|<!channel|href="https://evil', page)


async def test_a_long_digest_reaches_telegram_in_parts(outside, services, db, monkeypatch):
    monkeypatch.setattr("apprise.plugins.telegram.NotifyTelegram.request_rate_per_sec", 0)
    destination = Notifier("ops", Notify(url=services["telegram"])).destination(db, "1", frozenset())
    document = Document("Digest", [Text(f"Point {n}. " + "words " * 50) for n in range(20)])
    await asyncio.to_thread(destination.send, Posting(document, "news", "reference"))
    assert [len(part["text"]) <= 4096 for part in outside.got] == [True, True]
    assert "Point 19" in outside.got[1]["text"]


async def test_a_failing_hook_is_retried_and_its_address_is_never_shown(world, outside, caplog):
    notify(world, outside.hook)
    outside.status = 500
    async with world.bot():
        queue(world)
        await world.tick()
        [problem] = world.problems()
        outside.status = 200
        for _ in range(2):
            await world.tick(after=MINUTE)
        assert (len(outside.got), world.problems()) == (2, [])
    ours = [record.getMessage() for record in caplog.records if record.name.startswith("chatvane")]
    assert "notify.ops" in problem and "secret-path" not in problem + str(ours)


async def test_among_several_servers_a_destination_must_name_its_own(world, outside):
    world.config.servers["99"] = world.config.defaults
    notify(world, outside.hook)
    async with world.bot():
        for _ in range(2):
            await world.tick(after=DAY)
        assert outside.got == [] and "set notify.ops.server" in world.problems()[0]


async def test_a_post_waits_a_while_for_a_server_that_is_not_there(world, fake, outside):
    notify(world, outside.hook, alerts=False)
    fake.guild_state = "outage"
    async with world.bot():
        queue(world)
        for sent in (0, 1):
            await world.tick(after=3 * MINUTE)
            assert len(outside.got) == sent


async def test_silent_updates_are_not_sent_and_digests_are(world, outside):
    notify(world, outside.hook)
    async with world.bot():
        queue(world, "update")
        await world.tick()
        assert outside.got == []
        await world.tick(after=DAY)
    assert ["digest" in sent["title"].lower() for sent in outside.got] == [True]


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("nonsense://token", "Apprise"),
        ("slack://$UNSET_TOKEN", "UNSET_TOKEN"),
        ("mailto://127.0.0.1?from=bot@example.com&to=a@example.com,b@example.com", "several recipients"),
        ("json://127.0.0.1/one, json://127.0.0.1/two", "several recipients"),
    ],
)
def test_a_wrong_address_stops_the_start(config, url, advice):
    with pytest.raises(ChatvaneError, match=advice) as refusal:
        Service(config.model_copy(update={"notify": {"ops": Notify(url=url)}}))
    assert url not in str(refusal.value)
