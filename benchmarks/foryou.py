"""Measure `foryou` by time splits, and its speed: `python benchmarks/foryou.py DATA`."""

import argparse
import gc
import gzip
import json
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from chatvane.app.answers import Reader, Request, answer
from chatvane.commands.foryou import MOST_MESSAGES
from chatvane.config import Config
from chatvane.records import DAY
from chatvane.store import database
from chatvane_analytics.recommend.blend import Recommender, Spot, Weights
from chatvane_analytics.recommend.history import History, Ratings
from chatvane_analytics.recommend.neighbours import Measure, Method

BASELINE = "most people in the last seven days"
TOP = 5

Row = tuple[float, int, str]
Ranker = Callable[[str], list[int]]


class Chat(NamedTuple):
    rows: list[Row]
    spots: list[Spot]


def read(path: Path, *, short: bool) -> Chat:
    """With `short`, each tree of replies is a thread, as in a community of many short ones."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        messages = [m for m in map(json.loads, lines) if m.get("author") and not m.get("bot")]
    answered = {message.get("reply_to") for message in messages}
    numbers: dict[object, int] = {}
    place_of: dict[str, int] = {}
    chat = Chat([], [])

    def place(key: object, name: str, channel: int | None = None) -> int:
        if key not in numbers:
            numbers[key] = len(chat.spots)
            chat.spots.append(Spot(name, numbers[key] if channel is None else channel, channel is not None))
        return numbers[key]

    for message in messages:
        channel, thread = message["channel"], message.get("thread")
        if not short:
            at = place(channel, channel)
            at = place((channel, thread), thread, at) if thread else at
        elif message.get("reply_to") in place_of:
            at = place_of[message["id"]] = place_of[message["reply_to"]]
        elif message["id"] in answered or "?" in message["text"]:
            room = place((channel, thread), thread or channel)
            at = place_of[message["id"]] = place(message["id"], message["text"][:80], room)
        else:
            continue
        chat.rows.append((datetime.fromisoformat(message["time"]).timestamp(), at, message["author"]))
    return chat


def rankers(history: History, chat: Chat, *, every: bool) -> Iterator[tuple[str, Ranker]]:
    spots = [chat.spots[place] for place in history.places]

    def blend(*settings: Method | Weights, **named: Weights) -> Ranker:
        recommender = Recommender(history, spots, *settings, **named)
        return lambda member: [found.place for found in recommender.suggest(member, TOP, threads=True)]

    busiest = history.places[np.lexsort((history.idle_days(), -history.people_within(7)))]

    def baseline(member: str) -> list[int]:
        own = set(history.places[history.column[history.row == history.members[member]]])
        return [place for place in busiest if chat.spots[place].thread and place not in own][:TOP]

    yield BASELINE, baseline
    yield "the blend", blend()
    if not every:
        return
    nothing = Weights(0, 0, 0, 0)
    for signal in Weights._fields:
        yield f"{signal} alone", blend(weights=nothing._replace(**{signal: 1}))
        yield f"the blend without {signal}", blend(weights=Weights()._replace(**{signal: 0}))
    for method in map(Method._make, product(("users", "items"), get_args(Measure), get_args(Ratings))):
        yield f"{', '.join(method)}: alone", blend(method, nothing._replace(neighbours=1))
        yield f"{', '.join(method)}: in the blend", blend(method)


def trials(chat: Chat, cut: float) -> dict[str, set[int]]:
    """For members with two or more threads by then, the existing threads that they next first join."""
    joined, joining = defaultdict(set), defaultdict(set)
    for when, place, member in chat.rows:
        if when <= cut + 3 * DAY and chat.spots[place].thread:
            (joined if when <= cut else joining)[member].add(place)
    existing = set().union(*joined.values())
    fresh = {member: (places & existing) - joined[member] for member, places in joining.items()}
    return {member: places for member, places in fresh.items() if places and len(joined[member]) > 1}


def measure(chat: Chat, start: float, *, every: bool) -> None:
    hits: Counter[str] = Counter()
    total = 0
    for cut in np.arange(chat.rows[0][0] + start * DAY, chat.rows[-1][0] - 3 * DAY, 4 * DAY):
        if wanted := trials(chat, cut):
            total += sum(map(len, wanted.values()))
            past = [row for row in chat.rows if row[0] <= cut]
            own = [row for row in past[:-MOST_MESSAGES] if row[2] in wanted]
            for name, rank in rankers(History(own + past[-MOST_MESSAGES:], cut), chat, every=every):
                hits[name] += sum(len(places.intersection(rank(member))) for member, places in wanted.items())
    print(f"{sum(spot.thread for spot in chat.spots):,} threads, {total:,} trials")
    for name, count in hits.items():
        print(f"  {name:45}{count / total:6.1%}{count / hits[BASELINE]:7.2f}×")


def speed() -> None:
    """A year of 100,000 members, 50,000 threads and 700,000 messages, a few members writing most."""
    random, end = np.random.default_rng(0), 365.0 * DAY
    activity = 1 / np.arange(10, 100_010)
    members = np.concatenate(
        [np.arange(100_000), random.choice(100_000, 600_000, p=activity / activity.sum())]
    )
    threads = random.permutation(np.arange(700_000) % 50_000)
    times = np.minimum(threads / 50_000 * end + random.exponential(DAY, 700_000), end)
    rows = sorted(zip(times.tolist(), (threads + 21).tolist(), map(str, members), strict=True))
    titles = [" ".join(f"word{n}x" for n in random.zipf(1.3, 6)) for _ in range(50_021)]
    with tempfile.TemporaryDirectory() as folder:
        config = Config(database=Path(folder) / "speed.db")
        db = database.connect(config.database)
        with database.transaction(db):
            db.executemany(
                """INSERT INTO places (pk, source, key, name, server, parent, forum_post, solved)
                VALUES (?1, 'file', ?1, ?2, '', ?3, 0, 0)""",
                [(pk, titles[pk], pk % 20 + 1 if pk > 20 else None) for pk in range(1, 50_021)],
            )
            db.executemany(
                """INSERT INTO messages (time, place, author, id, text, model, label, reactions, bot, staff,
                forwarded, live) VALUES (?, ?, ?, ?, '', 'none', 'neutral', 0, 0, 0, 0, 0)""",
                [(*row, at) for at, row in enumerate(rows)],
            )
        visible = frozenset(range(1, 50_021))
        report(
            "the whole command", lambda m: answer(db, config, Reader("", visible, m), Request("foryou"), end)
        )
        db.close()
    history = History(rows, end)
    recommender = Recommender(history, [Spot(titles[pk], pk % 20, True) for pk in history.places])
    report("one member, on the whole matrix", lambda member: recommender.suggest(member, TOP, threads=True))


def report(name: str, suggest: Callable[[str], object]) -> None:
    suggest("1")
    gc.freeze()  # Or the collector walks this script's own generated rows while a member is timed.
    spans = []
    for member in (0, 2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 99_999):
        started = time.process_time()
        suggest(str(member))
        spans.append(1000 * (time.process_time() - started))
    print(f"{name}: median {statistics.median(spans):.0f} ms of processor time, slowest {max(spans):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--chat", default="chat/meshcore.jsonl.gz", help="the chat, within that folder")
    parser.add_argument("--only", choices=("hits", "methods", "speed"), help="methods compares them all")
    parser.add_argument("--start", type=float, default=14, help="days before the first cut-off")
    options = parser.parse_args()
    if options.only != "speed":
        measure(
            read(options.data / options.chat, short=False), options.start, every=options.only == "methods"
        )
    if options.only in (None, "hits"):
        measure(read(options.data / options.chat, short=True), options.start, every=False)
    if options.only in (None, "speed"):
        speed()


if __name__ == "__main__":
    main()
