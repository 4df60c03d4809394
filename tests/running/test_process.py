"""`chatvane run` as a process: signals, kills, the lock and the log."""

import asyncio
import json
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from chatvane import config as configuration
from chatvane.store import database, outbox
from discord_wire import GENERAL, GUILD, STAFF, TOKEN
from fake_discord import until


@pytest.fixture
def clock():
    return time.time


@pytest.fixture
def stored(tmp_path, chatvane):
    """The encrypted database of a bot that is set up as documented."""
    chatvane("init")
    with (tmp_path / "config.toml").open("a") as file:
        file.write(f"[servers.{GUILD}]\nchannels = [{GENERAL}]\nstaff_channel = {STAFF}\n")
    config = configuration.load(tmp_path / "config.toml")
    with closing(database.connect(config.database, config.database_key())) as db:
        yield db


def count(db):
    return db.execute("SELECT count(*) FROM messages").fetchone()[0]


async def test_killed_while_collecting_and_posting_then_stopped_cleanly(
    fake, stored, chatvane, tmp_path, monkeypatch
):
    fake.honour_nonces = False
    await fake.say("a secret recipe")
    async with fake.run_bot(tick=0.3) as bot:
        await until(lambda: count(stored))
        monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
        assert "Another `chatvane run`" in chatvane("run").err

        async def kill_before_it_hears_back(request):
            if request.startswith("POST channels"):
                for n in range(300):
                    await fake.say(f"in the rush {n}")
                bot.kill()

        fake.after_request = kill_before_it_hears_back
        outbox.queue(
            stored, outbox.Parcel(f"discord {GUILD}", str(GUILD), "digest", "digest", {}), time.time()
        )
        await asyncio.wait_for(bot.wait(), 60)
        fake.after_request = None
    assert len(fake.posts) == len(outbox.waiting(stored)) == 1

    async with fake.run_bot(tick=0.3) as bot:
        await until(lambda: count(stored) == 301 and not outbox.waiting(stored), 60)
        lines = [json.dumps({"text": f"imported {n}", "time": "2026-01-01T10:00:00Z"}) for n in range(50)]
        (tmp_path / "old.jsonl").write_text("\n".join(lines))
        assert chatvane("import", "old.jsonl").code == 0
        assert chatvane("backup", "copy.db").code == chatvane("status").code == 0

        for n in range(200):
            await fake.say(f"last words {n}")
        token = await fake.slash("privacy")
        await until(lambda: token in fake.acknowledged)
        bot.send_signal(signal.SIGTERM)
        log = (await asyncio.wait_for(bot.communicate(), 30))[1].decode()
    assert (bot.returncode, count(stored), len(fake.posts)) == (0, 551, 1)
    assert "Stopped" in log and "ERROR" not in log
    assert not [
        secret for secret in (TOKEN, (tmp_path / "chatvane.key").read_text().strip(), "rush") if secret in log
    ]
    assert not [file for file in tmp_path.glob("*.db*") if b"secret recipe" in file.read_bytes()]
    assert "secret recipe" in chatvane("--db", "copy.db", "search", "recipe").out


def test_killed_while_migrating_starts_again(config):
    die_at_the_end = """
import os, pathlib, sys
from chatvane.store import database, schema
migrate = schema.migrate
schema.migrate = lambda db: (db.execute("PRAGMA cache_size = 1"), migrate(db), os.kill(os.getpid(), 9))
database.connect(pathlib.Path(sys.argv[1]))
"""
    assert (
        subprocess.run([sys.executable, "-c", die_at_the_end, config.database], check=False).returncode == -9
    )
    with closing(database.connect(config.database)) as db:
        assert (count(db), db.execute("PRAGMA integrity_check").fetchone()) == (0, ("ok",))
