"""Turn a normalised message into the tokens that the networks read, in training and in use."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

# A long message is read by its start and its end, where the verdict usually is.
_FIRST_TOKENS = 48
_LAST_TOKENS = 22
# Paths, tables and art would otherwise crowd out the words around them.
_TOKENS_A_WORD = 12
_LETTERS_A_WORD = 80
_CACHED_WORDS = 50_000

_LINK = re.compile(r"https?://\S+")
_MENTIONS = re.compile(r"(?<!\w)@[\w.]+(?:#\d{4})?(?: @[\w.]+(?:#\d{4})?)*")
_SYMBOL = re.compile("([\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff])(?: ?\\1)*")
_STRETCH = re.compile(r"(\D)\1{3,}")
# Hashes, keys and addresses would each fill the window with meaningless pieces.
_IDENTIFIER = re.compile(r"\b(?=[a-zA-Z]{0,20}\d)[a-zA-Z\d]{16,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_RUN_OR_MARK = re.compile(r"[^\W_]+|\S")


class Reader:
    """Splits text into BERT's uncased word pieces. One instance can serve many threads.

    The `tokenizers` library is not used because training and scoring must split alike, and
    `transformers` needs an older, incompatible version of it than the bot does.
    """

    def __init__(self, vocabulary: Path) -> None:
        try:
            pieces = read_vocabulary(vocabulary)
            self._tokens = {piece: token for token, piece in enumerate(pieces)}
            self._start, self._end, self._unknown = map(pieces.index, ("[CLS]", "[SEP]", "[UNK]"))
        except (OSError, ValueError) as error:
            raise ValueError(f"{vocabulary} is not a WordPiece vocabulary: {error}") from error
        self.vocabulary_size = len(pieces)
        self._word = lru_cache(_CACHED_WORDS)(self._split_word)

    def tokens(self, text: str) -> list[int]:
        """Return the token ids of a normalised text. An emoji is read by its name, as an emote is."""
        if "@" in text:
            text = _MENTIONS.sub("@", text)
        if not text.isascii():
            text = _SYMBOL.sub(_name, text)
        tokens = [token for word in text.lower().split() for token in self._word(word[:_LETTERS_A_WORD])]
        del tokens[_FIRST_TOKENS:-_LAST_TOKENS]
        return [self._start, *tokens, self._end]

    def _split_word(self, word: str) -> list[int]:
        if not word.isalpha():
            word = _IDENTIFIER.sub("id", _LINK.sub("http", word))
        word = _STRETCH.sub(r"\1\1\1", word)
        if not word.isascii():
            word = _ACCENT.sub("", unicodedata.normalize("NFD", word))
        return [token for run in _RUN_OR_MARK.findall(word) for token in self._pieces(run)][:_TOKENS_A_WORD]

    def _pieces(self, run: str) -> list[int]:
        """Take the longest piece that fits, again and again."""
        tokens: list[int] = []
        while run:
            prefix = "##" if tokens else ""
            for end in range(len(run), 0, -1):
                if (token := self._tokens.get(prefix + run[:end])) is not None:
                    break
            else:
                return [self._unknown]
            tokens.append(token)
            run = run[end:]
        return tokens


def read_vocabulary(path: Path) -> list[str]:
    """Return the word pieces in a file, one a line."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def in_other_script(text: str) -> bool:
    """Tell whether most words' letters are outside the Latin alphabet, which the model can't read."""
    if text.isascii():
        return False
    words = re.findall(r"[^\W\d_]{2,}", _MENTIONS.sub("", _LINK.sub("", text)))
    letters = "".join(words)  # Lone letters are left out: they draw faces such as the shrug.
    if letters.isascii():
        return False
    other = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    return other * 2 > len(letters)


def _name(symbol: re.Match[str]) -> str:
    return f" :{unicodedata.name(symbol[1], 'emoji')}: "
