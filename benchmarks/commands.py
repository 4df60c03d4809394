"""Times every answer on the command line and as a slash command, on a small and a large archive.

    python benchmarks/commands.py DATA FOLDER [answers|report]

The archives are the last messages of the Komodo chat, imported into encrypted databases that stay in FOLDER
for the next run. Slash commands go through `chatvane run` and a loopback gateway, charts included.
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
from pathlib import Path

from chatvane.config import load
from chatvane.store import database

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from discord_wire import GUILD, MOD_ROLE
from fake_discord import FakeDiscord, until

SMALL, TENTH, WHOLE = 45_000, 73_000, 730_000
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


def chatvane(folder: Path, *arguments: object) -> tuple[float, float]:
    """The command's seconds and peak megabytes."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("chatvane"), *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # `status` exits non-zero once the benchmark's bot has stopped.
    if status and arguments[0] != "status":
        sys.exit(f"{command} failed in {folder}.")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def archive(data: Path, parent: Path, size: int) -> Path:
    folder = parent / str(size)
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / "chatvane.key").write_text(secrets.token_hex(32))
        (folder / "config.toml").write_text(f'key_file = "chatvane.key"\n[servers.{GUILD}]\ndigest = "off"')
        with gzip.open(data / "chat/komodo.jsonl.gz") as file:
            (folder / "komodo.jsonl").write_bytes(b"".join(file.readlines()[-size:]))
        seconds, _ = chatvane(folder, "import", "komodo.jsonl", "--server", GUILD)
        print(f"Imported {size:,} messages in {seconds:.1f} s", file=sys.stderr)
    return folder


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
            seconds, megabytes = chatvane(folder, "report", "--since", "all", "--output", "report.html")
            size = (folder / "report.html").stat().st_size / 1e6
            print(f"{folder.name}, {run} run: {seconds:.1f} s, {megabytes:.0f} MB, a page of {size:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=("answers", "report"), nargs="?", default="answers")
    given = parser.parse_args()
    measure, sizes = (answers, (SMALL, WHOLE)) if given.part == "answers" else (report, (TENTH, WHOLE))
    measure(*(archive(given.data, given.folder, size) for size in sizes))
