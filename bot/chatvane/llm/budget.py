"""How the daily token cap is shared out, so that no use and no member can starve the others."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from chatvane.records import DAY, HOUR

Purpose = Literal["scoring", "imports", "commands", "scheduled"]

# Scoring and members' commands together leave a tenth, so an alert can always get its title.
_SHARES: dict[Purpose, float] = {"scoring": 0.6, "imports": 1.0, "commands": 0.3, "scheduled": 0.3}
# With the default cap, five to ten summaries. It applies to one member's messages too.
_ONE_MEMBER = 0.05
# What scoring may spend ahead of the clock, so that the day doesn't start with nothing.
_HEAD_START = HOUR


class Spending(NamedTuple):
    """Tokens spent today for one purpose and, unless `digest` is empty, one member."""

    purpose: Purpose
    digest: str
    tokens: int


def day_of(now: float) -> int:
    """The cap starts afresh at midnight UTC."""
    return int(now // DAY)


def used_up(cap: int, today: Sequence[Spending], purpose: Purpose) -> set[str]:
    """The digests of members who have had their share. The request that passed it was let through."""
    own = (spent for spent in today if spent.purpose == purpose and spent.digest)
    return {spent.digest for spent in own if spent.tokens >= cap * _ONE_MEMBER}


def left(cap: int, today: Sequence[Spending], now: float, purpose: Purpose, digest: str = "") -> float:
    """How many more tokens may be spent now."""
    if digest in used_up(cap, today, purpose):
        return 0
    share = _SHARES[purpose]
    if purpose == "scoring":
        share *= min((now % DAY + _HEAD_START) / DAY, 1)
    of_all = cap - sum(spent.tokens for spent in today)
    return min(of_all, cap * share - sum(spent.tokens for spent in today if spent.purpose == purpose))
