import asyncio
from contextlib import asynccontextmanager

import pytest

from chat import NOW
from chatvane.app.service import Service
from chatvane.config import Config, Server
from chatvane.discord_app.client import Bot
from chatvane.pipeline import health
from chatvane.records import Scope
from discord_wire import FORUM, GENERAL, GUILD, MOD_ROLE, STAFF, TOKEN
from fake_discord import FakeDiscord, point_at, until
from simulated import simulate


class Clock:
    def __init__(self, now=NOW):
        self.now = now

    def __call__(self):
        return self.now


@pytest.fixture(autouse=True)
def nothing_reaches_discord(monkeypatch):
    point_at("http://127.0.0.1:9", monkeypatch.setattr)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def fake(clock, monkeypatch):
    async with FakeDiscord(clock) as server:
        point_at(server.url, monkeypatch.setattr)
        yield server


class World:
    """A bot on the loopback gateway. Its scheduled work happens when a test asks for it."""

    def __init__(self, fake, clock, db, config):
        self.fake, self.clock, self.db = fake, clock, db
        server = Server(channels=(GENERAL, FORUM), staff_channel=STAFF, alert_role=MOD_ROLE)
        self.config = Config(database=config.database, servers={str(GUILD): server})

    def set(self, **changes):
        self.config.servers[str(GUILD)] = self.config.servers[str(GUILD)].model_copy(update=changes)

    @asynccontextmanager
    async def bot(self):
        self.service = Service(self.config, self.clock)
        await self.service.writer.open()
        self.client = Bot(self.service, guild_ready_timeout=0.05)
        self.client.before_identify_hook = lambda *_, **__: asyncio.sleep(0)
        async with self.client:
            serving = asyncio.create_task(self.client.serve(TOKEN))
            try:
                await until(lambda: self.client.is_ready() or (serving.done() and not serving.result()))
                await self.settle()
                yield self
            finally:
                await self.client.close()
                await asyncio.wait([serving])
                await self.service.close()

    async def settle(self):
        """Returns once the bot has stored all that it was sent, and read all the history that it wants."""
        await self.fake.catch_up(self.client)
        await until(lambda: not self.service.tasks)
        await self.service.writer.flush()

    async def tick(self, after=0):
        await self.settle()
        await self.service.score()
        self.clock.now += after
        await self.service.tick()
        await self.settle()

    def texts(self):
        return [text for (text,) in self.db.execute("SELECT text FROM messages ORDER BY time, pk")]

    def problems(self):
        return health.problems(self.db, self.config, Scope(str(GUILD), None, 0, 1e12), self.clock.now)


@pytest.fixture
def world(fake, clock, db, config, monkeypatch):
    monkeypatch.setattr("chatvane.app.writer._LINGER", 0)
    return World(fake, clock, db, config)


@pytest.fixture
async def sim(config, monkeypatch):
    monkeypatch.setattr("chatvane.app.writer._LINGER", 0)
    async with simulate(config) as simulation:
        yield simulation
