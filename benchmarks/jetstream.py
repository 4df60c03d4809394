"""How many Jetstream events a second one core follows: `python benchmarks/jetstream.py DATA`."""

import argparse
import asyncio
import gzip
import itertools
import json
import multiprocessing
import socket
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from chatvane.config import Config
from chatvane.records import Event, Message
from chatvane.sources import live
from chatvane.store import database, events

KEYWORDS = [
    "firmware", "repeater", "battery life", "bluetooth", "heltec", "gps", "solar panel", "bootloader",
    "room server", "flood", "android app", "rak4631", "t-deck", "mqtt", "advert", "traceroute", "duty cycle",
    "yagi", "#meshcore", "lora",
]  # fmt: skip
LAST = "lora, the last post"


def frames(data: Path, count: int) -> list[str]:
    """Recorded posts with real chat as their text. Every event is a post, which is the most work."""
    recorded = map(
        json.loads, (data / "formats/bluesky/expected_v1.jsonl").read_text(encoding="utf-8").splitlines()
    )
    posts = [event for event in recorded if "text" in event.get("commit", {}).get("record", {})]
    with gzip.open(data / "chat/meshcore.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = itertools.cycle([json.loads(line)["text"][:300] for line in file])
    made = []
    for number, post in zip(range(1, count + 1), itertools.cycle(posts)):
        post["time_us"] = 1_790_000_000_000_000 + 200 * number
        post["commit"]["rkey"] = str(number)
        post["commit"]["record"]["text"] = next(texts) if number < count else LAST
        made.append(json.dumps(post))
    return made


def serve(listener: socket.socket, data: Path, count: int) -> None:
    stream = frames(data, count)

    async def subscribe(request: web.Request) -> web.WebSocketResponse:
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        for frame in stream:
            await connection.send_str(frame)
        await connection.receive()
        return connection

    app = web.Application()
    app.router.add_get("/subscribe", subscribe)
    web.run_app(app, sock=listener, print=None)


async def follow(port: int, db: database.Database) -> int:
    """Stores what matches, in batches as the running bot does, and says how many."""
    settings = {"url": f"ws://127.0.0.1:{port}/subscribe", "keywords": KEYWORDS}
    [follower] = live.followers(Config.model_validate({"bluesky": {"posts": settings}}))
    waiting: list[Event] = []
    stored, done = 0, asyncio.Event()

    async def emit(reported: Sequence[Event]) -> None:
        nonlocal stored
        waiting.extend(reported)
        last = isinstance(waiting[-1], Message) and waiting[-1].text == LAST
        if last or len(waiting) >= 50:
            stored += events.apply(db, waiting, live=True).added
            waiting.clear()
        if last:
            done.set()

    task = asyncio.create_task(follower.follow(lambda name: None, emit, lambda error: None))
    await done.wait()
    task.cancel()
    await asyncio.wait([task])
    return stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--events", type=int, default=100_000)
    options = parser.parse_args()
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener, options.data, options.events), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        db = database.connect(Path(folder, "chatvane.db"))
        started = time.process_time()
        stored = asyncio.run(follow(listener.getsockname()[1], db))
        seconds = time.process_time() - started
        db.close()
    print(f"{options.events:,} events, {stored:,} stored: {options.events / seconds:,.0f} a second of CPU")


if __name__ == "__main__":
    main()
