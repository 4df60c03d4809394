"""Collecting through the loopback gateway, under unmodified discord.py."""

from chatvane.records import DAY, HOUR, MINUTE
from discord_wire import FORUM, GENERAL, GUILD, MOD_ROLE, OFF_TOPIC, iso
from fake_discord import until


def column(db, name):
    return [value for (value,) in db.execute(f"SELECT {name} FROM messages ORDER BY time, pk")]


async def test_a_new_channel_is_backfilled_for_fourteen_days(world, fake):
    await fake.say("too old", ago=15 * DAY)
    for n in range(250):
        await fake.say(f"message {n}", ago=13 * DAY - n)
    await fake.say("not watched", channel=OFF_TOPIC)
    async with world.bot():
        await fake.say("not watched either", channel=OFF_TOPIC)
        await fake.say("live")
        await world.settle()
    assert world.texts() == [*(f"message {n}" for n in range(250)), "live"]


async def test_backfill_stays_within_retention(world, fake):
    world.set(retention_days=2)
    await fake.say("expired", ago=3 * DAY)
    await fake.say("kept", ago=DAY)
    async with world.bot():
        assert world.texts() == ["kept"]


async def test_replies_reactions_and_staff_are_recorded(world, fake, db):
    fake.member_roles[7] = [str(MOD_ROLE)]
    first = await fake.say("from history", author=7, ago=HOUR)
    async with world.bot():
        reference = {"message_id": str(first), "channel_id": str(GENERAL)}
        second = await fake.say("a reply", type=19, message_reference=reference, ago=1)
        await fake.say("live", author=7)
        reaction = {"message_id": str(second), "channel_id": str(GENERAL), "user_id": "5", "type": 0}
        for event in ("ADD", "ADD", "ADD", "REMOVE"):
            await fake.dispatch(f"MESSAGE_REACTION_{event}", reaction | {"emoji": {"name": "👍", "id": None}})
        await world.settle()
    assert column(db, "reply_to") == [None, str(first), None]
    assert column(db, "reactions") == [0, 2, 0]
    assert column(db, "staff") == [1, 0, 1]


async def test_bots_webhooks_and_notices_are_not_scored(world, fake, db):
    async with world.bot():
        for _ in range(20):
            await fake.say("What a wonderful day!", author=50, bot=True)
        await fake.say("Great build!", author=51, webhook_id="51")
        await fake.say("joined", type=7)
        for author in (1, 2, 3):
            await fake.say("this is awful, I hate it", author=author)
        await world.tick()
    assert db.execute("SELECT author FROM messages WHERE label IS NOT NULL ORDER BY 1").fetchall() == [
        ("1",),
        ("2",),
        ("3",),
    ]


async def test_edit_after_restart_then_link_preview_then_deletion(world, fake, db, clock):
    message = await fake.say("I love this patch", ago=HOUR)
    async with world.bot():
        await world.tick()
    async with world.bot():
        await fake.edit(message, content="I hate this patch https://example.com")
        await world.settle()
        assert column(db, "model") == [None]
        await world.tick()
        assert column(db, "label") == ["negative"]
        await fake.edit(message, embeds=[{"type": "link", "title": "Example"}])
        await world.settle()
        assert column(db, "model") != [None]
        await fake.delete(message)
        await world.settle()
    assert world.texts() == []


async def test_an_edit_does_not_store_an_old_message(world, fake):
    old = await fake.say("from last year", ago=100 * DAY)
    async with world.bot():
        await fake.edit(old, content="edited now")
        await world.settle()
    assert world.texts() == []


async def test_what_happened_offline_is_caught_up(world, fake, clock):
    edited, deleted = await fake.say("typo", ago=5 * DAY), await fake.say("spam", ago=3 * DAY)
    thread = await fake.open_thread(GENERAL, "doomed", ago=DAY)
    await fake.say("in the thread", channel=thread, ago=DAY)
    async with world.bot():
        last = await fake.say("more spam")
        await world.tick()
    clock.now += 2 * DAY
    await fake.edit(edited, content="fixed")
    for message in (deleted, last):
        await fake.delete(message)
    await fake.delete_channel(thread)
    for n in range(150):
        await fake.say(f"missed {n}", ago=DAY - n)
    async with world.bot():
        assert world.texts() == ["fixed", *(f"missed {n}" for n in range(150))]


async def test_an_outage_longer_than_the_backfill_is_filled(world, fake, clock):
    async with world.bot():
        await world.tick()
    clock.now += 30 * DAY
    await fake.say("early in the outage", ago=29 * DAY)
    async with world.bot():
        assert world.texts() == ["early in the outage"]


async def test_a_forum_post_opened_and_archived_offline_is_stored_once(world, fake, db, clock):
    async with world.bot():
        await world.tick()
    clock.now += HOUR
    post = await fake.open_thread(
        FORUM, "Crash on launch", ago=30 * MINUTE, archived=True, applied_tags=["7"]
    )
    await fake.say("since the patch", channel=post, id=post)
    await fake.say("same here", channel=post, ago=20 * MINUTE)
    for _ in range(2):
        async with world.bot():
            assert world.texts() == ["Crash on launch\nsince the patch", "same here"]
    stored = db.execute("SELECT name, forum_post, solved, open_thread FROM places WHERE parent").fetchall()
    assert stored == [("Crash on launch", 1, 1, 1)]


async def test_a_thread_starter_counts_once_and_a_forward_is_marked(world, fake, db):
    async with world.bot():
        first = await fake.say("the starter", ago=2)
        thread = await fake.open_thread(GENERAL, "about it")
        reference = {"message_id": str(first), "channel_id": str(GENERAL)}
        await fake.say("", channel=thread, type=21, message_reference=reference)
        original = {"content": "the servers are down", "type": 0, "embeds": [], "attachments": []}
        snapshot = original | {"timestamp": iso(0), "edited_timestamp": None}
        await fake.say(
            "", message_reference=reference | {"type": 1}, message_snapshots=[{"message": snapshot}]
        )
        await world.settle()
    assert world.texts() == ["the starter", "the servers are down"]
    assert (column(db, "forwarded"), column(db, "reply_to")) == ([0, 1], [None, None])
    assert db.execute("SELECT count(*) FROM messages_fts('servers')").fetchone() == (1,)


async def test_deleting_in_bulk_a_thread_or_a_channel_removes_the_messages(world, fake):
    async with world.bot():
        post = await fake.open_thread(FORUM, "post")
        await fake.say("post", channel=post, id=post)
        ids = [await fake.say(f"message {n}") for n in range(3)]
        await fake.dispatch(
            "MESSAGE_DELETE_BULK", {"ids": list(map(str, ids[:2])), "channel_id": str(GENERAL)}
        )
        await fake.delete_channel(post)
        await world.settle()
        assert world.texts() == ["message 2"]
        await fake.delete_channel(GENERAL)
        await world.tick()
        await world.tick(after=2 * MINUTE)
        assert (world.texts(), world.problems()) == ([], [])


async def test_a_channel_deleted_offline_is_removed(world, fake):
    await fake.say("hello")
    async with world.bot():
        await world.tick()
    await fake.delete_channel(GENERAL)
    async with world.bot():
        await world.tick()
        assert world.texts() == []


async def test_channels_that_come_and_go_leave_nothing_behind(world, fake):
    async with world.bot():
        await world.tick()
        before = dict(world.service.writer.cursors)
        await fake.delete_channel(OFF_TOPIC)
        await world.settle()
        assert world.service.writer.cursors == before


async def test_a_message_in_an_unannounced_thread_survives_a_failed_look_up(world, fake):
    post = await fake.open_thread(FORUM, "old post", archived=True)
    async with world.bot():
        fake.fail(f"GET channels/{post}$", 503)
        await fake.say("still broken", channel=post)
        await until(lambda: world.service.chat.catching_up(str(GUILD)))
        await world.tick()
    assert world.texts() == ["still broken"]


async def test_a_deletion_that_overtakes_a_page_of_history_stands(world, fake):
    deleted, edited = await fake.say("deleted", ago=2), await fake.say("stale", ago=1)

    async def overtake(request):
        if request == f"GET channels/{GENERAL}/messages" and deleted in fake.messages[GENERAL]:
            await fake.edit(edited, content="fresh")
            arrived = world.client.wait_for("raw_message_delete")
            await fake.delete(deleted)
            await arrived

    fake.after_request = overtake
    async with world.bot():
        assert world.texts() == ["fresh"]


async def test_silently_empty_history_deletes_nothing(world, fake):
    await fake.say("still there", ago=HOUR)
    async with world.bot():
        await world.tick()
    fake.silent_history = True
    async with world.bot():
        assert world.texts() == ["still there"]


async def test_a_resumed_session_replays_without_reading_history(world, fake):
    async with world.bot():
        fake.requests.clear()
        await fake.drop(resumable=True)
        await fake.say("during the drop")
        await until(lambda: fake.resumed)
        await world.tick()
    assert (world.texts(), len(fake.identified)) == (["during the drop"], 1)
    assert not [request for request in fake.requests if "messages" in request]


async def test_a_lost_session_is_filled_from_history(world, fake, clock):
    async with world.bot():
        spam = await fake.say("spam")
        await world.tick()
        await fake.drop(resumable=False)
        clock.now += HOUR
        await fake.say("during the drop", ago=30 * MINUTE)
        await fake.delete(spam)
        await world.client.wait_for("ready")
        await world.settle()
    assert (world.texts(), len(fake.identified)) == (["during the drop"], 2)


async def test_a_connection_that_died_unnoticed_does_not_move_the_cursor(world, fake, clock):
    async with world.bot():
        await world.tick(after=20 * DAY)
    await fake.say("while the machine slept", ago=19 * DAY)
    async with world.bot():
        assert world.texts() == ["while the machine slept"]


async def test_failing_history_holds_the_cursor_and_is_retried(world, fake, clock):
    async with world.bot():
        await world.tick()
    clock.now += 20 * DAY
    await fake.say("missed", ago=19 * DAY)
    fake.fail(f"GET channels/{GENERAL}/messages", 503, times=99)
    async with world.bot():
        await fake.say("live")
        await world.tick()
        await world.tick(after=6 * MINUTE)
        assert "history" in world.problems()[0]
    fake.mend()
    async with world.bot():
        await world.tick()
        assert (world.texts(), world.problems()) == (["missed", "live"], [])


async def test_the_client_takes_as_many_shards_as_discord_advises(world, fake):
    fake.shards = 3
    async with world.bot():
        await fake.say("hello")
        await world.settle()
    assert [identity["shard"] for identity in fake.identified] == [[0, 3], [1, 3], [2, 3]]
    assert world.texts() == ["hello"]


async def test_removal_deletes_after_the_grace_period(world, fake, clock):
    await fake.say("hello")
    async with world.bot():
        await fake.dispatch("GUILD_DELETE", {"id": str(GUILD)})
        await world.settle()
        clock.now += 6 * DAY
        await world.service.tidy()
        assert world.texts() == ["hello"]
        clock.now += 2 * DAY
        await world.service.tidy()
        assert world.texts() == []


async def test_removal_while_offline_counts_and_an_outage_does_not(world, fake, clock):
    await fake.say("hello")
    for state, left in (("available", ["hello"]), ("outage", ["hello"]), ("removed", [])):
        fake.guild_state = state
        async with world.bot():
            await world.tick()
            clock.now += 8 * DAY
            await world.service.tidy()
        assert world.texts() == left


async def test_coming_back_within_the_grace_period_keeps_everything(world, fake, clock):
    await fake.say("hello")
    async with world.bot():
        await fake.dispatch("GUILD_DELETE", {"id": str(GUILD)})
        await world.settle()
        await fake.dispatch("GUILD_CREATE", fake.guild())
        await world.settle()
        clock.now += 30 * DAY
        await world.service.tidy()
    assert world.texts() == ["hello"]
