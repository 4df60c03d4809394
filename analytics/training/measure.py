"""The measuring sets, and the figures reported on them. Nothing here feeds back into training."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score

from chatvane_analytics.sentiment.score import Label
from training.corpus import read_table

SETS = ("discord", "tweeteval", "airline", "goemotions", "senti4sd")
# The cut that VADER's authors recommend.
_NEUTRAL_WITHIN = 0.05


def read_sets(data: Path, most: int | None = None) -> dict[str, pd.DataFrame]:
    """Read each set, or a fixed random sample of at most `most` rows from it."""
    tables = {name: read_table(data / f"sentiment/dev/{name}.csv.gz") for name in SETS}
    return {
        name: table.sample(most, random_state=0) if most and len(table) > most else table
        for name, table in tables.items()
    }


def macro_f1(truths: Sequence[object], guesses: Sequence[object]) -> float:
    """Return the mean F1 of the classes, out of 100."""
    return 100 * float(f1_score(truths, guesses, average="macro"))


def label_of(valence: float) -> Label:
    """Turn a lexicon's signed score into a mood."""
    if abs(valence) < _NEUTRAL_WITHIN:
        return "neutral"
    return "positive" if valence > 0 else "negative"
