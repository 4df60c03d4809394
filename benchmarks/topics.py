"""How well `chatvane topics` finds known groups, how fast, and in how much memory.

    python benchmarks/topics.py quality DATA
    python benchmarks/topics.py speed DATA --peer PYTHON
    python benchmarks/topics.py memory DATA

DATA holds topics/*.csv.gz (columns text and label) and chat/komodo.jsonl.gz. PYTHON is an interpreter
that has BERTopic. Quality and memory go through the command line, as users do.
"""

import argparse
import csv
import gzip
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict, deque
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

CHATVANE = Path(sys.executable).with_name("chatvane")
TOPICS = ("topics", "--since", "all", "--format", "json")
# The first fit compiles UMAP, so the second is timed. The model is loaded beforehand.
BERTOPIC = """
import json, sys, time
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
texts = json.load(sys.stdin)
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
BERTopic(embedding_model=model).fit(texts)
start, used = time.perf_counter(), time.process_time()
BERTopic(embedding_model=model).fit(texts)
print(time.perf_counter() - start, time.process_time() - used)
"""


def chatvane(db: Path, *arguments: str) -> tuple[bytes, float, float, float]:
    """The output, wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(
        [CHATVANE, "--db", db, *arguments], stdout=subprocess.PIPE, cwd=db.parent
    ) as process:
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"chatvane {arguments[0]} failed.")
    return output, time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def labelled(path: Path) -> list[dict[str, str]]:
    """Shuffled, so that neighbours in time give nothing away."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    random.Random(0).shuffle(rows)
    return rows


def stored(texts: list[str], db: Path) -> Path:
    start = datetime(2027, 1, 1, tzinfo=UTC)
    messages = (
        {
            "id": str(n),
            "author": f"member{n}",
            "time": (start + timedelta(minutes=n)).isoformat(),
            "text": text,
        }
        for n, text in enumerate(texts)
    )
    db.with_suffix(".jsonl").write_text("\n".join(map(json.dumps, messages)))
    chatvane(db, "import", str(db.with_suffix(".jsonl")))
    return db


def forget_topics(db: Path) -> None:
    """Leaves the vectors, so that the next run clusters and titles afresh."""
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("PRAGMA foreign_keys = ON; DELETE FROM topic_runs; DELETE FROM subjects;")


def quality(data: Path, work: Path) -> None:
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    scores = []
    print("| Set | Groups | Topics | Unassigned | AMI | ARI |\n|---|---|---|---|---|---|")
    for path in sorted(data.glob("topics/*.csv.gz")):
        name, rows = path.name.split(".")[0], labelled(path)
        db = stored([row["text"] for row in rows], work / f"{name}.db")
        forget_topics(db)
        topics = json.loads(chatvane(db, *TOPICS)[0])["topics"]
        assigned = {int(id): topic["id"] for topic in topics for id in topic["message_ids"]}
        truth, found = [row["label"] for row in rows], [assigned.get(n, -1) for n in range(len(rows))]
        scores.append((adjusted_mutual_info_score(truth, found), adjusted_rand_score(truth, found)))
        counts = f"{len(set(truth))} | {len(topics)} | {found.count(-1) / len(rows):.0%}"
        print(f"| {name} | {counts} | {scores[-1][0]:.3f} | {scores[-1][1]:.3f} |")
    print("| Mean | | | | {:.3f} | {:.3f} |".format(*map(fmean, zip(*scores, strict=True))))


def warm(db: Path) -> tuple[float, float]:
    """Wall and CPU seconds in this process, as in the running bot and as BERTopic is timed."""
    from chatvane.app.answers import Reader, Request, answer
    from chatvane.config import Config
    from chatvane.store import database

    start, used = time.perf_counter(), time.process_time()
    with closing(database.connect(db)) as connection:
        answer(
            connection, Config(), Reader("", None), Request("topics", since="all", archive=True), time.time()
        )
    return time.perf_counter() - start, time.process_time() - used


def speed(data: Path, work: Path, peer: Path | None) -> None:
    texts = [row["text"] for row in labelled(data / "topics/stackoverflow.csv.gz")]
    imported, db = stored(texts, work / "imported.db"), work / "speed.db"
    runs = defaultdict(list)
    for how, run in [("warm", warm), ("whole command", lambda db: chatvane(db, *TOPICS)[1:3])] * 2:
        shutil.copy(imported, db)
        runs[f"From nothing, {how}"].append(run(db))
        forget_topics(db)
        runs[f"Vectors stored, {how}"].append(run(db))
        runs[f"Asked again, {how}"].append(run(db))
    times = {name: min(measured) for name, measured in runs.items()}
    if peer:
        output = subprocess.check_output([peer, "-c", BERTOPIC], input=json.dumps(texts), text=True)
        times["BERTopic"] = tuple(map(float, output.split()[-2:]))
    for name, (wall, cpu) in times.items():
        lead = f", {times['BERTopic'][0] / wall:.1f} times as fast" if peer and name != "BERTopic" else ""
        print(f"{name}: {wall:.2f} s ({cpu:.2f} s of CPU){lead}")


def memory(data: Path, work: Path) -> None:
    with gzip.open(data / "chat/komodo.jsonl.gz", "rt", encoding="utf-8") as file:
        lines = deque((line for line in file if not json.loads(line).get("bot")), 100_000)
    (work / "large.jsonl").write_text("".join(lines), encoding="utf-8")
    chatvane(work / "large.db", "import", str(work / "large.jsonl"))
    for command in ("topics", "issues", "summary"):
        _, wall, cpu, peak = chatvane(work / "large.db", command, *TOPICS[1:])
        print(f"{command} of {len(lines):,} messages: {peak:.0f} MB, {wall:.0f} s ({cpu:.0f} s of CPU)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("quality", "speed", "memory"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path, help="a Python that has BERTopic")
    parser.add_argument("--keep", type=Path, help="a folder for the databases, to reuse scores and vectors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        if arguments.measure == "speed":
            speed(arguments.data, work, arguments.peer)
        else:
            {"quality": quality, "memory": memory}[arguments.measure](arguments.data, work)


if __name__ == "__main__":
    main()
