"""Let a community's own words mean what its staff say that they mean."""

import re
from collections.abc import Mapping

from chatvane_analytics.sentiment.score import Label
from chatvane_analytics.text import normalise

# A term is swapped for a plain word of its mood, so that negation and the rest of the sentence
# still count: "War Zone keeps crashing" remains a problem.
_STAND_INS: dict[Label, str] = {"negative": "awful", "neutral": "that", "positive": "awesome"}


class Glossary:
    """Rewrites terms, whatever their case, where they stand as whole words."""

    def __init__(self, moods: Mapping[str, Label]) -> None:
        terms = {normalise(term).lower(): _STAND_INS[mood] for term, mood in moods.items()}
        terms.pop("", None)
        self._stand_ins = terms
        longest_first = sorted(terms, key=lambda term: (-len(term), term))
        self._pattern = re.compile("|".join(map(_whole_word, longest_first)))

    def rewrite(self, text: str) -> str:
        """Return normalised `text` with a stand-in for each term."""
        if not self._stand_ins:
            return text
        rewritten, found = self._pattern.subn(lambda term: f" {self._stand_ins[term[0]]} ", text.lower())
        return " ".join(rewritten.split()) if found else text


def _whole_word(term: str) -> str:
    """Ask for a word boundary only beside a letter or digit, so emoji match anywhere."""
    before = r"(?<!\w)" if term[0].isalnum() else ""
    after = r"(?!\w)" if term[-1].isalnum() else ""
    return before + re.escape(term) + after
