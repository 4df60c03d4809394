"""Time A-Priori on 100,000 messages beside mlxtend, and compare: `python benchmarks/related.py DATA`."""

import argparse
import gzip
import json
import resource
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array

from chatvane_analytics import itemsets
from chatvane_analytics.rules import least_count
from chatvane_analytics.topics.conversation import subject_words
from chatvane_analytics.topics.space import count_terms

MESSAGES = 100_000


def read(path: Path) -> csc_array:
    """The words and channel of the last messages that have a subject, less the items too rare to matter."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        messages = (message for message in map(json.loads, lines) if not message.get("bot"))
        last = deque(((m["text"], m["channel"]) for m in messages), 2 * MESSAGES)
    baskets = [list({*words, f"#{channel}"}) for text, channel in last if (words := subject_words(text))]
    counts = count_terms(baskets[-MESSAGES:])[0].tocsc()
    return counts[:, counts.sum(axis=0) >= least_count(counts.shape[0])]


def mine(method: str, baskets: csc_array) -> tuple[dict[itemsets.Itemset, int], float, float]:
    """The itemsets, the seconds of processor time, and the process's peak memory in MB."""
    total = baskets.shape[0]
    least = least_count(total)
    if method == "chatvane":
        started = time.process_time()
        found = itemsets.frequent(baskets, least, 3)
    else:
        import pandas as pd
        from mlxtend import frequent_patterns

        started = time.process_time()
        options = {"low_memory": True} if method == "apriori" else {}
        table = pd.DataFrame(baskets.astype(np.bool_).toarray())
        rows = getattr(frequent_patterns, method)(table, (least - 0.5) / total, max_len=3, **options)
        found = {tuple(sorted(items)): round(share * total) for share, items in rows.to_numpy()}
    return found, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    baskets = read(parser.parse_args().data / "chat/komodo.jsonl.gz")
    print(f"{baskets.shape[0]:,} baskets, {baskets.shape[1]:,} frequent items")
    ours = None
    for method in ("chatvane", "fpgrowth", "apriori"):
        with ProcessPoolExecutor(1) as process:
            found, seconds, memory = process.submit(mine, method, baskets).result()
        ours = ours or found
        verdict = "equal" if found == ours else "DIFFERENT"
        print(f"{method:9}{len(found):8,} itemsets, {verdict}{seconds:8.1f} s{memory:8.0f} MB", flush=True)


if __name__ == "__main__":
    main()
