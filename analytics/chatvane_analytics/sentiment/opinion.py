"""What a network's output means."""

from collections.abc import Sequence
from typing import NamedTuple

# Where each head's probabilities lie in a network's output. The last two are (no, yes).
MOOD, KIND, COMPLAINT, FOREIGN = HEADS = (slice(0, 3), slice(3, 7), slice(7, 9), slice(9, 11))
OUTPUTS = FOREIGN.stop


class Opinion(NamedTuple):
    """A network's probabilities, in the order of `LABELS` and `KINDS`."""

    moods: Sequence[float]
    kinds: Sequence[float]
    complaint: float
    foreign: float

    @classmethod
    def of(cls, output: Sequence[float]) -> "Opinion":
        """Split a network's output into its heads."""
        return cls(output[MOOD], output[KIND], output[COMPLAINT][1], output[FOREIGN][1])

    @property
    def doubt(self) -> float:
        """The chance of being wrong on the head that is least sure."""
        if self.foreign > 0.5:  # Then the other heads go unused.
            return 1 - self.foreign
        sure = min(max(self.moods), max(self.kinds), max(self.complaint, 1 - self.complaint))
        return max(1 - sure, self.foreign)
