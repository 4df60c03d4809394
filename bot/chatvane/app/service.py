"""The running bot, apart from Discord: writing, scoring, live sources and the scheduled work."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from typing import Any, Protocol

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from chatvane.app import steps
from chatvane.app.delivery import Destination, Posting, deliver, notice, reference
from chatvane.app.notify import Notifier
from chatvane.app.workers import Workers
from chatvane.app.writer import Writer, describe_failure
from chatvane.commands.registry import COMMANDS
from chatvane.config import Config
from chatvane.errors import ChatvaneError
from chatvane.pipeline import escalate, health, topics
from chatvane.pipeline.score import load_scorer, score_batch
from chatvane.records import DAY, HOUR, MINUTE
from chatvane.sources import live
from chatvane.store import troubles
from chatvane.store.database import Unavailable
from chatvane.store.troubles import Kind, Trouble
from chatvane_analytics.spikes.detector import TICK

log = logging.getLogger(__name__)

# How often scoring looks for work that another process, such as an import, has left.
_SCORING_POLL = 5
# Docker kills a container ten seconds after SIGTERM.
_FLUSH_SECONDS = 5
_WORK_SECONDS = 2
# A digest that was missed waits this long for the live sources to answer once.
_FIRST_POLL = 2 * MINUTE
_STUCK_NOTICE = 2 * MINUTE


class Chat(Protocol):
    """What the service needs of Discord, whose code lies a layer above."""

    async def inspect(self) -> None: ...
    def joined(self) -> list[str]: ...
    async def destination(self, server: str) -> Destination | None: ...
    def catching_up(self, server: str) -> bool: ...
    async def public(self, server: str) -> frozenset[int] | None:
        """None while that is not known, as before the first connection."""


def _load(config: Config) -> None:
    """Spares the first command the wait, and the workers a race to import the same libraries."""
    load_scorer(config.models.sentiment)
    import_module("chatvane.render.charts")
    for command in COMMANDS.values():
        if command.where != "cli":
            import_module(f"chatvane.commands.{command.name}")


class Service:
    def __init__(self, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.config, self.clock = config, clock
        self.chat: Chat | None = None
        self._notifiers = [Notifier(name, settings) for name, settings in config.notify.items()]
        self._followers = live.followers(config)
        self.workers = Workers(config)
        self.writer = Writer(self.workers, clock)
        self.tasks: set[asyncio.Task[Any]] = set()
        self._source_errors: dict[tuple[str, str], str | None] = {}
        self._turns: dict[str, asyncio.Lock] = {}
        self._warned: dict[str, float] = {}
        self._failing: dict[tuple[str, str | None], list[Trouble]] = {}
        self._started = clock()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Does the work in the background. On leaving, what has been received is stored."""
        await self.writer.open()
        await asyncio.to_thread(_load, self.config)
        # Troubles of an earlier run end here if nothing in this one will speak for them.
        kinds: list[Kind] = ["failing", "source", *([] if self.chat else troubles.DISCORD_KINDS)]
        sources = [follower.name for follower in self._followers]
        await self.workers.run("chores", troubles.end, kinds, sources, self.clock())
        scheduler = self._schedule()
        self.spawn(self._keep_scoring())
        for follower in self._followers:
            report = partial(self._source_errors.__setitem__, (follower.server, follower.name))
            self.spawn(follower.follow(self.writer.cursors.get, self.writer.emit, report))
        try:
            yield
        finally:
            scheduler.shutdown(wait=False)
            await self.close()

    async def close(self) -> None:
        for task in self.tasks:
            task.cancel()
        try:
            await asyncio.wait_for(self.writer.flush(), _FLUSH_SECONDS)
        except TimeoutError:
            log.error("Stopping with messages unwritten. The next start reads them again.")
        self.writer.stop()
        await self.workers.close(_WORK_SECONDS)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Runs it in the background until it ends or the service does."""

        def ended(task: asyncio.Task[Any]) -> None:
            self.tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                log.error("Background work failed: %s", describe_failure(error), exc_info=error)

        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(ended)
        return task

    def _schedule(self) -> AsyncIOScheduler:
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})

        async def run(job: Callable[[], Coroutine[Any, Any, None]]) -> None:
            # As the service's own task, whose failure is logged without its text, and its stop not at all.
            with suppress(asyncio.CancelledError):
                await asyncio.wait([self.spawn(job())])

        for job, seconds, delay, at_once in (
            (self.tick, TICK, 0, 8),  # Ticks overlap, so that a destination that hangs holds up only itself.
            (self.escalate, 10, 0, 1),
            (self.tidy, HOUR, 0, 1),
            (self.refresh_topics, 10 * MINUTE, 2 * MINUTE, 1),
        ):
            first = datetime.now(UTC) + timedelta(seconds=delay)
            scheduler.add_job(
                run, "interval", [job], seconds=seconds, next_run_time=first, max_instances=at_once
            )
        scheduler.start()
        return scheduler

    async def _guard(self, job: str, server: str | None, work: Awaitable[object]) -> None:
        """A job that fails is logged once and, if it goes on failing, reported to staff."""
        failed = []
        try:
            await work
        except Exception as error:
            failed = [Trouble(job, job, describe_failure(error))]
            if self._failing.get((job, server)) != failed:
                unexpected = not isinstance(error, ChatvaneError | Unavailable)
                log.error("%s failed: %s", job, failed[0].detail, exc_info=unexpected)
        self._failing[job, server] = failed
        with suppress(Unavailable):
            await self.workers.run("lookups", troubles.report, server, "failing", failed, self.clock(), job)

    async def _keep_scoring(self) -> None:
        while True:
            self.writer.wrote.clear()
            await self._guard("Scoring", None, self.score())
            await asyncio.sleep(0.2)
            with suppress(TimeoutError):
                async with asyncio.timeout(_SCORING_POLL):
                    await self.writer.wrote.wait()

    async def score(self) -> None:
        while await self.workers.run("scoring", score_batch, self.config):
            pass

    async def escalate(self) -> None:
        async def drain() -> None:
            while await self.workers.run("chores", escalate.step, self.config, self.clock()):
                pass

        await self._guard("The LLM step", None, drain())

    async def tidy(self) -> None:
        await self._guard("Expiry", None, self.workers.run("chores", steps.tidy, self.config, self.clock()))

    async def refresh_topics(self) -> None:
        """Does ahead of time the slow part of summaries and, for each audience, of topics and issues."""
        await self._guard(
            "Embedding", None, self.workers.run("chores", steps.embed, self.config, self.clock())
        )
        for reader in dict.fromkeys(destination.reader for destination in await self.destinations()):
            week = reader.scope.between(self.clock() - 7 * DAY, self.clock())
            work = self.workers.run("chores", topics.refresh, self.config, week)
            await self._guard("Refreshing topics", reader.server, work)

    async def tick(self) -> None:
        """Takes stock, then queues and posts whatever is due."""
        await self._guard("Taking stock", None, self._take_stock())
        await asyncio.gather(*map(self._serve, await self.destinations()))

    async def _take_stock(self) -> None:
        if self.chat:
            await self.chat.inspect()
        await self.workers.run("posting", health.beat, self.clock())
        for (server, name), error in list(self._source_errors.items()):
            failed = [Trouble(name, name, error)] if error else []
            await self.workers.run("posting", troubles.report, server, "source", failed, self.clock(), name)

    async def destinations(self) -> list[Destination]:
        found: list[Destination] = []

        async def add_staff(chat: Chat, server: str) -> None:
            if destination := await chat.destination(server):
                found.append(destination)

        async def add(notifier: Notifier) -> None:
            followed = {follower.server for follower in self._followers}
            server = await self.workers.run("lookups", notifier.server, self.config, followed)
            public = await self.chat.public(server) if self.chat else frozenset()
            if public is not None:
                found.append(await self.workers.run("lookups", notifier.destination, server, public))

        if self.chat:
            for server in self.chat.joined():
                await self._guard(
                    "Checking who reads the staff channel", server, add_staff(self.chat, server)
                )
        for notifier in self._notifiers:
            await self._guard(f"notify.{notifier.name}", None, add(notifier))
        return [replace(each, catching_up=self._catching_up(each.reader.server)) for each in found]

    def _catching_up(self, server: str) -> bool:
        unheard = any(
            (server, f.name) not in self._source_errors for f in self._followers if f.server == server
        )
        starting = unheard and self.clock() - self._started < _FIRST_POLL
        return starting or (self.chat is not None and self.chat.catching_up(server))

    async def _serve(self, destination: Destination) -> None:
        turn = self._turns.setdefault(destination.name, asyncio.Lock())
        if turn.locked():
            return
        async with turn:
            if self.writer.stuck_since is not None:
                if destination.alerts:
                    await self._warn_stuck(destination, self.writer.stuck_since)
                return
            for job, step in steps.STEPS.items():
                work = self.workers.run("posting", step, self.config, destination, self.clock())
                await self._guard(job, destination.reader.server, work)

    async def deliver(self, destination: Destination) -> None:
        """Posts what waits for it without waiting for the next tick."""
        async with self._turns.setdefault(destination.name, asyncio.Lock()):
            await self.workers.run("posting", deliver, self.config, destination, self.clock())

    async def _warn_stuck(self, destination: Destination, since: float) -> None:
        """The one post that bypasses the outbox, which can't be written."""
        if self.clock() - since < _STUCK_NOTICE or self._warned.get(destination.name) == since:
            return
        document = notice(["Chatvane can't write its database. Ask whoever runs it to check the disk."])
        posting = Posting(document, "news", reference(destination, since), tried=since)
        with suppress(ChatvaneError):
            await asyncio.to_thread(destination.send, posting)
            self._warned[destination.name] = since
