"""Whether something involves more or fewer people than before."""

import math
from typing import Literal, NamedTuple

Trend = Literal["new", "rising", "steady", "fading"]

_Z = 1.96  # A 95% interval.
# A change that is sure but smaller than this is not worth a word.
_LEAST_RATIO = 1.5


class Share(NamedTuple):
    """`people` of the `among` who wrote anything."""

    people: int
    among: int

    @property
    def value(self) -> float:
        return self.people / self.among if self.among else 0.0

    def bounds(self) -> tuple[float, float]:
        """Wilson's interval, which holds for small counts too."""
        if not self.among:
            return 0.0, 1.0
        centre = self.people + _Z**2 / 2
        half = _Z * math.sqrt(self.people * (1 - self.value) + _Z**2 / 4)
        return (centre - half) / (self.among + _Z**2), (centre + half) / (self.among + _Z**2)


class Difference(NamedTuple):
    """After less before, with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0


def of_shares(before: Share, after: Share) -> Difference:
    """Newcombe's interval, from the two Wilson intervals."""
    (least_before, most_before), (least_after, most_after) = before.bounds(), after.bounds()
    value = after.value - before.value
    return Difference(
        value,
        value - math.hypot(after.value - least_after, most_before - before.value),
        value + math.hypot(most_after - after.value, before.value - least_before),
    )


def of_means(before: list[float], after: list[float]) -> Difference:
    """For two or more values a side, each from -1 to 1."""
    means, variance = [], 0.0
    for values in (before, after):
        means.append(sum(values) / len(values))
        # One more value at either end keeps a few people who happen to agree from seeming certain.
        squares = sum((value - means[-1]) ** 2 for value in values) + 2
        variance += squares / (len(values) - 1) / len(values)
    value, half = means[1] - means[0], _Z * math.sqrt(variance)
    return Difference(value, value - half, value + half)


def trend(before: Share, now: Share) -> Trend | None:
    """None when nobody wrote before. Count and share must both move, so a busy week raises nothing."""
    if not before.among:
        return None
    if of_shares(before, now).clear:
        if now.value > before.value and now.people >= _LEAST_RATIO * before.people:
            return "rising" if before.people else "new"
        if now.value < before.value and before.people >= _LEAST_RATIO * now.people:
            return "fading"
    return "steady"
