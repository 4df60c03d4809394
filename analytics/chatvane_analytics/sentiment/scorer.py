"""Score messages locally: VADER, then a quick network that passes its doubts to a careful one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from chatvane_analytics.sentiment.glossary import Glossary
from chatvane_analytics.sentiment.manifest import SHIPPED, read_manifest
from chatvane_analytics.sentiment.score import Label, Score
from chatvane_analytics.sentiment.vader import Vader
from chatvane_analytics.sentiment.verdict import judge
from chatvane_analytics.text import normalise

# Discord's longest message. Of a longer text, the start and the end are read.
_MOST_CHARACTERS = 4000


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

    def score(
        self, texts: Sequence[str], glossary: Mapping[str, Label] | None = None, *, threads: int | None = None
    ) -> list[Score]:
        """Score each text. A text's score never depends on the others.

        `glossary` gives the mood of the community's own words. It doesn't change `Score.vader`.
        `threads` limits the cores used, for callers that already run a process on each.
        """
        distinct = list(dict.fromkeys(texts))
        plain = [normalise(_clip(text)) for text in distinct]
        opinions = self._cascade.read(list(map(Glossary(glossary or {}).rewrite, plain)), threads)
        ambiguous_below = self._cascade.manifest.ambiguous_below
        scores = {
            original: judge(text, opinion, self._vader.compound(text), ambiguous_below)
            for original, text, opinion in zip(distinct, plain, opinions, strict=True)
        }
        return [scores[text] for text in texts]


def _clip(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS:
        return text
    return f"{text[: _MOST_CHARACTERS // 2]} {text[-_MOST_CHARACTERS // 2 :]}"
