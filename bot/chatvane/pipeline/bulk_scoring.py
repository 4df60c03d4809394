"""Scoring a large backlog on other cores or machines, while this process goes on reading and writing."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from chatvane.config import Config
from chatvane.errors import ChatvaneError, describe
from chatvane.pipeline.score import load_scorer, scorer_version
from chatvane.store import glossary, imports, scores
from chatvane.store.database import Database
from chatvane.store.scores import Unscored
from chatvane_analytics.sentiment.score import Label, Score

_BATCH, _BATCH_CHARACTERS = 500, 500_000
# Each process holds its own copy of the model, and the one that writes can't keep up with more.
_MOST_PROCESSES = 4

_Scored = tuple[str, list[Score]]


class Workers(NamedTuple):
    executor: Executor
    size: int


def score_texts(
    folder: Path | None, texts: Sequence[str], terms: Mapping[str, Label], threads: int | None
) -> _Scored:
    """What every worker runs, with the version of the model that it used."""
    scorer = load_scorer(folder)
    return scorer.version, scorer.score(texts, terms, threads=threads)


@contextmanager
def local(config: Config, *, large: bool) -> Iterator[Workers]:
    """A process on each core for a large job. For a small one, starting them would outlast the scoring."""
    size = min(os.cpu_count() or 1, _MOST_PROCESSES) if large else 1
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(size, context, _end_with_parent) if size > 1 else ThreadPoolExecutor(1)
    try:
        for _ in range(size):
            pool.submit(score_texts, config.models.sentiment, [], {}, 1)  # Loads the model meanwhile.
        yield Workers(pool, size)
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A pool's workers would wait for ever after their parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _interrupted(error: Exception) -> ChatvaneError:
    return ChatvaneError(
        f"The scoring workers failed with {describe(error)}. What was stored is safe: import again to finish."
    )


class Backlog:
    """Hands unscored messages to workers and saves what comes back."""

    def __init__(self, db: Database, config: Config, workers: Workers) -> None:
        self._db, self._folder, self._workers = db, config.models.sentiment, workers
        self._version = scorer_version(self._folder)
        scores.requeue_outdated(db, self._version)
        self._after = imports.before_waiting(db)
        self._running: deque[tuple[list[Unscored], Future[_Scored]]] = deque()

    def advance(self) -> None:
        """Saves what is ready and hands out more, without waiting."""
        while self._running and self._running[0][1].done():
            self._save_next()
        self._hand_out(least=_BATCH)

    def finish(self, progress: Callable[[int], object]) -> None:
        # The second round takes what was edited behind the first.
        for _ in range(2):
            while self._hand_out(least=1):
                progress(self._save_next())
            self._after = imports.before_waiting(self._db)

    def _hand_out(self, least: int) -> bool:
        """Takes messages while at least `least` have not been looked at. Says whether any batch is out."""
        last = imports.last_pk(self._db)
        # Several batches a worker, so that none runs dry while this process is busy with a file.
        while len(self._running) < 8 * self._workers.size and last - self._after >= least:
            waiting = self._next_batch()
            self._after = waiting[-1].pk if waiting else last
            for server, group in groupby(sorted(waiting, key=lambda m: m.server), lambda m: m.server):
                messages = list(group)
                self._running.append((messages, self._start([m.text for m in messages], server)))
        return bool(self._running)

    def _next_batch(self) -> list[Unscored]:
        batch, characters = [], 0
        with closing(imports.waiting_after(self._db, self._after, _BATCH)) as waiting:
            for message in waiting:
                batch.append(message)
                characters += len(message.text)
                if characters > _BATCH_CHARACTERS:
                    break
        return batch

    def _start(self, texts: list[str], server: str) -> Future[_Scored]:
        terms = glossary.terms(self._db, server)
        threads = 1 if self._workers.size > 1 else None
        try:
            return self._workers.executor.submit(score_texts, self._folder, texts, terms, threads)
        except Exception as error:
            raise _interrupted(error) from error

    def _save_next(self) -> int:
        messages, future = self._running.popleft()
        try:
            version, results = future.result()
        except ChatvaneError:
            raise
        except Exception as error:
            raise _interrupted(error) from error
        if version != self._version:
            raise ChatvaneError(f"A worker has the model {version}, not {self._version}. Install the same.")
        scores.save(self._db, version, zip(messages, results, strict=True))
        return len(messages)
