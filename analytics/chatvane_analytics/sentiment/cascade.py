"""The two networks of a model folder, and which of them answers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from chatvane_analytics.sentiment.manifest import CAREFUL, QUICK, VOCABULARY, read_manifest
from chatvane_analytics.sentiment.network import Network, Opinion
from chatvane_analytics.sentiment.reading import Reader, in_other_script
from chatvane_analytics.sentiment.score import Score
from chatvane_analytics.sentiment.verdict import BLANK, judge, unread

# The quick network's share in a joint opinion. The two err differently, so it helps a little.
_QUICK_SHARE = 0.25
# Calling English foreign hides its mood, which costs more than misreading a foreign line.
_FOREIGN_ABOVE = 0.7


class Cascade:
    """A quick network reads every message, and a careful one those that it doubts."""

    def __init__(self, folder: Path) -> None:
        self.manifest = read_manifest(folder)
        self._reader = Reader(folder / VOCABULARY)
        self._quick = Network(folder / QUICK, self._reader.vocabulary_size)
        self._careful = Network(folder / CAREFUL, self._reader.vocabulary_size)

    def score(self, texts: Sequence[str], vaders: Iterable[float]) -> list[Score]:
        """Score normalised texts, given VADER's score of each."""
        return list(map(self._score, texts, map(self._reader.tokens, texts), vaders))

    def _score(self, text: str, tokens: list[int], vader: float) -> Score:
        if not text:
            return BLANK
        if in_other_script(text):
            return unread(text, vader)
        quick = self._quick.run(tokens)
        opinion = Opinion.of(quick)
        if opinion.doubt > self.manifest.pass_on_above:
            opinion = joint_opinion(quick, self._careful.run(tokens))
        if opinion.foreign > _FOREIGN_ABOVE:
            return unread(text, vader)
        return judge(opinion, vader, self.manifest.ambiguous_below)


def joint_opinion(quick: Sequence[float], careful: Sequence[float]) -> Opinion:
    """Average the two networks' outputs."""
    return Opinion.of(
        [_QUICK_SHARE * q + (1 - _QUICK_SHARE) * c for q, c in zip(quick, careful, strict=True)]
    )
