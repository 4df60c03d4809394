"""Score messages locally: VADER, then a quick network that passes its doubts to a careful one."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from chatvane_analytics.sentiment.glossary import Glossary
from chatvane_analytics.sentiment.manifest import SHIPPED, read_manifest
from chatvane_analytics.sentiment.score import Label, Score
from chatvane_analytics.sentiment.vader import Vader
from chatvane_analytics.text import normalise

# Discord's longest message. Of a longer text, the start and the end are read.
_MOST_CHARACTERS = 4000
# Texts that a thread takes at a time: few enough to keep all threads busy to a batch's end.
_CHUNK = 32
# More threads than this would mostly wait for the interpreter lock.
_MOST_THREADS = 8


def model_version(folder: Path | None = None) -> str:
    """Return the version of the model in `folder`, or of the shipped one, without loading it."""
    return read_manifest(folder or SHIPPED).version


class Scorer:
    """The model in `folder`, or the shipped one. One instance can serve many threads."""

    def __init__(self, folder: Path | None = None) -> None:
        """Load the model, or raise `ValueError` saying what is wrong with the folder."""
        # Imported here so that `model_version` doesn't pay for ONNX Runtime.
        from chatvane_analytics.sentiment.cascade import Cascade

        self._cascade = Cascade(folder or SHIPPED)
        self._vader = Vader()
        self.version = self._cascade.manifest.version

    def score(self, texts: Sequence[str], glossary: Mapping[str, Label] | None = None) -> list[Score]:
        """Score each text. A text's score never depends on the others.

        `glossary` gives the mood of the community's own words. It doesn't change `Score.vader`.
        """
        distinct = list(dict.fromkeys(texts))
        chunks = [distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)]
        score_chunk = partial(self._score_chunk, Glossary(glossary or {}))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            scores = [score for chunk in pool.map(score_chunk, chunks) for score in chunk]
        by_text = dict(zip(distinct, scores, strict=True))
        return [by_text[text] for text in texts]

    def _score_chunk(self, glossary: Glossary, texts: list[str]) -> list[Score]:
        plain = [normalise(_clip(text)) for text in texts]
        # Lazy, so that VADER runs between network calls. In one stretch it would hold the
        # interpreter lock for milliseconds while the other threads wait to start their next run.
        vaders = map(self._vader.compound, plain)
        return self._cascade.score([glossary.rewrite(text) for text in plain], vaders)


def _clip(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS:
        return text
    return f"{text[: _MOST_CHARACTERS // 2]} {text[-_MOST_CHARACTERS // 2 :]}"
