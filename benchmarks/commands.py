"""Times every answer on the command line and as a slash command, on a small and a large archive.

    python benchmarks/commands.py DATA FOLDER [answers|report]

The archives are parts of the Komodo chat, imported into encrypted databases that stay in FOLDER for the next
run. Slash commands go through `chatvane run` and a loopback gateway, charts included.
"""

import argparse
import asyncio
import gzip
import json
import os
import secrets
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from chatvane.config import load
from chatvane.store import database

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from discord_wire import GUILD, MOD_ROLE
from fake_discord import FakeDiscord, until

# A tenth takes every tenth message, so that it holds the same kind of chat as the whole.
ARCHIVES = {"small": slice(-45_000, None), "tenth": slice(None, None, 10), "whole": slice(None)}
UNTIL = "2020-01-09"
WEEK = {"since": "7d", "until": UNTIL}
ANSWERS = {
    **dict.fromkeys(("mood", "topics", "issues", "recommend", "unanswered", "related", "segments"), WEEK),
    **dict.fromkeys(("digest", "summary", "status", "foryou"), WEEK),
    "search": {"query": "wallet"} | WEEK,
    "compare": {"name": "2020-01-02"},
    "explain": {"text": "lol my save is gone"},
}
POSITIONAL = ("query", "name", "text")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def chatvane(folder: Path, *arguments: object) -> Cost:
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("chatvane"), *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # `status` exits non-zero once the benchmark's bot has stopped.
    if status and arguments[0] != "status":
        sys.exit(f"{command} failed in {folder}.")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def archive(data: Path, parent: Path, name: str) -> Path:
    folder = parent / name
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / "chatvane.key").write_text(secrets.token_hex(32))
        (folder / "config.toml").write_text(f'key_file = "chatvane.key"\n[servers.{GUILD}]\ndigest = "off"')
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(extract, data, ARCHIVES[name], folder / "komodo.jsonl").result()
        print(f"import, {name}: {chatvane(folder, 'import', 'komodo.jsonl', '--server', GUILD)}", flush=True)
    return folder


def extract(data: Path, part: slice, path: Path) -> None:
    with gzip.open(data / "chat/komodo.jsonl.gz") as file:
        path.write_bytes(b"".join(file.readlines()[part]))


def regular(folder: Path) -> str:
    """A member who wrote in the last week."""
    config = load(folder / "config.toml")
    db = database.connect(config.database, config.database_key())
    return db.execute("SELECT author FROM messages WHERE NOT bot ORDER BY time DESC").fetchone()[0]


def on_command_line(folder: Path) -> dict[str, tuple[float, float]]:
    """The first run, which may have to embed messages, and the best of two more."""
    times = {}
    for name, options in ANSWERS.items():
        arguments = [value if key in POSITIONAL else f"--{key}={value}" for key, value in options.items()]
        arguments += ["--member", regular(folder)] if name == "foryou" else []
        first, *again = (chatvane(folder, name, *arguments)[0] for _ in range(3))
        times[name] = first, min(again)
    return times


async def in_chat(folder: Path) -> dict[str, float]:
    """From the interaction to the reply: the best of three."""
    times: dict[str, list[float]] = {name: [] for name in ANSWERS}
    async with FakeDiscord() as fake, fake.run_bot(folder, log=None):
        await until(lambda: any("commands" in request for request in fake.requests), 60)
        await asyncio.sleep(5)
        for member, (name, options) in enumerate([*ANSWERS.items()] * 3, 500):
            fake.member_roles[member] = [str(MOD_ROLE)]
            started = time.perf_counter()
            token = await fake.slash(name, member, **options)
            await until(lambda token=token: token in fake.replies, 300)
            times[name].append(time.perf_counter() - started)
            if "didn't work" in json.dumps(fake.replies[token]):
                sys.exit(f"/{name} failed: {fake.replies[token]}")
    return {name: min(seconds) for name, seconds in times.items()}


def answers(small: Path, whole: Path) -> None:
    typed = [on_command_line(folder) for folder in (small, whole)]
    slash = [asyncio.run(in_chat(folder)) for folder in (small, whole)]
    print("| Command | Slash, small | Slash, whole | CLI, small | CLI, whole | CLI, whole, first run |")
    for name in ANSWERS:
        cells = [slash[0][name], slash[1][name], typed[0][name][1], typed[1][name][1], typed[1][name][0]]
        print(f"| `{name}` |", " | ".join(f"{seconds:.2f}" for seconds in cells), "|")
    for arguments in (["mood", "--since", "all"], ["--help"]):
        print(*arguments, f"{min(chatvane(whole, *arguments)[0] for _ in range(3)):.2f} s")


def report(*folders: Path) -> None:
    for folder in folders:
        for run in ("first", "second"):
            cost = chatvane(folder, "report", "--since", "all", "--output", "report.html")
            size = (folder / "report.html").stat().st_size / 1e6
            print(f"report, {folder.name}, {run} run: {cost}, a page of {size:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=("answers", "report"), nargs="?", default="answers")
    given = parser.parse_args()
    measure, smaller = (answers, "small") if given.part == "answers" else (report, "tenth")
    measure(*(archive(given.data, given.folder, name) for name in (smaller, "whole")))
