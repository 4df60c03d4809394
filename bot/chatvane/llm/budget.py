"""How the daily token cap is shared out, so that no use and no member can starve the others."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from chatvane.records import DAY, HOUR

Purpose = Literal["scoring", "imports", "commands", "scheduled"]

# Scoring and members' commands together leave a tenth, so an alert can always get its title.
_SHARES: dict[Purpose, float] = {"scoring": 0.6, "imports": 1.0, "commands": 0.3, "scheduled": 0.3}
# With the default cap, three or four summaries. It applies to one member's messages too.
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


def member_share(cap: int) -> int:
    return int(cap * _ONE_MEMBER)


def left(cap: int, today: Sequence[Spending], now: float, purpose: Purpose, digest: str = "") -> float:
    """How many more tokens may be spent now."""
    share = _SHARES[purpose]
    if purpose == "scoring":
        share *= min((now % DAY + _HEAD_START) / DAY, 1)
    same = [spent for spent in today if spent.purpose == purpose]
    limits = [cap - sum(spent.tokens for spent in today), cap * share - sum(spent.tokens for spent in same)]
    own = sum(spent.tokens for spent in same if spent.digest == digest)
    # A member's first request is always allowed, or a small cap would refuse everybody.
    if digest and own:
        limits.append(member_share(cap) - own)
    return min(limits)
