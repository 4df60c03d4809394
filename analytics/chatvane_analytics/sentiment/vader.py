"""VADER's compound score, at a bounded cost."""

from string import punctuation

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

# VADER's time is quadratic in the words, and it expands each emoji into several: 2,000 emoji take
# seconds. Its score saturates long before either limit.
_MOST_WORDS = 200
_MOST_EMOJI = 20


class Vader:
    """Scores normalised text. One instance can serve many threads."""

    def __init__(self) -> None:
        self._analyzer = SentimentIntensityAnalyzer()

    def compound(self, text: str) -> float:
        """Return the score, from -1 to 1, of the start of `text`."""
        if not text.isascii():
            text = self._space_emoji(text)
        words = text.split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
        if text.isascii() and not self._any_in_lexicon(words):  # Half of all chat, at a tenth of the cost.
            return 0.0
        return float(self._analyzer.polarity_scores(" ".join(words))["compound"])

    def _any_in_lexicon(self, words: list[str]) -> bool:
        lexicon = self._analyzer.lexicon
        return any(word in lexicon or word.strip(punctuation) in lexicon for word in map(str.lower, words))

    def _space_emoji(self, text: str) -> str:
        """Keep the first few emoji, and stop VADER from fusing one with the next word."""
        kept = []
        seen = 0
        for character in text:
            if character not in self._analyzer.emojis:
                kept.append(character)
            else:
                seen += 1
                kept.append(f" {character} " if seen <= _MOST_EMOJI else " ")
        return "".join(kept)
