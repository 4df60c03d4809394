"""Chat to measure alerts on: scenarios spliced into real or synthetic channels, as rows to import."""

import gzip
import json
import random
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from chatvane.records import DAY, HOUR, MINUTE

Row = dict[str, Any]
"""A message or an event. Its time is in seconds."""

WARM_UP = 14 * DAY
_PEOPLE = 11


class Scenario(NamedTuple):
    type: str
    name: str
    lines: list[str]


def scenarios() -> list[Scenario]:
    text = Path(__file__).with_name("alert_scenarios.txt").read_text(encoding="utf-8")
    parts = [part.splitlines() for part in re.split(r"\n= ", text)[1:]]
    return [Scenario(*heading.split(), lines) for heading, *lines in parts]


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def read(path: Path, since: str = "0", until: str = "9") -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = (row for row in map(json.loads, lines) if since <= row["time"] < until)
        return [row | {"time": seconds(row["time"])} for row in rows]


def synthetic(texts: Sequence[str], a_day: int, days: int, rng: random.Random) -> list[Row]:
    """One channel of real messages in a random order, three times as busy in the evening as at night."""
    start, count = seconds("2026-01-05T00:00Z"), a_day * days
    hours = rng.choices(
        range(24 * days), [1 + abs(hour % 24 - 6) / 8.5 for hour in range(24 * days)], k=count
    )
    times = sorted(start + (hour + rng.random()) * HOUR for hour in hours)
    members = range(max(a_day // 5, 15))
    return [
        {
            "time": time,
            "channel": "general",
            "author": f"m{member}",
            "text": text,
        }
        for time, member, text in zip(
            times, rng.choices(members, k=count), rng.choices(texts, k=count), strict=True
        )
    ]


def play(
    scenario: Scenario,
    start: float,
    length: float,
    channels: Sequence[str],
    members: Sequence[str],
    rng: random.Random,
) -> Iterator[Row]:
    """Half of its people are members who have been talking lately, and the rest are new."""
    people = rng.sample(members, min(_PEOPLE // 2, len(members)))
    people += [f"new-{rng.getrandbits(32)}" for _ in range(_PEOPLE - len(people))]
    if scenario.type == "rant":
        people = people[-1:] * _PEOPLE
    people += rng.choices(people, k=len(scenario.lines) - _PEOPLE)
    rng.shuffle(people)
    times = sorted(start + length * rng.random() for _ in scenario.lines)
    homes = {person: rng.choice(channels) for person in people}
    for time, person, text in zip(times, people, scenario.lines, strict=True):
        yield {"time": time, "channel": homes[person], "author": person, "text": text}


def splice(
    chat: Sequence[Row],
    rng: random.Random,
    *,
    length: float = 20 * MINUTE,
    spread: int = 1,
    crowds: int = 1,
    warm_up: float = WARM_UP,
) -> tuple[list[Row], list[Row]]:
    """The chat with every scenario in it, each over `spread` of the six busiest channels, and the events."""
    busiest = [
        name for name, _ in Counter(row["channel"] for row in chat if not row.get("bot")).most_common(6)
    ]
    order = rng.sample(scenarios(), len(scenarios()))
    first = chat[0]["time"] + warm_up
    slot = (chat[-1]["time"] - first) / len(order)
    rows, events = list(chat), []
    for number, scenario in enumerate(order):
        start = first + slot * (number + rng.random() / 2)
        channels = rng.sample(busiest, min(spread, len(busiest)))
        before = bisect(chat, start, key=lambda row: row["time"])
        members = sorted(
            {row["author"] for row in chat[max(before - 1500, 0) : before] if not row.get("bot")}
        )
        for _ in range(1 if scenario.type == "rant" else crowds):
            rows += play(scenario, start, length, channels, members, rng)
        events.append({"name": scenario.name, "type": scenario.type, "start": start})
    return sorted(rows, key=lambda row: row["time"]), events
