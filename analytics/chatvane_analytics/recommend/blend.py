"""Ranking places for one member.

Each signal says how many times likelier than usual the member is to join a place. The blend is their
product, with each raised to a power, so that no signal's scale depends on the size of the community.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from chatvane_analytics.recommend.history import Floats, History, Indexes
from chatvane_analytics.recommend.neighbours import Method, Neighbours
from chatvane_analytics.topics.space import count_terms, tf_idf
from chatvane_analytics.words import stems

LIVE_DAYS = 30
# Titles are compared only for the places that lead on the other signals, and the member's latest.
_SHORTLIST, _MOST_OWN = 400, 100
# What a place gets without any neighbour or shared word, so that one signal can't rule it out.
_NO_NEIGHBOUR, _NO_WORD = 0.3, 0.05
# The cosine from which a title is given as the reason. Below it, titles share only a common word.
_LIKE = 0.3


class Weights(NamedTuple):
    """Round figures: moving any of them by 0.1 to 0.3 changed the hit rate by two points at most."""

    lively: float = 0.5
    channel: float = 0.5
    neighbours: float = 0.6
    title: float = 0.6


BEST_METHOD = Method("items", "pearson", "recent")
BEST_WEIGHTS = Weights()


class Spot(NamedTuple):
    """A thread or a channel."""

    name: str
    channel: int
    """The place that is its channel, or itself."""
    thread: bool
    closed: bool = False


class Suggestion(NamedTuple):
    place: int
    people: int
    """Who wrote there in the last seven days."""
    idle_days: float
    like: int | None
    """A place of the member's with a similar title."""
    own_channel: bool
    neighbours: bool


class Recommender:
    def __init__(
        self,
        history: History,
        spots: Sequence[Spot],
        method: Method = BEST_METHOD,
        weights: Weights = BEST_WEIGHTS,
    ) -> None:
        """`spots` describe `history.places`."""
        self._history, self._weights = history, weights
        self._neighbours = Neighbours(history, method)
        self._recent = history.ratings("recent")
        self._stems = cache(lambda column: stems(spots[column].name))
        self._channel = np.unique([spot.channel for spot in spots], return_inverse=True)[1]
        self._thread = np.array([spot.thread for spot in spots], bool)
        self._idle, self._people = history.idle_days(), history.people_within(7)
        self._open = (self._idle <= LIVE_DAYS) & ~np.array([spot.closed for spot in spots], bool)
        # Power laws have no time scale of their own, so they suit threads that last an hour or a year.
        joining = history.per_place(1 / (history.days_since_first + 0.25))
        self._lively = np.log(joining) - 0.8 * np.log(self._idle + 0.1)
        visits = np.bincount(self._channel, self._recent.sum(axis=0))
        self._channel_shares = visits / visits.sum()

    def suggest(self, member: str, limit: int, *, threads: bool) -> list[Suggestion]:
        """Live threads, or channels, that the member has not written in. A newcomer gets the liveliest."""
        row = self._history.members.get(member)
        free = self._open & (self._thread == threads)
        if row is None:
            columns = np.flatnonzero(free)
            return [self._suggestion(column) for column in columns[_best(self._lively[columns], limit)]]
        own = self._recent[[row]]
        free[own.indices] = False
        visits = np.bincount(self._channel[own.indices], own.data, len(self._channel_shares))
        if not threads:
            free &= visits[self._channel] == 0
        columns = np.flatnonzero(free)
        if not len(columns):
            return []
        # One imagined visit, spread as everybody's are, keeps a short history from saying too much.
        channel = ((visits / self._channel_shares + 1) / (visits.sum() + 1))[self._channel[columns]]
        near = self._neighbours.scores(row)[columns]
        near /= near.mean() or 1
        weights = self._weights
        scores = weights.lively * self._lively[columns] + weights.channel * np.log(channel)
        scores += weights.neighbours * np.log(near + _NO_NEIGHBOUR)
        short = _best(scores, _SHORTLIST)
        latest = _best(own.data, _MOST_OWN)
        alike, pairs = self._titles(columns[short], own.indices[latest], own.data[latest])
        like = self._history.places[own.indices[latest][pairs.argmax(axis=1)]]
        return [
            self._suggestion(columns[short[at]])._replace(
                like=int(like[at]) if pairs[at].max() >= _LIKE else None,
                own_channel=bool(visits[self._channel[columns[short[at]]]]),
                neighbours=bool(near[short[at]] > 1),
            )
            for at in _best(scores[short] + weights.title * np.log(alike + _NO_WORD), limit)
        ]

    def _titles(self, columns: Indexes, own: Indexes, interest: Floats) -> tuple[Floats, Floats]:
        """Each title's cosine with the member's titles as a whole, and with each of them."""
        words = tf_idf(count_terms([self._stems(column) for column in (*own, *columns)])[0])
        taste = interest @ words[: len(own)]
        pairs = (words[len(own) :] @ words[: len(own)].T).toarray()
        return pairs @ interest / (np.linalg.norm(taste) or 1), pairs

    def _suggestion(self, column: int) -> Suggestion:
        place, people = int(self._history.places[column]), int(self._people[column])
        return Suggestion(place, people, float(self._idle[column]), None, False, False)


def _best(scores: Floats, limit: int) -> Indexes:
    return np.argsort(-scores, kind="stable")[:limit]
