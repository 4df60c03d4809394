"""Collaborative filtering: what members like this one join, and what is joined along with their threads."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chatvane_analytics.recommend.history import Floats, History, Indexes, Ratings

Measure = Literal["jaccard", "cosine", "pearson"]

# Item-to-item compares each of a member's places with all others, so it takes only their strongest.
_MOST_ITEMS = 50
# Added to a place's total rating, so that one visitor of long ago doesn't speak for it.
_DOUBT = 0.5


class Method(NamedTuple):
    between: Literal["users", "items"]
    measure: Measure
    ratings: Ratings


class Likeness:
    """How alike a matrix's rows are. Rows that share no column are never compared."""

    def __init__(self, matrix: csr_array, measure: Measure) -> None:
        self._measure = measure
        self._matrix = (matrix > 0).astype(float) if measure == "jaccard" else matrix
        self._transposed = self._matrix.T.tocsr()
        self._squares = self._matrix.power(2).sum(axis=1)
        # Pearson's r is the cosine of rows less their means, which these terms take out of each product.
        self._offsets = np.zeros(matrix.shape[0])
        if measure == "pearson":
            self._offsets = matrix.sum(axis=1) / np.sqrt(matrix.shape[1])
        self._lengths = np.sqrt(np.maximum(self._squares - self._offsets**2, 1e-12))

    def of(self, rows: Indexes) -> csr_array:
        """Each of these rows against every other row. Being unlike counts as 0."""
        found = self._matrix[rows] @ self._transposed
        one, other, products = np.repeat(rows, np.diff(found.indptr)), found.indices, found.data
        if self._measure == "jaccard":
            alike = products / (self._squares[one] + self._squares[other] - products)
        else:
            alike = products - self._offsets[one] * self._offsets[other]
            alike /= self._lengths[one] * self._lengths[other]
        found.data = np.where(one == other, 0, np.maximum(alike, 0))
        return found


class Neighbours:
    def __init__(self, history: History, method: Method) -> None:
        self._by_user = method.between == "users"
        self._ratings = history.ratings(method.ratings)
        self._likeness = Likeness(self._ratings if self._by_user else self._ratings.T.tocsr(), method.measure)
        self._totals = abs(self._ratings).sum(axis=0)

    def scores(self, member: int) -> Floats:
        """For each place, from 0 up."""
        if self._by_user:
            alike = self._likeness.of(np.array([member]))
            # The mean likeness of a place's people: how many they are is judged apart.
            found = (alike @ self._ratings).toarray()[0] / (self._totals + _DOUBT)
        else:
            own = self._ratings[[member]]
            best = np.argsort(-own.data, kind="stable")[:_MOST_ITEMS]
            found = own.data[best] @ self._likeness.of(own.indices[best])
        scores: Floats = np.maximum(found, 0)
        return scores
