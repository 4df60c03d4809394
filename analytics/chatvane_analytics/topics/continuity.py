"""Keeping topics from one run to the next.

Chat has no sharp borders, so clustering afresh after five more messages would redraw many of them.
The former groups stand, and a fresh group comes in only where it fits its messages clearly better.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from chatvane_analytics.topics.grouping import nearest, renumber, totals
from chatvane_analytics.topics.space import Labels, Vectors, unit

UNSEEN = -1
# In mean cosine with the group's centre. A border redrawn in real chat gains under 0.1, and a subject
# that wasn't there before 0.2 or more.
_CLEARLY_BETTER = 0.15
_FEWEST_KEPT = 3
# Groups may outnumber those of a fresh clustering by this much before the least needed are dissolved.
_SLACK = 1.25
# Two groups are one topic if this share of their messages (Jaccard) is common to both.
_SAME = 0.3


def carry_on(vectors: Vectors, fresh: Labels, former: Labels) -> Labels:
    """Each row's group, given a fresh clustering and the group that it was in before, or UNSEEN."""
    names, sizes = np.unique(former[former != UNSEEN], return_counts=True)
    kept = np.isin(former, names[sizes >= _FEWEST_KEPT])
    if not kept.any():
        return fresh
    labels = np.empty_like(fresh)
    labels[kept] = renumber(former[kept])
    centres = unit(totals(vectors[kept], labels[kept]))
    labels[~kept] = nearest(vectors[~kept], centres)
    fit = np.einsum("ij,ij->i", vectors, centres[labels])
    fresh_fit = np.einsum("ij,ij->i", vectors, unit(totals(vectors, fresh))[fresh])
    gains = np.bincount(fresh, fresh_fit - fit) / np.bincount(fresh)
    moved = (gains[fresh] > _CLEARLY_BETTER) & (fresh_fit > fit)
    labels[moved] = len(centres) + fresh[moved]
    return _thin(vectors, renumber(labels), int(_SLACK * (fresh.max() + 1)) + 2)


def _thin(vectors: Vectors, labels: Labels, most: int) -> Labels:
    """Dissolves the groups whose messages lose least by joining another, until `most` are left."""
    rows = np.arange(len(labels))
    while labels.max() >= most:
        alike = vectors @ unit(totals(vectors, labels)).T
        own = alike[rows, labels]
        alike[rows, labels] = -1
        spare = np.bincount(labels, own - alike.max(axis=1)).argmin()
        labels = renumber(np.where(labels == spare, alike.argmax(axis=1), labels))
    return labels


def match(labels: Sequence[int], former: Sequence[int], taken: Mapping[int, int]) -> dict[int, int]:
    """Adds to `taken`, which maps groups to ids, the former ids of groups that have much the same rows.

    Only rows that were seen before count, so a topic that doubles is still the same.
    """
    pairs = [(label, name) for label, name in zip(labels, former, strict=True) if name != UNSEEN]
    sizes, former_sizes = Counter(label for label, _ in pairs), Counter(name for _, name in pairs)
    overlaps = {
        (label, name): shared / (sizes[label] + former_sizes[name] - shared)
        for (label, name), shared in Counter(pairs).items()
        if shared > 1
    }
    found = dict(taken)
    for label, name in sorted(overlaps, key=lambda pair: (-overlaps[pair], pair)):
        if overlaps[label, name] >= _SAME and label not in found and name not in found.values():
            found[label] = name
    return found
