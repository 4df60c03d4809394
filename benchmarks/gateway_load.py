"""Floods `chatvane run` with real chat through a loopback gateway while members use slash commands.

    python benchmarks/gateway_load.py DATA [--rate 1000] [--seconds 60]

The bot is set up as documented, so its database is encrypted. It runs in a process of its own.
"""

import argparse
import asyncio
import gzip
import itertools
import json
import secrets
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from chatvane.store import database, scores

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from discord_wire import GUILD, MOD_ROLE, STAFF
from fake_discord import FakeDiscord, until

CHANNELS = range(100, 120)
COMMANDS = ("mood", "issues", "status", "summary", "topics")
COMMAND_EVERY = 3


def chat(data: Path, count: int) -> list[tuple[str, int]]:
    """Texts that people wrote, each with a number for its author."""
    authors: dict[str, int] = {}
    lines = itertools.chain.from_iterable(map(gzip.open, sorted(data.glob("chat/komodo*.jsonl.gz"))))
    rows = (row for row in map(json.loads, lines) if row["text"] and not row.get("bot"))
    return [
        (r["text"], authors.setdefault(r["author"], 1000 + len(authors)))
        for r in itertools.islice(rows, count)
    ]


async def flood(fake: FakeDiscord, said: list[tuple[str, int]], rate: int) -> dict[str, float]:
    """Returns when each command was sent."""
    start, asked = time.monotonic(), {}
    for number, (text, author) in enumerate(said):
        await fake.say(text, author, CHANNELS[number % len(CHANNELS)])
        if number % (rate * COMMAND_EVERY) == rate:
            member = 500 + len(asked)
            fake.member_roles[member] = [str(MOD_ROLE)]
            asked[await fake.slash(COMMANDS[len(asked) % len(COMMANDS)], member)] = time.monotonic()
        if number % 10 == 0:
            await asyncio.sleep(max(start + number / rate - time.monotonic(), 0))
    return asked


async def measure(said: list[tuple[str, int]], rate: int, folder: Path) -> None:
    key = secrets.token_hex(32)
    (folder / "chatvane.key").write_text(key)
    server = f"[servers.{GUILD}]\nchannels = {list(CHANNELS)}\nstaff_channel = {STAFF}"
    (folder / "config.toml").write_text(f'key_file = "chatvane.key"\n[models]\ndownload = false\n{server}')
    db = database.connect(folder / "chatvane.db", key)

    def stored() -> int:
        return db.execute("SELECT coalesce(max(pk), 0) FROM messages").fetchone()[0]

    async with FakeDiscord() as fake:
        fake.keep_messages = False
        for channel in CHANNELS:
            fake.add_channel(channel, f"channel-{channel}")
        async with fake.run_bot(folder, log=None) as bot:
            process, peak = psutil.Process(bot.pid), 0

            async def weigh() -> None:
                nonlocal peak
                while True:
                    peak = max(peak, process.memory_info().rss)
                    await asyncio.sleep(0.05)

            await until(lambda: f"GET channels/{CHANNELS[-1]}/messages" in fake.requests, 120)
            weighing, start = asyncio.create_task(weigh()), time.monotonic()
            asked = await flood(fake, said, rate)
            end = time.monotonic()
            while (stored() < len(said) or scores.backlog(db)) and time.monotonic() - end < 300:
                await asyncio.sleep(0.5)
            scored = time.monotonic()
            await until(lambda: asked.keys() <= fake.replies.keys(), 300)
            weighing.cancel()
            waits = [fake.acknowledged[token] - sent for token, sent in asked.items()]
            failed = sum("didn't work" in json.dumps(reply) for reply in fake.replies.values())
            print(f"Sent {len(said):,} messages in {end - start:.1f} s; stored {stored():,}")
            print(f"Scoring caught up {scored - end:.1f} s later, leaving {scores.backlog(db)}")
            print(
                f"{len(waits)} commands, {failed} failed; all answered {time.monotonic() - end:.1f} s later"
            )
            print(f"Acknowledged in {statistics.median(waits):.3f} s (median), {max(waits):.3f} s (slowest)")
            print(f"Peak memory {peak / 1e6:.0f} MB; CPU {sum(process.cpu_times()[:2]):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rate", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(chat(options.data, options.rate * options.seconds), options.rate, Path(scratch)))
