"""A locked database, a full disk and a hung LLM lose nothing."""

import asyncio
import json

import pytest

from chat import GENERAL as IMPORTED
from chat import NOW
from chatvane.records import MINUTE, Message
from chatvane.store import database, events
from fake_discord import until
from llm_server import HANG


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.2)
    monkeypatch.setattr("chatvane.app.writer._RETRY", 0.02)


async def test_a_locked_database_delays_writes_and_staff_are_told(world, fake, db, clock):
    async with world.bot():
        with database.transaction(db):
            await fake.say("while locked")
            await until(lambda: world.service.writer.stuck_since)
            token = await fake.slash("mood")
            assert "didn't work" not in json.dumps(await until(lambda: fake.replies.get(token)))
            for _ in range(2):
                clock.now += 3 * MINUTE
                await world.service.tick()
        await world.settle()
    assert world.texts() == ["while locked"]
    assert ["can't write its database" in json.dumps(post) for post in fake.posts] == [True]


@pytest.mark.parametrize("memory", [100_000, 20])
async def test_a_full_disk_loses_nothing_even_when_memory_fills_too(
    world, fake, db, monkeypatch, caplog, memory
):
    monkeypatch.setattr("chatvane.app.writer._MOST_WAITING", memory)
    apply, [pages] = events.apply, db.execute("PRAGMA page_count").fetchone()
    room = {"pages": 10**6}

    def on_a_small_disk(db, batch, live):
        db.execute(f"PRAGMA max_page_count = {room['pages']}")
        try:
            return apply(db, batch, live=live)
        finally:
            db.execute("PRAGMA max_page_count = 1000000")

    monkeypatch.setattr(events, "apply", on_a_small_disk)
    said = [f"{n} " + "long " * 790 for n in range(60)]
    async with world.bot():
        room["pages"] = pages
        for text in said:
            await fake.say(text)
        await until(lambda: world.service.writer.stuck_since)
        room["pages"] = 10**6
        await world.tick()
    assert world.texts() == said
    assert "disk is full" in caplog.text


async def test_a_malformed_event_holds_up_no_other(world):
    async with world.bot():
        texts = ["before", "half a pair \ud83d", "after"]
        world.service.writer.put(Message(IMPORTED, text[:2], NOW, text) for text in texts)
        await world.settle()
    assert world.texts() == ["before", "after"]


async def test_a_hung_llm_stops_neither_collecting_nor_answering(world, fake, llm, db):
    llm.answer = HANG
    world.config = world.config.model_copy(update={"llm": llm.config.llm})
    async with world.bot():
        await fake.say("das Update ist leider ganz furchtbar")
        await world.tick()
        db.execute("UPDATE messages SET ambiguity = 1")
        hung = asyncio.create_task(world.service.escalate())
        await until(lambda: llm.requests)
        await fake.say("I love this game")
        await world.tick()
        token = await fake.slash("search", query="love")
        assert "I love this game" in json.dumps(await until(lambda: fake.replies.get(token)))
        assert not hung.done()
        llm.closing.set()
        await hung
    assert [by[:5] for (by,) in db.execute("SELECT scored_by FROM messages")] == ["local"] * 2
