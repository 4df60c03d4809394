"""Who has written where, as a sparse member × place matrix. A place is a thread or a channel."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Ratings = Literal["messages", "cut-off", "centred", "recent"]

DAY = 86400
# With "cut-off", one passing remark is not a liking.
_LIKES_FROM = 2
# With "recent", a visit counts half after this many days.
_HALF_AFTER = 10


class History:
    """One entry for each member and place that met, in order of member."""

    def __init__(self, rows: Iterable[tuple[float, int, str]], now: float) -> None:
        """Each row is a message's time, place and author."""
        self.members: dict[str, int] = {}
        table = np.fromiter(
            (
                (time, place, self.members.setdefault(author, len(self.members)))
                for time, place, author in rows
            ),
            [("time", float), ("place", np.intp), ("member", np.intp)],
        )
        self.places, columns = np.unique(table["place"], return_inverse=True)
        pairs = table["member"] * len(self.places) + columns
        order = np.argsort(pairs)
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        ages = (now - table["time"][order]) / DAY
        self.row: Indexes = table["member"][order][starts]
        self.column: Indexes = columns[order][starts]
        self.messages: Indexes = np.diff(starts, append=len(order))
        self.days_since_first: Floats = np.maximum.reduceat(ages, starts)
        self.days_since_last: Floats = np.minimum.reduceat(ages, starts)

    def per_place(self, values: NDArray[np.float64 | np.bool]) -> Floats:
        """The sum of a value that each entry has."""
        return np.bincount(self.column, values, len(self.places)).astype(float)

    def people_within(self, days: float) -> Floats:
        return self.per_place(self.days_since_last <= days)

    def idle_days(self) -> Floats:
        idle = np.full(len(self.places), np.inf)
        np.minimum.at(idle, self.column, self.days_since_last)
        return idle

    def ratings(self, kind: Ratings) -> csr_array:
        """Nobody rates a thread, so taking part stands in for it."""
        values = np.log1p(self.messages)
        if kind == "cut-off":
            values = (self.messages >= _LIKES_FROM).astype(float)
        elif kind == "centred":
            values -= (np.bincount(self.row, values) / np.bincount(self.row))[self.row]
        elif kind == "recent":
            values = 1 / (1 + self.days_since_last / _HALF_AFTER)
        ends = np.searchsorted(self.row, np.arange(len(self.members) + 1))
        return csr_array((values, self.column, ends), (len(self.members), len(self.places)))
