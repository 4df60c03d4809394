"""Grouping members by recency, frequency and value with k-means, and naming the groups."""

import warnings
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Name = Literal["champions", "regulars", "new", "at risk", "hibernating"]

# Where each cluster starts: periods of silence, and activity as a share of the most active members'.
# From random starts, a group's size on real chat changed several times over from one seed to the next.
_STARTS = np.array([(0.1, 1), (0.2, 0.5), (0.4, 0), (1.2, 0.5), (1.4, 0), (2.4, 0.1)])
_ROUNDS = 30
# Days with a message, at a cluster's centre, that show its members came back.
_HABIT = 1.8
# Periods of silence after which a habit is at risk, a visitor has gone, and a habit is lost.
_DRIFTING, _GONE, _LOST = 0.7, 0.9, 2.2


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
        from scipy.cluster.vq import kmeans2

        points = _points(members)
        self._scale = np.maximum(points.std(axis=0), 0.1)
        top = np.quantile(points[:, 1:], 0.97, axis=0)
        starts = np.column_stack([_STARTS[:, 0], _STARTS[:, 1:] * top])
        with warnings.catch_warnings(action="ignore"):  # A community need not have every kind of member.
            self._centres = kmeans2(points / self._scale, starts / self._scale, _ROUNDS, minit="matrix")[0]
        # A cluster is named by where it ended, which may be far from where it began.
        silent, log_days, _ = (self._centres * self._scale).T
        habit, present = np.exp(log_days) >= _HABIT, silent <= _DRIFTING
        self._names: list[Name] = np.select(
            [
                habit & present & (np.arange(len(starts)) == 0),
                habit & ~present & (silent < _LOST),
                silent > _GONE,
            ],
            ["champions", "at risk", "hibernating"],
            "regulars",
        ).tolist()

    def name(self, members: Sequence[Member]) -> list[Name]:
        """Recency and frequency can't tell a newcomer from a rare visitor, so the first message does."""
        points = _points(members).reshape(-1, 1, 3) / self._scale
        names = (self._names[at] for at in np.linalg.norm(points - self._centres, axis=2).argmin(axis=1))
        return [
            "new" if member.known < 1 and name != "champions" else name
            for member, name in zip(members, names, strict=True)
        ]


def _points(members: Sequence[Member]) -> NDArray[np.float64]:
    """Days and value span orders of magnitude, so without logarithms a few people would be clusters alone."""
    return np.array([(member.silent, np.log(member.days), np.log1p(member.value)) for member in members])
