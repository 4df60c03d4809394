"""Slash commands, menus and buttons in simcord."""

import re

import discord
import pytest
import simcord

from chatvane.commands.registry import COMMANDS
from chatvane.discord_app.client import Bot
from chatvane.discord_app.messages import pressed
from chatvane.records import DAY
from chatvane.store import servers
from simulated import HIDE, SHOW, answer, words

IN_CHAT = [command for command in COMMANDS.values() if command.where != "cli"]


async def test_members_get_three_commands_and_staff_all(sim):
    assert set(sim.member.available_commands(sim.general)) == {"summary", "foryou", "privacy"}
    assert set(sim.mod.available_commands(sim.general)) == {command.name for command in IN_CHAT} | {"setup"}


async def test_the_commands_are_within_discords_rules(sim):
    """One that is not makes Discord refuse them all, and discord.py cuts a long description silently."""
    tree = sim.env.bot.tree
    for command in (command.to_dict(tree) for command in tree.get_commands()):
        options = command.get("options", [])
        for part in [command] * (command["type"] == 1) + options:
            assert re.fullmatch(r"[-_a-z0-9]{1,32}", part["name"])
            assert 0 < len(part["description"]) <= 100 and not part["description"].endswith("…")
            assert len(part.get("choices", [])) <= 25
        required = [option["required"] for option in options]
        assert len(options) <= 25 and required == sorted(required, reverse=True)
    assert all(len(option.help) <= 45 for option in COMMANDS["correct"].options if option.choices)


@pytest.mark.parametrize("messages", [0, 4])
async def test_every_command_answers_privately_on_very_little(sim, messages, caplog):
    await sim.watch(sim.general)
    for n in range(messages):
        await sim.member.send(sim.general, f"login is broken again, try {n}")
    await sim.score()
    for command in IN_CHAT:
        values = {"text": "login", "integer": 1}
        given = {option.name: values[option.type] for option in command.options if option.required}
        await sim.env.advance_time(10)
        result = await sim.mod.slash(sim.staff, command.name, **given)
        assert answer(result).ephemeral and answer(result).embeds[0].title
        assert "Something went wrong" not in words(result), command.name
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


async def test_a_reply_links_its_messages_and_has_a_chart(sim):
    await sim.watch(sim.general)
    for n in range(12):
        await sim.env.advance_time(2 * DAY * (n == 6))
        sent = await sim.join(f"fan{n}").send(sim.general, f"I hate the lag, it is awful {n}")
    await sim.score()
    assert sent.jump_url in words(await sim.mod.slash(sim.staff, "search", query="awful 11"))
    assert answer(await sim.mod.slash(sim.staff, "mood")).embeds[0].image.url.endswith(".png")


async def test_a_wrong_option_is_one_clear_reply(sim):
    assert "is not a time" in words(await sim.mod.slash(sim.staff, "mood", since="last tuesday"))


async def test_a_crash_is_logged_and_its_text_is_not_shown(sim, monkeypatch, caplog):
    monkeypatch.setattr("chatvane.commands.mood.run", lambda ctx: int("a member's words"))
    shown = words(await sim.mod.slash(sim.staff, "mood"))
    assert "Something went wrong" in shown and "member's words" not in shown
    assert "ValueError" in caplog.messages[-1]


async def test_one_member_cannot_keep_the_workers(sim):
    replies = [words(await sim.member.slash(sim.general, "privacy")) for _ in range(7)]
    assert ["lot of commands" in reply for reply in replies] == [False] * 6 + [True]
    assert "lot of commands" not in words(await sim.join("other").slash(sim.general, "privacy"))
    await sim.env.advance_time(61)
    assert "lot of commands" not in words(await sim.member.slash(sim.general, "privacy"))


async def test_one_server_never_sees_anothers_messages(sim):
    await sim.watch(sim.general)
    await sim.member.send(sim.general, "the zebra is here")
    await sim.score()
    other = sim.env.create_guild("Other")
    admin = other.create_role("Admin", permissions=discord.Permissions(administrator=True))
    caller, channel = other.add_member(sim.mod.user, roles=[admin]), other.create_text_channel("general")
    assert "zebra is here" in words(await sim.mod.slash(sim.staff, "search", query="zebra"))
    assert "zebra is here" not in words(await caller.slash(channel, "search", query="zebra"))


async def test_the_menus_explain_and_correct_a_message(sim, db):
    await sim.watch(sim.general)
    message = await sim.member.send(sim.general, "I hate this awful patch")
    unwatched = await sim.mod.send(sim.staff, "I love this wonderful patch")
    await sim.score()
    assert message.jump_url in words(await sim.mod.context_menu(sim.general, "Explain score", message))
    assert "positive" in words(await sim.mod.context_menu(sim.staff, "Explain score", unwatched)).lower()

    form = await sim.mod.context_menu(sim.general, "Correct score", message)
    corrected = await sim.mod.submit_modal(form, {"label": ["positive"]})
    assert db.execute("SELECT label, scored_by FROM messages").fetchall() == [("positive", "staff")]
    await sim.env.restart_bot(Bot(sim.service, shard_count=1))
    await sim.mod.click(answer(corrected), label="Undo")
    assert db.execute("SELECT label FROM messages").fetchall() == [("negative",)]


@pytest.mark.parametrize(
    "custom_id", ['run privacy {"member":"5"}', "run backtest {}", "run gone {}", "other"]
)
def test_a_button_cannot_do_what_only_the_operator_may(custom_id):
    assert pressed(custom_id) is None


async def test_staff_is_manage_server_unless_command_permissions_say_otherwise(sim):
    access, helpers = sim.service.chat.access, sim.guild.create_role("Helper")
    helper = sim.join("helper", helpers)
    await sim.env.settle()

    async def staff():
        with sim.env.time_context():
            members = [await sim.guild.me.guild.fetch_member(m.id) for m in (sim.mod, helper, sim.member)]
            return [await access.is_staff(member, "mood") for member in members]

    assert await staff() == [True, False, False]
    sim.guild.set_command_permissions(access.commands["mood"], {helpers: True, sim.mod: False})
    assert await staff() == [False, True, False]


async def test_nothing_is_watched_until_setup_chooses(sim, db):
    await sim.member.send(sim.general, "before setup")
    await sim.score()
    assert db.execute("SELECT count(*) FROM messages").fetchone() == (0,)
    panel = await sim.mod.slash(sim.staff, "setup")
    assert answer(panel).ephemeral and "180 days" in words(panel) and "Choose channels" in words(panel)

    for key, choice in (("channels", sim.general), ("staff_channel", sim.staff), ("alert_role", sim.mods)):
        await sim.mod.select(answer(panel), [choice], custom_id=f"setup {key}")
    assert "⚠️" not in words(panel) and sim.general.mention in words(panel)
    assert db.execute("SELECT text FROM messages").fetchall() == [("before setup",)]


async def test_setup_checks_what_it_is_given(sim, db, config):
    for option, wrong, advice in (
        ("timezone", "Mars/Olympus", "Europe/Berlin"),
        ("digest", "every full moon", "daily 09:00"),
        ("alert_role", sim.guild.default_role, "never ping everyone"),
    ):
        assert advice in words(await sim.mod.slash(sim.staff, "setup", **{option: wrong}))
    await sim.mod.slash(
        sim.staff, "setup", timezone="europe/berlin", digest="weekly fri 17:00", sensitivity="high"
    )
    saved = servers.settings(db, config, str(sim.guild.id))
    assert (saved.timezone, saved.digest, saved.sensitivity) == ("Europe/Berlin", "weekly fri 17:00", "high")
    zones = await sim.mod.autocomplete(sim.staff, "setup", "timezone", "new y")
    assert [zone["value"] for zone in zones] == ["America/New_York"]
    with pytest.raises(simcord.SetupError):
        await sim.member.slash(sim.general, "setup")


async def test_a_category_covers_its_channels_and_unwatching_stops(sim, db):
    category = sim.guild.create_category("Community")
    await sim.watch(category)
    later = sim.guild.create_text_channel("later", category=category)
    await sim.member.send(later, "collected")
    await sim.mod.slash(sim.staff, "setup", unwatch=category)
    await sim.member.send(later, "not collected")
    await sim.score()
    assert db.execute("SELECT text FROM messages").fetchall() == [("collected",)]


async def test_one_channel_of_a_watched_category_can_be_unwatched(sim, db):
    category = sim.guild.create_category("Community")
    chat, venting = (sim.guild.create_text_channel(name, category=category) for name in ("chat", "venting"))
    await sim.watch(category)
    await sim.mod.slash(sim.staff, "setup", unwatch=venting)
    for channel in (chat, venting):
        await sim.member.send(channel, channel.name)
    await sim.score()
    assert db.execute("SELECT text FROM messages").fetchall() == [("chat",)]


async def test_setup_and_status_name_what_is_left_out(sim):
    leads = sim.guild.create_role("Lead")
    secret = sim.channel("leads", {sim.guild.default_role: HIDE, leads: SHOW})
    lead = sim.join("lead", sim.mods, leads)
    panel = await lead.slash(sim.staff, "setup", watch=secret, staff_channel=sim.staff)
    assert f"{secret.mention} is left out" in words(panel) and "role Mod" in words(panel)
    assert "#leads is left out" in words(await lead.slash(sim.staff, "status"))
    for command in ("setup", "status"):
        shown = words(await sim.mod.slash(sim.staff, command))
        assert "leads" not in shown and str(secret.id) not in shown
