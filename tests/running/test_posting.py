"""From the gateway to the staff channel, once each, whatever Discord does."""

import json

import pytest

from chatvane.records import DAY, HOUR, MINUTE
from chatvane.store import outbox
from discord_wire import BOT_ROLE, GENERAL, GUILD, MOD_ROLE, OFF_TOPIC, STAFF, VIEW, overwrite
from fake_discord import until

OUTAGE = [
    "I can't log in, the login server is down",
    "login is not working for me either",
    "login fails with an error every time",
    "can't log in since the patch, it's broken",
    "the login screen crashes again",
    "login is broken, I get error 500",
]


async def outage(world, people=range(12)):
    for person in people:
        world.clock.now += 20
        await world.fake.say(OUTAGE[person % len(OUTAGE)], author=200 + person)
    await world.tick()


async def digest_due(world):
    await world.tick()
    world.clock.now += DAY - 3 * HOUR
    world.db.execute("DELETE FROM state WHERE name = 'heartbeat'")


def shown(message):
    return json.dumps(message["embeds"], ensure_ascii=False).replace("\\", "")


async def test_from_the_gateway_to_an_alert_a_digest_and_a_reply(world, fake):
    for n in range(60):
        await fake.say("had a great match, thanks all", author=100 + n % 9, ago=3 * DAY - n * HOUR)
    async with world.bot():
        await world.tick()
        assert fake.posts == []
        await outage(world)
        [alert] = fake.posts
        assert alert["content"].startswith(f"<@&{MOD_ROLE}>")
        assert alert["allowed_mentions"] == {"parse": [], "roles": [MOD_ROLE]}
        assert f"https://discord.com/channels/{GUILD}/{GENERAL}/" in shown(alert) and alert["files"]

        token = await fake.slash("issues")
        reply = await until(lambda: fake.replies.get(token))
        assert "log" in shown(reply).lower() and reply["flags"] & 64

        await world.tick(after=DAY)
        _, digest = fake.posts
        assert "digest" in shown(digest).lower() and f"/{GENERAL}/" in shown(digest)
        assert not digest.get("content") and not digest["allowed_mentions"].get("roles")


async def test_an_alert_is_edited_in_place_and_its_buttons_outlive_a_restart(world, fake):
    async with world.bot():
        await outage(world)
        before = shown(fake.posts[0])
        await outage(world, range(12, 15))
        await world.tick(after=5 * MINUTE)
        assert [post.get("edits") for post in fake.posts] == [True] and shown(fake.posts[0]) != before
        assert fake.posts[0]["content"] == f"<@&{MOD_ROLE}>"
    async with world.bot():
        token = await fake.press(fake.posts[0], "Acknowledge", member=100)
        assert "for staff" in shown(await until(lambda: fake.replies.get(token)))
        assert "acknowledged" not in shown(fake.posts[0]).lower()
        fake.member_roles[7] = [str(MOD_ROLE)]
        await fake.press(fake.posts[0], "Acknowledge", member=7)
        await until(lambda: "acknowledged" in shown(fake.posts[0]).lower())
    assert len(fake.posts) == 1


async def test_the_command_changes_an_alerts_post_as_its_buttons_do(world, fake):
    async with world.bot():
        await outage(world)
        options = [
            {"name": "number", "type": 4, "value": 1},
            {"name": "action", "type": 3, "value": "dismiss"},
        ]
        token = await fake.interact(2, {"id": "1", "name": "alert", "type": 1, "options": options})
        await until(lambda: fake.replies.get(token))
    assert [post["embeds"][0]["title"].startswith("Not a problem") for post in fake.posts] == [True]


async def test_an_alert_whose_messages_went_before_it_was_posted_pings_nobody(world, fake):
    async with world.bot():
        fake.fail("POST channels", 503)
        await outage(world)
        for message in list(fake.messages[GENERAL]):
            await fake.delete(message)
        await world.tick(after=MINUTE)
    assert (fake.posts, outbox.waiting(world.db)) == ([], [])


async def test_a_failed_look_up_delays_a_digest_instead_of_emptying_it(world, fake):
    barred = overwrite(77, deny=VIEW) | {"type": 1}
    fake.add_channel(GENERAL, "general", permission_overwrites=[barred])
    async with world.bot():
        await outage(world, range(2))
        await digest_due(world)
        fake.fail(f"GET guilds/{GUILD}/members/77", 503, times=99)
        await world.tick()
        assert fake.posts == []
        fake.mend()
        await world.tick(after=15)
    assert ["2 people" in shown(post) for post in fake.posts] == [True]


async def test_staff_are_told_once_when_new_permissions_leave_a_channel_out(world, fake):
    async with world.bot():
        await fake.change_channel(GENERAL, permission_overwrites=[overwrite(MOD_ROLE, deny=VIEW)])
        for _ in range(4):
            await world.tick(after=2 * MINUTE)
        assert world.problems() == []
    [notice] = map(shown, fake.posts)
    assert "no alerts or digests about a watched channel" in notice and "general" not in notice


async def test_in_a_category_only_a_channel_that_was_once_read_can_be_lost(world, fake):
    world.set(channels=("40",))
    closed = [overwrite(GUILD, deny=VIEW)]
    fake.add_channel(40, "Community", type=4)
    fake.add_channel(41, "___hidden___", parent_id="40", permission_overwrites=closed)
    for key in (GENERAL, OFF_TOPIC):
        fake.channels[key]["parent_id"] = "40"
    async with world.bot():
        await world.tick()
        await fake.change_channel(GENERAL, name="___hidden___", permission_overwrites=closed)
        for _ in range(2):
            await world.tick(after=5 * MINUTE)
        assert ["#general" in problem for problem in world.problems()] == [True]
    assert ["digests about" in shown(post) for post in fake.posts] == [False]


async def test_backfill_raises_no_stale_alert(world, fake):
    for person in range(12):
        await fake.say(OUTAGE[person % len(OUTAGE)], author=200 + person, ago=DAY - person * 20)
    async with world.bot():
        await world.tick()
    assert len(world.texts()) == 12 and fake.posts == []


def queue(world, news):
    parcel = outbox.Parcel(f"discord {GUILD}", str(GUILD), "subject", "mood", {}, news)
    outbox.queue(world.db, parcel, world.clock.now)


async def test_only_what_is_urgent_pings_again_and_a_deleted_post_stays_deleted(world, fake):
    async with world.bot():
        for news in ("urgent", "update", "news", "urgent"):
            queue(world, news)
            await world.tick(after=1)
        original, pointer = fake.posts
        assert pointer["reply"] == int(original["id"]) and f"<@&{MOD_ROLE}>" in pointer["content"]
        fake.messages[STAFF].clear()
        for news, posts in (("update", 0), ("urgent", 1)):
            queue(world, news)
            await world.tick(after=1)
            assert len(fake.posts) == posts


async def test_a_post_in_an_earlier_staff_channel_is_not_rewritten_for_the_new_one(world, fake):
    world.set(staff_channel=str(OFF_TOPIC))
    async with world.bot():
        queue(world, "news")
        await world.tick()
    world.set(staff_channel=str(STAFF))
    async with world.bot():
        queue(world, "update")
        await world.tick()
    assert [post.get("edits") for post in (*fake.messages[OFF_TOPIC].values(), *fake.posts)] == [None, None]


@pytest.mark.parametrize(("status", "at_once"), [(403, False), (429, True), (500, True), (503, False)])
async def test_a_refused_post_is_sent_later_once(world, fake, status, at_once):
    async with world.bot():
        await digest_due(world)
        fake.fail("POST channels", status)
        await world.tick()
        assert len(fake.posts) == at_once
        assert [str(status) in problem for problem in world.problems()] == [True] * (not at_once)
        for _ in range(2):
            await world.tick(after=MINUTE)
        assert (len(fake.posts), world.problems()) == (1, [])


async def test_retries_back_off(world, fake):
    async with world.bot():
        await digest_due(world)
        fake.fail("POST channels", 403, times=99)
        for _ in range(20):
            await world.tick(after=15)
    assert fake.requests.count(f"POST channels/{STAFF}/messages") == 5


async def test_a_post_whose_answer_was_lost_is_found_after_its_nonce_has_lapsed(world, fake):
    fake.honour_nonces = False
    async with world.bot():
        await digest_due(world)
        fake.fail("POST channels", 503, but_do_it=True)
        await world.tick()
    async with world.bot():
        await world.tick(after=HOUR)
    assert (len(fake.posts), outbox.waiting(world.db)) == (1, [])


async def test_a_digest_that_cannot_be_written_holds_up_nothing_else(world, fake, monkeypatch):
    async with world.bot():
        await digest_due(world)
        with monkeypatch.context() as broken:
            broken.setattr("chatvane.commands.digest.run", lambda ctx: 1 / 0)
            await world.tick()
            queue(world, "news")
            await world.tick()
        assert len(fake.posts) == 1
        await world.tick(after=MINUTE)
        assert len(fake.posts) == 2


async def test_a_lost_channel_is_told_once_and_named_in_the_digest(world, fake):
    await fake.say("hello")
    async with world.bot():
        await world.tick()
        await fake.change_channel(
            GENERAL, name="___hidden___", permission_overwrites=[overwrite(GUILD, deny=VIEW)]
        )
        for _ in range(3):
            await world.tick(after=MINUTE)
    async with world.bot():
        await world.tick(after=MINUTE)
        assert ["can't read #general" in shown(post) for post in fake.posts] == [True]
        assert ["#general" in problem for problem in world.problems()] == [True]
        await fake.change_channel(GENERAL, name="general", permission_overwrites=[])
        await world.tick()
        assert (world.problems(), world.texts()) == ([], ["hello"])
        await world.tick(after=DAY - HOUR)
    assert "couldn't read #general" in shown(fake.posts[1]) and "was down" in shown(fake.posts[1])


async def test_a_lost_private_channel_is_not_named_to_those_who_cannot_see_it(world, fake):
    world.set(channels=("30",))
    hidden = overwrite(GUILD, deny=VIEW)
    fake.add_channel(30, "takeover-talks", permission_overwrites=[hidden, overwrite(BOT_ROLE, VIEW)])
    async with world.bot():
        await fake.change_channel(30, permission_overwrites=[hidden])
        for _ in range(2):
            await world.tick(after=MINUTE)
    [notice] = fake.posts
    assert "one of the watched channels" in shown(notice) and "takeover" not in shown(notice)


async def test_empty_content_names_the_intent_and_wipes_nothing(world, fake):
    first = await fake.say("written before", ago=HOUR)
    async with world.bot():
        await fake.edit(first, content="")
        for author in range(10):
            await fake.say("", author=author)
            await world.tick(after=15)
        assert ["Message Content" in shown(post) for post in fake.posts] == [True]
        token = await fake.slash("mood")
        assert "Message Content" in shown(await until(lambda: fake.replies.get(token)))
        assert world.texts() == ["written before"]
        await fake.say("the text is back")
        await world.tick()
        assert world.problems() == []


async def test_pictures_without_text_are_no_trouble(world, fake):
    picture = {"id": "1", "filename": "a.png", "size": 1, "url": "", "proxy_url": ""}
    async with world.bot():
        for author in range(10):
            await fake.say("", author=author, attachments=[picture])
        await world.tick()
        assert (world.problems(), fake.posts) == ([], [])


async def test_falling_behind_is_told_once(world, fake):
    async with world.bot():
        await fake.say("never scored")
        await world.settle()
        for _ in range(10):
            world.clock.now += MINUTE
            await world.service.tick()
    assert ["fallen behind" in shown(post) for post in fake.posts] == [True]


async def test_status_fails_when_the_bot_has_stopped(world, chatvane, clock):
    assert chatvane("status").code == 0
    clock.now = 1e9
    async with world.bot():
        await world.tick()
    outcome = chatvane("status")
    assert outcome.code == 1 and "has not run" in outcome.out
