"""Measure local scoring on labelled sets: `python benchmarks/accuracy.py DATA`."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, recall_score

from chatvane_analytics.sentiment.score import KINDS
from chatvane_analytics.sentiment.scorer import Scorer
from training.corpus import read_table
from training.measure import label_of, macro_f1, read_sets


def score(scorer: Scorer, table: pd.DataFrame) -> pd.DataFrame:
    """Return a row of `Score` fields for each row of `table`."""
    return pd.DataFrame(scorer.score(list(table.text)), index=table.index)


def mood_figures(table: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    """Return how right the moods are, and how well confidence tells, out of 100."""
    wrong = scores.label != table.label
    least_sure = scores.confidence.nsmallest(len(table) // 5).index
    gaps = (~wrong - scores.confidence).groupby(pd.cut(scores.confidence, np.linspace(0, 1, 11))).sum()
    return {
        "VADER macro-F1": macro_f1(list(table.label), list(map(label_of, scores.vader))),
        "macro-F1": macro_f1(list(table.label), list(scores.label)),
        "macro-recall": 100 * recall_score(table.label, scores.label, average="macro"),
        "errors in least sure fifth": 100 * wrong[least_sure].sum() / wrong.sum(),
        "calibration error": 100 * gaps.abs().sum() / len(table),
        "ambiguous": 100 * (scores.ambiguity > 0).mean(),
        "called foreign": 100 * scores.foreign.mean(),
    }


def kind_figures(table: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    """Return the F1 of each kind but `other`."""
    kinds = KINDS[:-1]
    return dict(zip(kinds, f1_score(table.kind, scores.kind, labels=kinds, average=None), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--model", type=Path, help="a model folder (default: the shipped one)")
    parser.add_argument("--rows", type=int, help="measure on a sample of this many rows from each mood set")
    options = parser.parse_args()
    scorer = Scorer(options.model)
    started = time.process_time()

    sets = read_sets(options.data, options.rows)
    scores = {name: score(scorer, table) for name, table in sets.items()}
    moods = pd.DataFrame({name: mood_figures(table, scores[name]) for name, table in sets.items()})
    print(f"Model {scorer.version}\n\n{moods.assign(mean=moods.mean(axis=1)).round(1).to_string()}")

    kinds = {"discord": kind_figures(sets["discord"], scores["discord"])}
    for name in ("app_reviews", "issue_titles"):
        table = read_table(options.data / f"kinds/{name}.csv.gz")
        kinds[name] = kind_figures(table, score(scorer, table))
    print(f"\nF1 by kind\n{pd.DataFrame(kinds).round(2).to_string()}")
    print(f"\n{time.process_time() - started:.0f} s of processor time")


if __name__ == "__main__":
    main()
