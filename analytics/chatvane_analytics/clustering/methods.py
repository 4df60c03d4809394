"""The textbook clustering methods, and choosing their number of clusters."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances, silhouette_samples
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize

from chatvane_analytics.clustering.recipe import Recipe
from chatvane_analytics.topics.grouping import renumber, totals
from chatvane_analytics.topics.space import Labels, Vectors, count_terms, tf_idf

NOISE = -1
Matrix = Any
"""A dense or sparse array with a row for each message."""

# A Gaussian for each of thousands of sparse axes can't be estimated from chat.
_GAUSSIAN_AXES = 30
_NEIGHBOURS = 5
# As many of a tree's branches as a picture can label.
_BRANCHES = 30
# Each k is a fit of its own, and LDA's takes seconds.
_MOST_TRIED = {"lda": 6}
_USUALLY_TRIED = 20


@dataclass
class Clustering:
    labels: Labels
    mixtures: Vectors | None = None
    """For lda and gmm: each row's share in each cluster."""
    silhouettes: Vectors | None = None
    """Each row's; None without two clusters to compare."""
    tried: dict[int, tuple[float, float]] = field(default_factory=dict)
    """By k: the scatter within clusters, and the mean silhouette."""
    tree: NDArray[np.float64] | None = None
    """For the hierarchical methods: SciPy's linkage matrix for the top of the tree."""
    branches: Labels | None = None
    """The cluster that each of the tree's leaves lies in."""
    k: int = 0
    """The number asked of the method, which may find fewer."""
    eps: float | None = None


def word_features(kind: str, documents: Sequence[Sequence[str]], texts: Sequence[str]) -> Matrix:
    """Counts or TF-IDF of the documents' stems, or TF-IDF of the texts' character n-grams."""
    if kind == "chars":
        grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), max_features=30_000, dtype=np.float32)
        return grams.fit_transform(texts)
    counts = count_terms(documents)[0]
    return counts if kind == "count" else tf_idf(counts)


class Clusterer:
    """Holds all pairwise distances, so it suits a few thousand rows."""

    def __init__(self, features: Matrix, recipe: Recipe) -> None:
        self._method = recipe.method
        # Between unit rows, Euclidean distance ranks pairs as cosine distance does.
        spherical = recipe.distance == "cosine" and recipe.method != "lda"
        self._features = normalize(features) if spherical else features
        self.distances: Vectors = pairwise_distances(features, metric=recipe.distance).astype(np.float32)
        np.fill_diagonal(self.distances, 0)
        # Cosine distance is already half the squared distance between unit rows.
        self._squares = 2 * self.distances if recipe.distance == "cosine" else self.distances**2

    def with_k(self, k: int | None, most: int, choose: str) -> Clustering:
        """With `k` clusters or, without, the best number up to `most` by "silhouette" or "elbow"."""
        tries = _MOST_TRIED.get(self._method, _USUALLY_TRIED)
        spread = np.arange(2, most + 1) if most <= tries else np.unique(np.geomspace(2, most, tries).round())
        sizes = [k] if k else [int(size) for size in spread]
        fit = self._fitter(sizes[-1])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fits = {size: self._judge(fit(size)) for size in sizes}
        tried = {
            size: (
                self._scatter(found.labels),
                0.0 if found.silhouettes is None else float(found.silhouettes.mean()),
            )
            for size, found in fits.items()
        }
        scatters = np.array([scatter for scatter, _ in tried.values()])
        # The elbow is where the curve lies furthest below the line between its ends, the first at k = 1.
        whole = self._scatter(np.zeros(len(self.distances), np.intp))
        bends = np.interp(sizes, [1, sizes[-1]], [whole, scatters[-1]]) - scatters
        best = sizes[int(np.argmax(bends if choose == "elbow" else [width for _, width in tried.values()]))]
        return replace(fits[best], tried=tried, k=best)

    def by_density(self, eps: float | None) -> Clustering:
        """DBSCAN. Without `eps`, at the radius that finds the most clusters."""
        nth = min(_NEIGHBOURS, len(self.distances) // 2)
        reach = np.partition(self.distances, nth - 1, axis=1)[:, nth - 1]
        radii = [eps] if eps else np.maximum(np.quantile(reach, [0.5, 0.35, 0.2, 0.1, 0.05]), 1e-4).tolist()
        fits = (
            Clustering(
                DBSCAN(radius, min_samples=nth, metric="precomputed").fit_predict(self.distances), eps=radius
            )
            for radius in radii
        )
        return self._judge(max(fits, key=lambda found: found.labels.max()))

    def coordinates(self) -> Vectors:
        """Two axes that keep the distances as well as any can (classical scaling)."""
        return _principal(self._squares, 2)

    def _judge(self, found: Clustering) -> Clustering:
        placed = found.labels != NOISE
        if 1 < len(set(found.labels[placed])) < placed.sum():
            distances = self.distances if placed.all() else self.distances[np.ix_(placed, placed)]
            found.silhouettes = np.zeros(len(placed), np.float32)
            found.silhouettes[placed] = silhouette_samples(
                distances, found.labels[placed], metric="precomputed"
            )
        return found

    def _scatter(self, labels: Labels) -> float:
        """The sum of squared distances to the clusters' centres, from the distances between rows."""
        within = totals(self._squares, labels)[labels, np.arange(len(labels))]
        return float((within / np.bincount(labels)[labels]).sum() / 2)

    def _fitter(self, most: int) -> Callable[[int], Clustering]:
        features = self._features
        if self._method == "kmeans":
            return lambda k: Clustering(renumber(KMeans(k, n_init=2, random_state=0).fit_predict(features)))
        if self._method == "lda":
            return lambda k: _mixed(LatentDirichletAllocation(k, random_state=0).fit_transform(features))
        if self._method == "gmm":
            axes = _principal(self._squares, min(_GAUSSIAN_AXES, len(self.distances) - 2)).astype(np.float64)
            gaussians = partial(GaussianMixture, covariance_type="diag", reg_covar=1e-4, random_state=0)
            return lambda k: _mixed(gaussians(k).fit(axes).predict_proba(axes))
        most = min(max(most, _BRANCHES), len(self.distances) - 1)
        cuts, heights = self._divide(most) if self._method == "divisive" else self._agglomerate(most)
        firsts = np.unique(cuts[-1], return_index=True)[1]
        tree = _tree([cut[firsts] for cut in cuts], heights)
        return lambda k: Clustering(cuts[:k][-1], tree=tree, branches=cuts[:k][-1][firsts])

    def _agglomerate(self, most: int) -> tuple[list[Labels], list[float]]:
        """The cuts into 1 to `most` clusters, and the height of each split."""
        distances = np.sqrt(self._squares) if self._method == "ward" else self.distances
        tree = linkage(squareform(distances, checks=False), self._method)
        return list(cut_tree(tree, list(range(1, most + 1))).T), tree[::-1, 2].tolist()

    def _divide(self, most: int) -> tuple[list[Labels], list[float]]:
        """Splits the most scattered cluster along its principal axis, again and again."""
        cuts, heights = [np.zeros(len(self.distances), np.intp)], []
        while len(cuts) < most:
            labels = cuts[-1].copy()
            members = [np.flatnonzero(labels == label) for label in range(len(cuts))]
            scatters = [float(self._squares[np.ix_(rows, rows)].sum()) / (2 * len(rows)) for rows in members]
            if max(scatters) < 1e-4:
                break
            rows = members[int(np.argmax(scatters))]
            side = _principal(self._squares[np.ix_(rows, rows)], 1)[:, 0] > 0
            labels[rows[side]] = len(cuts)
            cuts.append(labels)
            heights.append(max(scatters) ** 0.5)
        return cuts, heights


def _mixed(mixtures: Vectors) -> Clustering:
    """A component that leads in no message gets no cluster; its share comes last in the mixtures."""
    leading = mixtures.argmax(axis=1)
    order = np.argsort(~np.isin(np.arange(mixtures.shape[1]), leading), kind="stable")
    return Clustering(renumber(leading), mixtures[:, order])


def _principal(squares: Vectors, axes: int) -> Vectors:
    """Coordinates on the first principal axes, from squared distances."""
    means = squares.mean(axis=0)
    products = -0.5 * (squares - means - means[:, None] + means.mean())
    if not products.any():
        return np.zeros((len(products), axes), np.float32)
    if len(products) < 100:
        values, vectors = np.linalg.eigh(products)
    else:
        start = np.random.default_rng(0).standard_normal(len(products))
        values, vectors = eigsh(products, axes, which="LA", v0=start, tol=1e-3)
    return np.asarray(vectors[:, ::-1][:, :axes] * np.sqrt(np.maximum(values[::-1][:axes], 0)), np.float32)


def _tree(cuts: Sequence[Labels], heights: Sequence[float]) -> NDArray[np.float64] | None:
    """A linkage matrix from cuts of its leaves, each of which splits one cluster of the cut before."""
    nodes = np.arange(len(cuts))
    rows: list[list[float]] = []
    for coarser in reversed(range(len(cuts) - 1)):
        groups = (np.unique(nodes[cuts[coarser] == label]) for label in range(coarser + 1))
        pair = next(group for group in groups if len(group) == 2)
        joined = np.isin(nodes, pair)
        nodes[joined] = len(cuts) + len(rows)
        rows.append([*pair, heights[coarser], joined.sum()])
    return np.array(rows, np.float64) if rows else None
