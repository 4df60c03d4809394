"""The two networks of a model folder, and which of them answers."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chatvane_analytics.sentiment.manifest import CAREFUL, QUICK, VOCABULARY, read_manifest
from chatvane_analytics.sentiment.network import Network
from chatvane_analytics.sentiment.opinion import Opinion
from chatvane_analytics.sentiment.reading import Reader

# The quick network's share in a joint opinion. The two err differently, so it helps a little.
_QUICK_SHARE = 0.25
_MOST_THREADS = 8


class Cascade:
    """A quick network reads every message, and a careful one those that it doubts."""

    def __init__(self, folder: Path) -> None:
        self.manifest = read_manifest(folder)
        self._reader = Reader(folder / VOCABULARY)
        self._quick = Network(folder / QUICK, self._reader.vocabulary_size)
        self._careful = Network(folder / CAREFUL, self._reader.vocabulary_size)

    def read(self, texts: Sequence[str], threads: int | None = None) -> list[Opinion]:
        """Return the opinion on each normalised text."""
        # Texts that differ only in their mentions, links or case have the same tokens.
        messages = [tuple(self._reader.tokens(text)) for text in texts]
        quick = {tokens: self._quick.run(tokens) for tokens in dict.fromkeys(messages)}
        opinions = {tokens: Opinion.of(output) for tokens, output in quick.items()}
        limit = self.manifest.pass_on_above
        doubted = [tokens for tokens, opinion in opinions.items() if opinion.doubt > limit]
        # Only the careful network runs for long enough outside the interpreter lock to gain by threads.
        with ThreadPoolExecutor(threads or min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            for tokens, careful in zip(doubted, pool.map(self._careful.run, doubted), strict=True):
                opinions[tokens] = joint_opinion(quick[tokens], careful)
        return [opinions[tokens] for tokens in messages]


def joint_opinion(quick: Sequence[float], careful: Sequence[float]) -> Opinion:
    """Average the two networks' outputs."""
    return Opinion.of(
        [_QUICK_SHARE * q + (1 - _QUICK_SHARE) * c for q, c in zip(quick, careful, strict=True)]
    )
