"""Texts as vectors, and how alike they are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Vectors = NDArray[np.float32]
Labels = NDArray[np.intp]
_Term = TypeVar("_Term")

# Projected onto this many axes, unrelated texts have a cosine of 0 give or take 0.044.
_PROJECTED_WIDTH = 512


def unit(vectors: NDArray[np.generic]) -> Vectors:
    """Rows of length one; a row of zeros stays as it is."""
    rows = vectors.astype(np.float32)
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return rows


def count_terms(documents: Sequence[Sequence[_Term]]) -> tuple["csr_array", list[_Term]]:
    """How often each document holds each term, and the terms in the order of the columns."""
    from scipy.sparse import csr_array

    columns: dict[_Term, int] = {}
    found = [columns.setdefault(term, len(columns)) for document in documents for term in document]
    ends = np.cumsum([0, *map(len, documents)], dtype=np.int32)
    shape = (len(documents), max(len(columns), 1))
    counts = csr_array((np.ones(len(found), np.float32), np.array(found, np.int32), ends), shape)
    counts.sum_duplicates()
    return counts, list(columns)


def tf_idf(counts: "csr_array") -> "csr_array":
    """Unit rows, weighted as scikit-learn's sublinear TF-IDF, whose import alone takes a second."""
    weights = counts.copy()
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + holders))
    weights.data = ((1 + np.log(counts.data)) * rarity[counts.indices]).astype(np.float32)
    lengths = np.sqrt((weights * weights).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def latent_vectors(weights: "csr_array", axes: int) -> Vectors:
    """TF-IDF's strongest axes (latent semantic analysis), on which words that go together count alike."""
    from scipy.sparse.linalg import svds

    rows, strengths, _ = svds(weights, axes, v0=np.random.default_rng(0).random(min(weights.shape)))
    return unit(rows * strengths)


def word_vectors(documents: Sequence[Sequence[str]]) -> Vectors:
    """TF-IDF as dense unit rows, by a random projection. Rows compare only within one call."""
    weights = tf_idf(count_terms(documents)[0])
    random = np.random.default_rng(0)
    vectors = np.zeros((len(documents), _PROJECTED_WIDTH), np.float32)
    for start in range(0, _PROJECTED_WIDTH, 64):
        axes = random.standard_normal((weights.shape[1], 64), np.float32)
        vectors[:, start : start + 64] = weights @ axes
    return unit(vectors)
