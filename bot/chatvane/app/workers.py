"""The threads that do everything but move bytes, and their database connections."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, Literal, ParamSpec, TypeVar

from chatvane.app import memory
from chatvane.config import Config
from chatvane.store import database
from chatvane.store.database import Database

Lane = Literal["writing", "scoring", "lookups", "staff", "members", "posting", "chores"]
# Each kind of work has threads of its own, so that none can starve another.
_THREADS: dict[Lane, int] = {
    "writing": 1,
    "scoring": 1,
    "lookups": 2,
    "staff": 2,
    "members": 2,
    "posting": 4,
    "chores": 3,
}
# Seconds of CPU that mark a job as large enough to be worth the tenth of a second of cleaning up after.
_LARGE_JOB = 0.5

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Workers:
    def __init__(self, config: Config) -> None:
        memory.share_between_threads()
        self._path, self._key = config.database, config.database_key()
        self._pools = {lane: ThreadPoolExecutor(count, lane) for lane, count in _THREADS.items()}
        # A stack, so that only as many connections hold a cache as are ever used at once.
        self._idle = [self._connect()]
        self._in_use: set[Database] = set()

    def _connect(self) -> Database:
        """With a small cache, because every write by another connection empties it anyway."""
        return database.connect(self._path, self._key, cache_mb=4)

    async def run(
        self,
        lane: Lane,
        function: Callable[Concatenate[Database, _Arguments], _Result],
        /,
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> _Result:
        """Calls `function(db, ...)` in one of the lane's threads."""

        def call() -> _Result:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            self._in_use.add(db)
            start = time.thread_time()
            try:
                return function(db, *arguments, **keywords)
            finally:
                self._idle.append(db)
                self._in_use.discard(db)
                if time.thread_time() - start > _LARGE_JOB:
                    memory.release()

        return await asyncio.get_running_loop().run_in_executor(self._pools[lane], call)

    @property
    def busy(self) -> bool:
        return bool(self._in_use)

    async def close(self, patience: float) -> None:
        """Drops work that has not begun, and waits so many seconds for the rest."""
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)
        clock = asyncio.get_running_loop().time
        deadline = clock() + patience
        while self.busy and clock() < deadline:
            await asyncio.sleep(0.05)
        while self._idle and not self.busy:
            self._idle.pop().close()
