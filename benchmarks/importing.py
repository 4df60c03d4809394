"""Time `chatvane import`: `python benchmarks/importing.py DATA speed|memory`."""

import argparse
import gzip
import itertools
import json
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float = 0
    """The peak of all the import's processes together."""

    def __str__(self) -> str:
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU{memory}"


def lines(data: Path, chat: str, limit: int | None = None) -> Iterator[str]:
    with gzip.open(data / f"chat/{chat}.jsonl.gz", "rt", encoding="utf-8") as file:
        yield from itertools.islice(file, limit)


def run_import(path: Path) -> Cost:
    """The whole command, start-up included, into a new database."""
    database = path.with_suffix(".db")
    command = [Path(sys.executable).with_name("chatvane"), "--db", database, "import", path]
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    with psutil.Popen(
        command, cwd=path.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"The import of {path.name} failed.")
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    database.unlink()
    return Cost(seconds, sum(after[:2]) - sum(before[:2]), peak / 1e6)


def bare_loop(path: Path) -> Cost:
    """The least that could be called an import: VADER, and a batched insert into a table without indexes."""
    started, cpu = time.perf_counter(), time.process_time()
    vader, db = SentimentIntensityAnalyzer(), sqlite3.connect(path.with_suffix(".bare"))
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("CREATE TABLE messages (id, time, channel, author, text, score)")
    with path.open(encoding="utf-8") as file:
        while batch := list(map(json.loads, itertools.islice(file, 2000))):
            rows = [
                (
                    m["id"],
                    m["time"],
                    m["channel"],
                    m["author"],
                    m["text"],
                    vader.polarity_scores(m["text"])["compound"],
                )
                for m in batch
            ]
            with db:
                db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", rows)
    db.close()
    return Cost(time.perf_counter() - started, time.process_time() - cpu)


def save(path: Path, text: Iterator[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(text)
    return path


def speed(data: Path, folder: Path, size: int | None) -> None:
    for chat in ("meshcore", "komodo"):
        path = save(folder / f"{chat}.jsonl", lines(data, chat, size or 100_000))
        bare, ours = bare_loop(path), run_import(path)
        print(f"{chat}, {sum(1 for _ in lines(data, chat, size or 100_000)):,} messages")
        print(f"  bare loop: {bare}\n  import:    {ours}")
        wall, cpu = ours.seconds / bare.seconds, ours.cpu_seconds / bare.cpu_seconds
        print(f"  {wall:.1f}× the time, {cpu:.1f}× the CPU")


def memory(data: Path, folder: Path, size: int | None) -> None:
    """One DiscordChatExporter document on a single line. Its authors' roles give it its bulk."""
    roles = [{"id": str(number), "name": "role " * 200} for number in range(40)]

    def document() -> Iterator[str]:
        yield '{"guild": {"id": "1"}, "channel": {"id": "2", "name": "general"}, "messages": ['
        written = 0
        for number, line in enumerate(lines(data, "komodo")):
            message = json.loads(line)
            author = {"id": message["author"], "isBot": message.get("bot"), "roles": roles}
            entry = json.dumps(
                {"id": number, "timestamp": message["time"], "content": message["text"], "author": author}
            )
            yield ("," if number else "") + entry
            if (written := written + len(entry)) > (size or 2000) * 1e6:
                break
        yield "]}"

    path = save(folder / "huge.json", document())
    print(f"{path.stat().st_size / 1e6:,.0f} MB of JSON: {run_import(path)}")


def main() -> None:
    measures = {"speed": speed, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--size", type=int, help="messages or, for memory, megabytes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measures[options.measure](options.data, Path(folder), options.size)


if __name__ == "__main__":
    main()
