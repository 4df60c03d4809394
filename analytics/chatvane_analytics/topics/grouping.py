"""Finding groups of like messages, and how many there are.

Each message is averaged with its nearest neighbours, which draws a subject's messages together. Ward's
tree over the result is then cut at many heights, and the silhouette picks one.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chatvane_analytics.topics.space import Labels, Vectors, unit

# Embeddings miss a community's own names for things, which shared words catch.
WORD_SHARE = 0.25
_MOST_NEIGHBOURS = 10
# Ward's method is quadratic, and smoothed vectors show every sizeable group in a sample this large.
_TREE_POINTS = 2000
MOST_GROUPS = 250
# Where groups are loose, the merit is flat and noisy, and subjects within subjects give it later peaks.
# Each doubling of the groups must then gain this much, a bar that vanishes as the merit nears 1.
_PER_DOUBLING = 0.08
# Even among paraphrases of a few dozen requests, under half have a neighbour this alike.
_COPY, _MOSTLY_COPIES = 0.87, 0.8
_BLOCK, _BUNDLE = 256, 16
# Taking away the mean takes away the community's manner of speaking. All of it would leave only noise
# where everybody talks of one thing.
_CENTRING = 0.6


class Smoothed(NamedTuple):
    vectors: Vectors
    step: csr_array
    """Replaces each row with the weighted mean of its neighbours."""
    copied: bool
    """Most rows have a near copy. Copies are each other's only neighbours, so their groups are too fine."""


def similarity(meanings: Vectors, words: csr_array, rows: slice = slice(None)) -> Vectors:
    """How alike these rows are to all rows, by meaning and by shared words."""
    alike = meanings[rows] @ meanings.T
    alike *= 1 - WORD_SHARE
    alike += (WORD_SHARE * words[rows] @ words.T).toarray()
    return alike


def totals(vectors: Vectors, labels: Labels) -> Vectors:
    """The sum of each group's rows."""
    members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
    return np.asarray(members @ vectors)


def smooth(meanings: Vectors, words: csr_array) -> Smoothed:
    """Needs two rows or more. Put them in an order that has nothing to do with their subject."""
    centred = unit(meanings - _CENTRING * meanings.mean(axis=0))
    links = _neighbours(centred, words)
    copied = np.mean(links.max(axis=1).toarray() >= _COPY) > _MOSTLY_COPIES
    links = links + links.T
    step = csr_array(links / links.sum(axis=1)[:, None])
    return Smoothed(unit(step @ (step @ centred)), step, bool(copied))


def group(smoothed: Smoothed, fewest: int = 2, most: int = MOST_GROUPS) -> Labels:
    """A group number for each row."""
    # Importing this takes a quarter of a second, which an answer from a stored run is spared.
    from scipy.cluster.hierarchy import fcluster, linkage

    near, step, _ = smoothed
    sample = slice(_TREE_POINTS)
    far = unit(step[sample] @ (step @ near))
    links = step[sample, sample].tocoo()

    def merit(cut: Labels) -> float:
        # Smoothing makes any handful of neighbours look tight, so the silhouette alone rises again at
        # cuts that are far too fine. Those cut many links between neighbours.
        kept = links.data @ (cut[links.row] == cut[links.col])
        return _silhouette(far, cut) * float(kept / max(links.data.sum(), 1e-9))

    tree = linkage(np.sqrt(cosine_distances(near[sample] @ near[sample].T)), "ward")
    most = min(max(len(near) // 3, min(len(near) // 2, 5), 2), most, MOST_GROUPS)
    sizes = np.unique(np.geomspace(min(fewest, most), most, min(most - min(fewest, most) + 1, 32)).round())
    cuts = (_settle(near[sample], fcluster(tree, size, "maxclust") - 1, 1) for size in sizes)
    best = next(cuts)
    peak = merit(best)
    for cut in cuts:
        value, doublings = merit(cut), np.log2((cut.max() + 1) / (best.max() + 1))
        if value > peak + _PER_DOUBLING * (1 - value) ** 3 * doublings:
            best, peak = cut, value
    return _settle(near, best, 5)


def join(vectors: Vectors, labels: Labels, ratio: float, *, copied: bool) -> Labels:
    """Joins groups for as long as two are `ratio` as alike across as they are within, by mean cosine.

    Where groups are of copies, likeness within says nothing, and `ratio` is the cosine itself.
    """
    while labels.max() > 0:
        sizes, sums = np.bincount(labels), totals(vectors, labels)
        means = sums @ sums.T / np.outer(sizes, sizes)
        # Without each row's cosine with itself, which would make small groups look tight.
        within = np.maximum((means.diagonal() * sizes - 1) / np.maximum(sizes - 1, 1), 0.05)
        within[(sizes < 2) | copied] = 1
        ratios = np.triu(means / np.sqrt(np.outer(within, within)), 1)
        if ratios.max() < ratio:
            break
        kept, gone = np.unravel_index(ratios.argmax(), ratios.shape)
        labels = renumber(np.where(labels == gone, kept, labels))
    return labels


def cosine_distances(alike: Vectors) -> Vectors:
    """A square of similarities as the distances that SciPy's `linkage` takes."""
    above: Vectors = np.concatenate([row[at + 1 :] for at, row in enumerate(alike)])
    return np.maximum(1 - above, 0, dtype=np.float32)


def nearest(vectors: Vectors, centres: Vectors) -> Labels:
    return np.asarray((vectors @ centres.T).argmax(axis=1))


def renumber(labels: Labels) -> Labels:
    """The same groups, numbered from 0 without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def _settle(vectors: Vectors, labels: Labels, rounds: int) -> Labels:
    """Moves each row to the nearest group's centre, as k-means does. `labels` may cover only the first."""
    for _ in range(rounds):
        labels = renumber(nearest(vectors, unit(totals(vectors[: len(labels)], labels))))
    return labels


def _neighbours(meanings: Vectors, words: csr_array) -> csr_array:
    count = len(meanings)
    each = min(max(round(count**0.4) - 1, 2 if count < 12 else 3), _MOST_NEIGHBOURS, count - 1)
    columns, weights = [], []
    for start in range(0, count, _BLOCK):
        alike = similarity(meanings, words, slice(start, start + _BLOCK))
        np.fill_diagonal(alike[:, start:], -1)
        closest = _largest(alike, each)
        columns.append(closest)
        weights.append(np.maximum(np.take_along_axis(alike, closest, axis=1), 1e-3))
    ends = np.arange(count + 1) * each
    return csr_array((np.vstack(weights).ravel(), np.vstack(columns).ravel(), ends), (count, count))


def _largest(values: Vectors, count: int) -> Labels:
    """The columns of each row's largest values. They lie in the bundles with the largest maxima."""
    bundles = values.shape[1] // _BUNDLE
    if bundles <= count:
        return np.argpartition(values, -count, axis=1)[:, -count:]
    maxima = values[:, : bundles * _BUNDLE].reshape(len(values), _BUNDLE, bundles).max(axis=1)
    best = np.argpartition(maxima, -count, axis=1)[:, -count:]
    rest = np.tile(np.arange(bundles * _BUNDLE, values.shape[1]), (len(values), 1))
    columns = np.hstack([*(best + bundles * nth for nth in range(_BUNDLE)), rest])
    chosen = np.argpartition(np.take_along_axis(values, columns, axis=1), -count, axis=1)[:, -count:]
    return np.take_along_axis(columns, chosen, axis=1)


def _silhouette(vectors: Vectors, labels: Labels) -> float:
    """The mean silhouette by cosine distance, in linear time: a mean cosine is a cosine with a mean."""
    sizes = np.bincount(labels)
    if len(sizes) < 2:
        return 0.0
    rows = np.arange(len(labels))
    alike = vectors @ totals(vectors, labels).T
    within = 1 - (alike[rows, labels] - 1) / np.maximum(sizes[labels] - 1, 1)
    alike /= sizes
    alike[rows, labels] = -1
    between = 1 - alike.max(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-6)
    return float(np.mean(widths * (sizes[labels] > 1)))
