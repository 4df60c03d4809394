"""Measure alerts through `backtest`: `python benchmarks/alerts.py DATA [SUITE...]`.

public: the ten-week files in DATA/alerts, read by `import`.
written: alert_scenarios.txt, spliced into other weeks of the chats in DATA/chat.
sizes: the same scenarios in channels of 20 and of 50,000 messages a day.
"""

import argparse
import json
import operator
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from alert_chat import WARM_UP, Row, read, seconds, splice, synthetic

from chatvane.records import DAY, HOUR, MINUTE, Message, Place
from chatvane.store import database, events, scores
from chatvane.wording import iso
from chatvane_analytics.sentiment.score import Score
from chatvane_analytics.sentiment.scorer import Scorer

SCORES: dict[str, Score] = {}


class Trial(NamedTuple):
    name: str
    chat: list[Row]
    events: list[Row]
    warm_up: float = WARM_UP
    patience: float = 45 * MINUTE
    """An alert belongs to a scenario if it comes this soon after its start."""


def public(data: Path) -> Iterator[Trial]:
    for name in ("meshcore", "komodo"):
        listed = json.loads((data / f"alerts/{name}.events.json").read_text(encoding="utf-8"))
        timed = [event | {"start": seconds(event["start"])} for event in listed]
        yield Trial(name, read(data / f"alerts/{name}.jsonl.gz"), timed)


def written(data: Path) -> Iterator[Trial]:
    rng = random.Random(0)
    meshcore = read(data / "chat/meshcore.jsonl.gz", "2025-09-01", "2025-12-20")
    komodo = read(data / "chat/komodo.jsonl.gz", "2019-11-12")
    for name, chat in (("meshcore", meshcore), ("komodo", komodo)):
        yield Trial(name, *splice(chat, rng))
        yield Trial(f"{name}, over 5 channels", *splice(chat, rng, spread=5))
    yield Trial("meshcore, over 3 hours", *splice(meshcore, rng, length=3 * HOUR), patience=3.5 * HOUR)


def sizes(data: Path) -> Iterator[Trial]:
    rng = random.Random(0)
    texts = [row["text"] for row in read(data / "chat/meshcore.jsonl.gz", "2025-09-01", "2025-12-20")]
    yield Trial("20 a day", *splice(synthetic(texts, 20, 70, rng), rng, warm_up=0), warm_up=0)
    busy = synthetic(texts, 50_000, 7, rng)
    for crowds in (1, 5):
        spliced = splice(busy, rng, crowds=crowds, warm_up=0)
        yield Trial(f"50,000 a day, {11 * crowds} people", *spliced, warm_up=0)


def chatvane(folder: str, *arguments: str) -> bytes:
    program = Path(sys.executable).with_name("chatvane")
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, check=True).stdout


def import_file(folder: str, chat: Sequence[Row]) -> None:
    with Path(folder, "chat.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row | {"time": iso(row["time"])}) + "\n" for row in chat)
    chatvane(folder, "import", "chat.jsonl")


def store_directly(folder: str, chat: Sequence[Row]) -> None:
    """What `import` would store, but with each text scored once for all the trials that share it."""
    scorer = Scorer()
    new = list({row["text"] for row in chat if not row.get("bot")} - SCORES.keys())
    SCORES.update(zip(new, scorer.score(new), strict=True))
    with closing(database.connect(Path(folder, "chatvane.db"))) as db:
        events.apply(db, list(map(message, chat, range(len(chat)))), live=False)
        scores.save(db, scorer.version, [(m, SCORES[m.text]) for m in scores.waiting(db, len(chat))])


def message(row: Row, number: int) -> Message:
    place = Place("file", row["channel"], row["channel"])
    if thread := row.get("thread"):
        place = Place("file", f"{place.key}/{thread}", thread, parent=place)
    return Message(place, str(number), row["time"], row["text"], row["author"], bot=row.get("bot", False))


def backtest(
    chat: Sequence[Row], store: Callable[[str, Sequence[Row]], None]
) -> tuple[dict[str, list[Row]], str]:
    """Each sensitivity's alerts, and what finding them took."""
    with tempfile.TemporaryDirectory() as folder:
        store(folder, chat)
        start, used = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        result = json.loads(chatvane(folder, "backtest", "--format", "json"))
        used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - used
        return result["sensitivities"], f"{time.perf_counter() - start:.1f} s, {used:.1f} s of CPU"


class Tally(NamedTuple):
    delays: list[float]
    missed: list[str]
    fooled: list[str]
    decoys: int
    repeats: int
    others: list[float]
    """A week, in each chat."""

    def __str__(self) -> str:
        delay = f"{statistics.median(self.delays) / MINUTE:.1f} min" if self.delays else "-"
        return (
            f"incidents {len(self.delays)}/{len(self.delays) + len(self.missed)}, "
            f"decoys and rants {len(self.fooled)}/{self.decoys}, median delay {delay}, "
            f"second alerts {self.repeats}, others a week {' '.join(f'{rate:.2f}' for rate in self.others)}"
        )


def score(trial: Trial, alerts: Sequence[Row]) -> Tally:
    first = trial.chat[0]["time"] + trial.warm_up
    times = [time for alert in alerts if (time := seconds(alert["time"])) >= first]
    delays, missed, fooled, decoys, repeats = [], [], [], 0, 0
    for event in trial.events:
        own = [time - event["start"] for time in times if 0 <= time - event["start"] <= trial.patience]
        repeats += len(own[1:])
        if event["type"] == "incident":
            delays += own[:1]
            missed += [event["name"]] * (not own)
        else:
            decoys += 1
            fooled += [event["name"]] * bool(own)
    shadow = max(3 * HOUR, trial.patience)
    others = sum(not any(0 <= time - event["start"] <= shadow for event in trial.events) for time in times)
    weeks = (trial.chat[-1]["time"] - first) / (7 * DAY)
    return Tally(delays, missed, fooled, decoys, repeats, [others / weeks])


def main() -> None:
    suites = {suite.__name__: suite for suite in (public, written, sizes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="*", default=["public"], help=", ".join(suites))
    arguments = parser.parse_args()
    for suite in arguments.suites:
        totals: dict[str, Tally] = {}
        for trial in suites[suite](arguments.data):
            found, took = backtest(trial.chat, import_file if suite == "public" else store_directly)
            print(f"{trial.name}: {len(trial.chat):,} messages replayed in {took}", flush=True)
            for sensitivity, alerts in found.items():
                tally = score(trial, alerts)
                print(f"  {sensitivity:6} {tally}")
                if sensitivity == "normal":
                    print(f"         missed {tally.missed}, fooled by {tally.fooled}")
                before = totals.get(sensitivity)
                totals[sensitivity] = Tally._make(map(operator.add, before, tally)) if before else tally
        print(f"All of {suite}:", *(f"  {name:6} {tally}" for name, tally in totals.items()), sep="\n")


if __name__ == "__main__":
    main()
