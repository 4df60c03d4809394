"""Imports that are killed, that share the database, or that score on a cluster."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from chatvane.pipeline import bulk_scoring
from chatvane.records import DISCORD, Message, Place
from chatvane.store import events

COMMAND = [sys.executable, "-c", "from chatvane.cli.main import main; main()", "import", "chat.jsonl"]


def chat(count, people):
    """Most are bots', which cost no scoring."""
    return [
        {"time": 1805058300 + n // 2, "text": f"patch {n // 2} is fine", "bot": n >= people}
        for n in range(count)
    ]


def counts(db):
    return db.execute("SELECT count(*), count(label) FROM messages").fetchone()


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def test_a_killed_import_leaves_no_process_and_a_rerun_completes_it(chatvane, write_lines, db, tmp_path):
    write_lines("chat.jsonl", chat(12_000, 1100))
    with subprocess.Popen(COMMAND, cwd=tmp_path) as process:
        until(lambda: counts(db)[0] > 2000)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert workers and counts(db)[0] < 12_000
    until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))
    assert chatvane("import", "chat.jsonl").code == 0
    assert counts(db) == (12_000, 1100)
    assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_an_import_beside_a_writing_bot_loses_nothing_of_either(write_lines, db, tmp_path):
    write_lines("chat.jsonl", chat(10_000, 10))
    written = 0
    with subprocess.Popen(COMMAND, cwd=tmp_path) as process:
        while process.poll() is None:
            message = Message(Place(DISCORD, "1", "general", "1"), str(written), 1805058300, "hi", bot=True)
            written += events.apply(db, [message], live=True).added
            time.sleep(0.01)
    assert process.returncode == 0 and counts(db) == (10_000 + written, 10)


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    # Without a dashboard, the scheduler would still open its web port on every interface.
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **loopback) as local:
        yield local


def test_dask_gives_the_same_scores_and_survives_the_loss_of_a_worker(
    chatvane, write_lines, stored, cluster, monkeypatch
):
    write_lines("chat.jsonl", chat(400, 400))
    chatvane("--db", "local.db", "import", "chat.jsonl")
    monkeypatch.setattr(bulk_scoring, "_BATCH", 20)
    finish = bulk_scoring.Backlog.finish

    def kill_a_busy_worker_then_finish(backlog, progress):
        busy = until(
            lambda: [worker for worker in list(cluster.scheduler.workers.values()) if worker.processing]
        )
        os.kill(busy[0].pid, signal.SIGKILL)
        finish(backlog, progress)

    monkeypatch.setattr(bulk_scoring.Backlog, "finish", kill_a_busy_worker_then_finish)
    assert chatvane("import", "chat.jsonl", "--dask", cluster.scheduler_address).code == 0
    assert all(stored("label")) and stored() == stored(options=["--db", "local.db"])
