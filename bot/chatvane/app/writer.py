"""The one writer of what sources report: in order, in batches, and never giving up on the database."""

import asyncio
import logging
from collections.abc import Callable, Iterable

from chatvane.app.workers import Workers
from chatvane.errors import describe
from chatvane.records import Cursor, Event
from chatvane.store import events, state
from chatvane.store.database import Database, Unavailable

log = logging.getLogger(__name__)

_BATCH = 2000
# Seconds to gather a batch, which spares a busy server a commit for every message.
_LINGER = 0.05
_RETRY = 1.0
# About 60 MB of chat. Past it Discord's messages are dropped, and read again from history later.
_MOST_WAITING = 100_000


class Writer:
    def __init__(self, workers: Workers, clock: Callable[[], float]) -> None:
        self.cursors: dict[str, str] = {}
        """The newest of each, written or not."""
        self.stuck_since: float | None = None
        self.wrote = asyncio.Event()
        self._workers, self._clock = workers, clock
        self._waiting: list[Event] = []
        self._written = 0
        self._progress = asyncio.Condition()
        self._task: asyncio.Task[None] | None = None

    async def open(self) -> None:
        self.cursors = await self._workers.run("writing", state.everything)

    @property
    def full(self) -> bool:
        return len(self._waiting) >= _MOST_WAITING

    def put(self, reported: Iterable[Event]) -> None:
        for event in reported:
            self._waiting.append(event)
            if isinstance(event, Cursor):
                self.cursors[event.name] = event.value
        if self._waiting and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._drain())

    async def emit(self, reported: Iterable[Event]) -> None:
        """For sources that can wait: holds them back while the writer is behind."""
        self.put(reported)
        if len(self._waiting) > _BATCH:
            await self.flush()

    async def flush(self) -> None:
        """Returns once everything put so far is stored."""
        target = self._written + len(self._waiting)
        async with self._progress:
            await self._progress.wait_for(lambda: self._written >= target)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _drain(self) -> None:
        while self._waiting:
            if len(self._waiting) < _BATCH:
                await asyncio.sleep(_LINGER)
            batch = self._waiting[:_BATCH]
            try:
                await self._workers.run("writing", _apply, batch)
            except Exception as error:
                if self.stuck_since is None:
                    log.error(
                        "Can't write the database; messages wait in memory: %s", describe_failure(error)
                    )
                    self.stuck_since = self._clock()
                await asyncio.sleep(_RETRY)
                continue
            if self.stuck_since is not None:
                log.info("The database can be written again")
                self.stuck_since = None
            del self._waiting[: len(batch)]
            self._written += len(batch)
            self.wrote.set()
            async with self._progress:
                self._progress.notify_all()


def describe_failure(error: BaseException) -> str:
    """SQLite's word on a full disk or a lock holds no message text, and is what an operator needs."""
    return str(error) if isinstance(error, Unavailable) else describe(error)


def _apply(db: Database, batch: list[Event]) -> None:
    """An event that can never be stored is found by halving, so that it holds up no other."""
    try:
        events.apply(db, batch, live=True)
    except (ValueError, OverflowError):
        if len(batch) == 1:
            log.exception("Skipped a malformed %s", type(batch[0]).__name__)
            return
        _apply(db, batch[: len(batch) // 2])
        _apply(db, batch[len(batch) // 2 :])
