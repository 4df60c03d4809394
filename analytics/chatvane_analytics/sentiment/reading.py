"""Turn a normalised message into the tokens that the networks read, in training and in use."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from tokenizers import BertWordPieceTokenizer

# A long message is read by its start and its end, where the verdict usually is.
_FIRST_TOKENS = 56
_LAST_TOKENS = 24

_LINK = re.compile(r"https?://\S+")
_MENTIONS = re.compile(r"(?<!\w)@[\w.]+(?:#\d{4})?(?: @[\w.]+(?:#\d{4})?)*")
_SYMBOL = re.compile("([\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff])(?: ?\\1)*")
_STRETCH = re.compile(r"(\D)\1{3,}")
# Hashes, keys and addresses would each fill the window with meaningless pieces.
_IDENTIFIER = re.compile(r"\b(?=[a-zA-Z]{0,20}\d)[a-zA-Z\d]{16,}")


class Reader:
    """Splits text into the word pieces of a vocabulary file."""

    def __init__(self, vocabulary: Path) -> None:
        try:
            self._tokenizer = BertWordPieceTokenizer(str(vocabulary))._tokenizer
        except Exception as error:  # The library raises plain `Exception`.
            raise ValueError(f"{vocabulary} is not a WordPiece vocabulary: {error}") from error
        self._tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text.
        self.vocabulary_size: int = self._tokenizer.get_vocab_size()

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the token ids of each normalised text."""
        encodings = self._tokenizer.encode_batch_fast([spell(text) for text in texts])
        return [_window(encoding.ids) for encoding in encodings]


def spell(text: str) -> str:
    """Shorten links, mentions and repeats, and name each emoji as if it were a custom emote."""
    text = _STRETCH.sub(r"\1\1\1", _IDENTIFIER.sub("id", _LINK.sub("http", text)))
    if "@" in text:
        text = _MENTIONS.sub("@", text)
    if not text.isascii():
        text = _SYMBOL.sub(_name, text)
    return text


def in_other_script(text: str) -> bool:
    """Tell whether most words' letters are outside the Latin alphabet, which the model can't read."""
    if text.isascii():
        return False
    words = re.findall(r"[^\W\d_]{2,}", _MENTIONS.sub("", _LINK.sub("", text)))
    letters = "".join(words)  # Lone letters are left out: they draw faces such as the shrug.
    other = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    return other * 2 > len(letters)


def _name(symbol: re.Match[str]) -> str:
    return f" :{unicodedata.name(symbol[1], 'emoji').lower()}: "


def _window(tokens: list[int]) -> list[int]:
    if len(tokens) <= _FIRST_TOKENS + _LAST_TOKENS:
        return tokens
    return tokens[:_FIRST_TOKENS] + tokens[-_LAST_TOKENS:]
