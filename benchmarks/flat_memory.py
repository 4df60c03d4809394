"""Replays a month of real chat through the loopback gateway on a simulated clock, and weighs the bot.

    python benchmarks/flat_memory.py DATA [--month 2019-06]

Every simulated hour the bot scores, watches for alerts and posts what is due, which includes a weekly
digest. Every third day it also refreshes topics, tidies and answers a command, and is then weighed. The
gateway shares the process, and keeps no chat.
"""

import argparse
import asyncio
import gzip
import itertools
import json
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import psutil

from chatvane.app.service import Service
from chatvane.config import Config, Models, Server
from chatvane.discord_app.client import Bot
from chatvane.records import DAY, HOUR

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from discord_wire import GUILD, STAFF, TOKEN
from fake_discord import FakeDiscord, point_at, until


def month(data: Path, name: str) -> Iterator[dict]:
    for path in sorted(data.glob("chat/komodo*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            rows = (json.loads(line) for line in lines if name in line)
            yield from (row for row in rows if row["time"].startswith(name))


def hour(row: dict) -> float:
    return datetime.fromisoformat(row["time"]).timestamp() // HOUR * HOUR


async def replay(rows: list[dict], folder: Path) -> None:
    now, sent, authors = hour(rows[0]), 0, {}
    channels = {name: 100 + n for n, name in enumerate({row["channel"] for row in rows})}
    (folder / "key").write_text(secrets.token_hex(32))
    servers = {str(GUILD): Server(channels=tuple(channels.values()), staff_channel=STAFF, digest="weekly")}
    config = Config(
        database=folder / "db", key_file=folder / "key", servers=servers, models=Models(download=False)
    )
    service = Service(config, lambda: now)
    await service.writer.open()
    async with FakeDiscord(lambda: now) as fake, Bot(service) as bot:
        point_at(fake.url)
        fake.keep_messages = False
        for name, id in channels.items():
            fake.add_channel(id, name)
        serving = asyncio.create_task(bot.serve(TOKEN))
        await until(lambda: bot.is_ready() and not service.tasks, 120)
        print("Day  Messages  Memory (MB)")
        for day, of_day in itertools.groupby(rows, lambda row: hour(row) // DAY):
            for start, of_hour in itertools.groupby(of_day, hour):
                for row in of_hour:
                    now, sent = datetime.fromisoformat(row["time"]).timestamp(), sent + 1
                    author = authors.setdefault(row["author"], 1000 + len(authors))
                    await fake.say(
                        row["text"] or ".", author, channels[row["channel"]], bot=bool(row.get("bot"))
                    )
                now = start + HOUR - 1
                await fake.catch_up(bot)
                await service.writer.flush()
                await service.score()
                await service.tick()
            if day % 3:
                continue
            await service.refresh_topics()
            await service.tidy()
            token = await fake.slash("issues")
            await until(lambda: fake.replies.pop(token, None), 120)  # noqa: B023
            fake.requests.clear()
            memory = psutil.Process().memory_info().rss / 1e6
            print(f"{day - hour(rows[0]) // DAY + 1:3.0f} {sent:9,} {memory:12.0f}", flush=True)
        print(f"{len(fake.posts)} posts in the staff channel; CPU {time.process_time():.0f} s")
        await bot.close()
        await serving
    await service.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--month", default="2019-06")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(
            replay(sorted(month(options.data, options.month), key=lambda row: row["time"]), Path(scratch))
        )
