import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from chatvane.config import Config
from chatvane.sources import live
from chatvane.store import events, state


class Running:
    """A follower that writes to the real store, and whose waits are recorded instead of waited."""

    def __init__(self, db):
        self.db, self.reports, self.waits = db, [], []

    async def follow(self, section, settings, *, rests=1):
        """Starts as after a restart, and stops at the nth wait that isn't a pause between requests."""
        [follower] = live.followers(Config.model_validate({section: {"news": settings | {"server": 1}}}))
        left = rests

        async def emit(reported):
            events.apply(self.db, reported, live=True)

        async def sleep(seconds):
            nonlocal left
            self.waits.append(seconds)
            left -= seconds not in (0, 1.1)
            if not left:
                raise asyncio.CancelledError

        with pytest.raises(asyncio.CancelledError):
            await follower.follow(lambda name: state.get(self.db, name), emit, self.reports.append, sleep)

    def stored(self, columns="text"):
        rows = self.db.execute(f"SELECT {columns} FROM messages ORDER BY time, pk").fetchall()
        return [row if len(row) > 1 else row[0] for row in rows]


@pytest.fixture
def running(db):
    return Running(db)


@pytest.fixture
async def serve():
    """Starts a loopback server with one handler for every path, and gives its address."""
    servers = []

    async def start(handler):
        app = web.Application()
        app.router.add_get("/{path:.*}", handler)
        servers.append(TestServer(app, host="127.0.0.1"))
        await servers[-1].start_server()
        return f"http://127.0.0.1:{servers[-1].port}"

    yield start
    for server in servers:
        await server.close()
