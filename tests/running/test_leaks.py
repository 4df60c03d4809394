"""Nobody learns anything from a place that they can't read. simcord's own permission model is the judge."""

import asyncio
import random
from itertools import combinations

import discord
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simcord.backend.access import channel_accessible

from chatvane.commands.registry import COMMANDS
from chatvane.config import Config
from chatvane.records import DAY, DISCORD
from chatvane.store import database, places, servers
from simulated import HIDE, SHOW, answer, simulate, words

SECRETS = ["aardvark", "bandicoot", "capybara", "dugong", "echidna", "flamingo", "gazelle", "hedgehog"]
COMPLAINTS = [
    "{} is broken, I can't log in",
    "login fails in {}, I hate it",
    "why is the {} login down again?",
]


def overwrite(chance):
    view, history = chance.choices([True, False, None, None], k=2)
    return discord.PermissionOverwrite(view_channel=view, read_message_history=history)


class Server:
    """Random roles, overwrites and threads. Each place has a word of its own as its name and in its text."""

    def __init__(self, sim, chance):
        self.sim, guild = sim, sim.guild
        rights = ("view_channel", "read_message_history", "manage_threads")
        self.roles = [
            guild.create_role(
                f"role{n}", permissions=discord.Permissions(**{r: chance.random() < 0.3 for r in rights})
            )
            for n in range(3)
        ]
        if chance.random() < 0.3:
            sim.env.backend.edit_role(
                guild.id, guild.id, {"permissions": discord.Permissions.text().value & ~(1 << 34)}
            )
        # Every set of roles has a holder, since the bot must allow for any.
        every = [*self.roles, sim.mods]
        held = [roles for size in range(len(every) + 1) for roles in combinations(every, size)]
        self.members = [
            sim.mod,
            sim.member,
            *(sim.join(f"member{n}", *roles) for n, roles in enumerate(held)),
        ]
        special = [sim.join(f"special{n}", *chance.choice(held)) for n in range(2)]
        self.members += special
        targets = [guild.default_role, *every, *special]
        plain = discord.PermissionOverwrite(view_channel=True, read_message_history=True)
        self.channels = [sim.channel(SECRETS[0], {guild.default_role: plain})] + [
            sim.channel(name, {target: overwrite(chance) for target in chance.sample(targets, n)})
            for n, name in enumerate(SECRETS[1:4], 1)
        ]
        self.public = [sim.thread(chance.choice(self.channels), name) for name in SECRETS[4:6]]
        private = [
            sim.thread(chance.choice(self.channels), name, chance.sample(self.members, 8))
            for name in SECRETS[6:]
        ]
        self.places = [*self.channels, *self.public, *private]
        extra = {target: overwrite(chance) for target in chance.sample([*self.roles, *special], 2)}
        self.staff = sim.channel("desk", {guild.default_role: HIDE, sim.mods: SHOW} | extra)
        self.lobby = sim.channel("lobby", {guild.default_role: SHOW})

    async def fill(self, db, people):
        sim = self.sim
        chosen = {"channels": [channel.id for channel in self.channels], "staff_channel": self.staff.id}
        servers.update(db, str(sim.guild.id), chosen)
        await sim.service.chat.watching.load()
        authors = [sim.env.create_user(f"author{n}") for n in range(people)]
        for place in self.places:
            for n in range(people):
                text = f"{COMPLAINTS[n % len(COMPLAINTS)].format(place.name)} Error {n}"
                sim.env.backend.create_message(place.id, authors[n].id, text)
        with sim.env.time_context():
            await sim.service.chat.inspect()
        await sim.score()

    def reads(self, member, place, history=True):
        return channel_accessible(self.sim.env.backend, place.id, member.id, history=history)

    def readable(self, *members):
        return {place.name for place in self.places if all(self.reads(member, place) for member in members)}

    @property
    def audience(self):
        return [member for member in self.members if self.reads(member, self.staff, history=False)]


def mentioned(text):
    """Stems count too."""
    return {secret for secret in SECRETS if secret[:5] in text.lower()}


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_scopes_are_exactly_what_discord_allows(tmp_path_factory, seed):
    config = Config(database=tmp_path_factory.mktemp("scopes") / "chatvane.db")

    async def check(db):
        async with simulate(config) as sim:
            server = Server(sim, random.Random(seed))
            await server.fill(db, people=1)
            names = {places.find(db, DISCORD, str(place.id)): place.name for place in server.places}
            access, guild = sim.service.chat.access, sim.guild.me.guild
            with sim.env.time_context():
                for member in server.members:
                    reader = await access.caller(await guild.fetch_member(member.id))
                    assert {names[pk] for pk in reader.places} == server.readable(member)
                shared = {
                    names[pk] for pk in (await access.audience(guild.get_channel(server.staff.id))).places
                }
                public = {names[pk] for pk in await access.public(guild)}
            open_places = {place.name for place in [*server.channels, *server.public]}
            assert shared == server.readable(*server.audience) & open_places
            assert public == server.readable(sim.member) & open_places

    db = database.connect(config.database)
    try:
        asyncio.run(check(db))
    finally:
        db.close()


@pytest.mark.parametrize("seed", [2, 3])
async def test_no_command_button_post_or_prompt_leaks(llm, db, seed, monkeypatch):
    drawn = []
    monkeypatch.setattr("chatvane.render.charts.png", lambda chart, zone: drawn.append(repr(chart)) or b"")
    async with simulate(llm.config) as sim:
        server = Server(sim, random.Random(seed))
        await server.fill(db, people=9)

        async def revealed(messages):
            files = [(await file.read()).decode() for message in messages for file in message.attachments]
            text = " ".join(
                [*map(words, messages), *files, *drawn, *(request.text for request in llm.requests)]
            )
            drawn.clear()
            llm.requests.clear()
            return mentioned(text)

        admin = sim.join(
            "admin", sim.guild.create_role("Admin", permissions=discord.Permissions(administrator=True))
        )
        await sim.tick()
        for label in ("Acknowledge", "Snooze"):
            await admin.click(server.staff.history()[0], label=label)
        assert "Snoozed" in words(alert := server.staff.history()[0])
        assert await revealed([alert]) <= server.readable(*server.audience)
        await sim.env.advance_time(DAY / 2)
        await sim.tick()
        posts = server.staff.history()
        assert len(posts) >= 2  # An alert and a digest.
        assert set() < await revealed(posts) <= server.readable(*server.audience)

        # Someone who sees everything goes first, so that whatever is cached or stored is there to leak.
        staff = [
            m
            for m in server.members
            if sim.mods.id in sim.env.backend.get_member(sim.guild.id, m.id).role_ids
        ]
        least = min(staff, key=lambda member: len(server.readable(member)))
        hidden = next(place for place in server.places if not server.reads(least, place))
        [message] = db.execute(
            "SELECT min(id) FROM messages WHERE text LIKE ?", [f"%{hidden.name}%"]
        ).fetchone()
        for caller in (admin, least):
            replies = await everything(sim, caller, server.lobby, hidden, message, retitle=caller is admin)
            choices = await caller.autocomplete(server.lobby, "mood", "channel", "")
            own = set(SECRETS) if caller is admin else server.readable(caller)
            assert await revealed(replies) | mentioned(str(choices)) == own


async def everything(sim, caller, channel, hidden, message, retitle):
    """The replies to every command, also aimed at a hidden place or message, and to each kind of button."""
    aimed = [
        ("mark", {"name": "Patch", "at": "12h"}),
        *[("issues", {"number": 1, "title": f"Trouble in {hidden.name}"})] * retitle,
        *((name, {"number": 1}) for name in ("issues", "topics", "alert")),
        ("search", {"query": "broken"}),
        ("digest", {"report": True}),
        ("mood", {"channel": str(hidden.id)}),
        ("explain", {"message": message, "llm": True}),
        ("correct", {"message": message, "label": "negative"}),
        ("unanswered", {"dismiss": message}),
        ("unanswered", {"restore": message}),
    ]
    chat = [command for command in COMMANDS.values() if command.where != "cli"]
    plain = [(c.name, {}) for c in chat if not any(option.required for option in c.options)]
    assert {name for name, _ in aimed + plain} == {command.name for command in chat}
    replies, pressed = [], set()
    for name, options in [*aimed, *plain, ("setup", {})]:
        await sim.env.advance_time(61)
        unread = [answer(await caller.slash(channel, name, **options))]
        while unread:
            replies.append(reply := unread.pop())
            assert "Something went wrong" not in words(reply) and "lot of commands" not in words(reply)
            for button in [button for row in reply.components for button in row["components"]]:
                if (kind := button.get("label", "").rstrip(" 0123456789")) and kind not in pressed:
                    pressed.add(kind)
                    unread.append(answer(await caller.click(reply, custom_id=button["custom_id"])))
    return replies


async def test_a_summary_holds_nothing_from_staff_or_a_private_thread(sim):
    await sim.watch(sim.general, sim.staff)
    thread = sim.thread(sim.general, "delay talk", [sim.mod])
    for n in range(6):
        await sim.mod.send(sim.staff, f"the launch delay is now {n} weeks")
        await sim.mod.send(thread, f"don't mention the delay of {n} weeks")
    await sim.member.send(sim.general, "good morning")
    await sim.score()
    assert "delay" in words(await sim.mod.slash(sim.staff, "summary"))
    shown = words(await sim.member.slash(sim.general, "summary"))
    assert "delay" not in shown and "13" not in shown.replace(str(sim.guild.id), "").split("http")[0]
    refused = words(await sim.member.slash(sim.general, "summary", channel="staff"))
    assert "No channel is called" in refused and "delay" not in refused
