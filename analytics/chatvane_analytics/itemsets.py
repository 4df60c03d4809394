"""Frequent itemsets by A-Priori, with each level counted as one sparse product.

The libraries count candidates one by one or in a dense array, and at the low support that chat needs
they take minutes or gigabytes: see benchmarks/related.py.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, hstack

Itemset = tuple[int, ...]

# Sets are intersected this many at a time, as each starts from a copy of two whole columns.
_BLOCK = 500


def frequent(baskets: csc_array, least: int, longest: int) -> dict[Itemset, int]:
    """How many baskets hold each set of columns that at least `least` do. Entries must be 0 or 1."""
    baskets = baskets.astype(np.int32)
    counts = baskets.sum(axis=0)
    items = np.flatnonzero(counts >= least)
    singles = baskets[:, items]
    found: dict[Itemset, int] = {(item,): int(counts[item]) for item in items.tolist()}
    # A row of `sets` is a frequent set, as places in `items`; the same column of `holders` marks its baskets.
    sets, holders = np.arange(len(items))[:, None], singles
    for length in range(2, longest + 1):
        # Only frequent sets grow, only by frequent items, and only in order, so each is counted once.
        together = (holders.T @ singles).tocoo()
        kept = (together.data >= least) & (together.col > sets[together.row, -1])
        grown, added = together.row[kept], together.col[kept]
        sets = np.column_stack([sets[grown], added])
        found.update(zip(map(tuple, items[sets].tolist()), together.data[kept].tolist(), strict=True))
        if length == longest or not len(sets):
            break
        holders = _both(holders, grown, singles, added)
    return found


def _both(one: csc_array, these: NDArray[np.int32], other: csc_array, those: NDArray[np.int32]) -> csc_array:
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(these), _BLOCK))
    return hstack([one[:, these[block]] * other[:, those[block]] for block in blocks], "csc")
