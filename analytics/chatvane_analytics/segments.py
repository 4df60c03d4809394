"""Grouping members by recency, frequency and value with k-means, and naming the groups."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Name = Literal["champions", "regulars", "new", "at risk", "hibernating"]

# More clusters than names: with four or five, k-means spends most of them on the many who wrote once.
_CLUSTERS = 10
_MOST_FITTED = 10_000
# Days with a message that make a habit.
_HABIT = 2.5
# Periods of silence after which a habit is at risk, a visitor has gone, and a habit is lost.
_DRIFTING, _GONE, _LOST = 0.5, 0.8, 2
# As a logarithm: champions have a third or more of the top members' days times value.
_NEAR_THE_TOP = 1.1


class Member(NamedTuple):
    """One person's activity over the last few periods."""

    silent: float
    """Periods since their last message."""
    known: float
    """Periods since their first."""
    days: int
    """With a message."""
    value: int
    """Replies and reactions received."""
    negative: float
    """The share of their messages."""
    positive: float


class Segments:
    """Fitted on both periods together, so that a move means that the member changed."""

    def __init__(self, members: Sequence[Member]) -> None:
        from sklearn.cluster import KMeans

        points = _points(members)[:: 1 + len(members) // _MOST_FITTED]
        self._scale = np.maximum(points.std(axis=0), 1e-9)
        clusters = min(_CLUSTERS, len(np.unique(points, axis=0)))
        self._model = KMeans(clusters, n_init=5, random_state=0).fit(points / self._scale)
        silent, log_days, log_value = (self._model.cluster_centers_ * self._scale).T
        habit, present = np.exp(log_days) >= _HABIT, silent <= _DRIFTING
        # Measured from the top twentieth of members, not the top cluster, which may be two or three people.
        leading = log_days + log_value >= np.quantile(points[:, 1:].sum(axis=1), 0.95) - _NEAR_THE_TOP
        self._names: list[Name] = np.select(
            [habit & present & leading, habit & ~present & (silent < _LOST), silent > _GONE],
            ["champions", "at risk", "hibernating"],
            "regulars",
        ).tolist()

    def name(self, members: Sequence[Member]) -> list[Name]:
        """Recency and frequency can't tell a newcomer from a rare visitor, so the first message does."""
        clusters = self._model.predict(_points(members) / self._scale) if members else []
        names = (self._names[cluster] for cluster in clusters)
        return [
            "new" if member.known < 1 and name != "champions" else name
            for member, name in zip(members, names, strict=True)
        ]


def _points(members: Sequence[Member]) -> NDArray[np.float64]:
    """Days and value span orders of magnitude, so without logarithms a few people would be clusters alone."""
    return np.array([(member.silent, np.log(member.days), np.log1p(member.value)) for member in members])
