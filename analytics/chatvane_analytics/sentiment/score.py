"""What local scoring says about one message."""

from typing import Literal, NamedTuple

Label = Literal["negative", "neutral", "positive"]
Kind = Literal["problem", "request", "question", "other"]

LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
KINDS: tuple[Kind, ...] = ("problem", "request", "question", "other")


class Score(NamedTuple):
    """The mood and kind of a message, with the probabilities behind them."""

    label: Label
    score: float
    """From -1 to 1: the probability of positive less that of negative."""
    confidence: float
    """The probability that `label` is right."""
    kind: Kind
    vader: float
    """VADER's compound score, from -1 to 1."""
    negative: float
    """The probability that the mood is negative."""
    problem: float
    """The probability that the kind is `problem`."""
    complaint: float
    """The probability that the writer is unhappy with the product, rather than a film or a match."""
    foreign: bool
    """The text is not English, so the model did not judge it."""
    ambiguity: float
    """From 0 to 1: how much an LLM's reading is worth. 0 when the message is not ambiguous."""
