"""Cleaning for word-based methods: TF-IDF, LDA, titles, association rules.

Never apply it before sentiment: it drops the negations, punctuation and emoji that carry feeling.
Methods count `stems`; `spellings` turns a stem back into a word that somebody wrote.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import compress

from Stemmer import Stemmer

from chatvane_analytics.stopwords import FALSE_FRIENDS, FOREIGN_STOP_WORDS, STOP_WORDS, TOO_VAGUE

# A subject shows well before this; the cap keeps a pasted log from costing more than a message.
MAX_CHARACTERS = 2000
# Longer runs of letters are hashes, keys and wallet addresses.
MAX_WORD_LENGTH = 24

_NOT_PROSE = re.compile(
    r"""
      ```.*?(?:```|$)                       # code block, closed or not
    | (?:https?://|www\.)[^\s>)]+
    | <(?:a?:\w+:|[@\#][!&]?|t:)[\w:]+>     # Discord's emoji, mentions and timestamps
    | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.]+
    | (?<!\w)@[\w.\-]+(?:\#\d{4})?
    | (?<!\w):[\w+-]{2,32}:(?!\w)           # emoji by name
    """,
    re.VERBOSE | re.DOTALL,
)
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff"  # kana and Han, written without spaces
# \w leaves out combining marks, which would cut Indic and Thai words at every vowel.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0e4e])"
# A single letter stays with the word that it is hyphened to, as in "T-Deck" and "USB-C".
_TOKEN = re.compile(
    rf"[{_UNSPACED}]{{1,2}}|(?:[a-zA-Z]-)?{_LETTER}+(?:'{_LETTER}+|(?<=\d)\.\d+|-[a-zA-Z]\b)*(?:(?:\+\+|\#)(?!\w))?"
)
_BREAK = re.compile(r"[.!?,;:](?:\s|$)|[\n()\[\]{}\"“”|*…=<>]|\s[-\u2013\u2014]+\s")
_NUMBER = re.compile(r"[\d.]+(?:st|nd|rd|th|am|pm|[kmhsdx])?")
_LAUGH = re.compile(r"a?(?:h+[aei]+){2,}h*|(?:j+a+){2,}|l+o+l+(?:o+l+)*z?|lmf?a+o+|x+d+|h+m+")
_STRETCH = re.compile(r"([^\W\d])\1{2,}")


def prose(text: str) -> str:
    """The text without code blocks, links, addresses, mentions and named emoji."""
    plain = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).replace("\u2019", "'")
    # Most messages hold none of its signs, and looking for them is far quicker than the pattern.
    marked = ":" in plain or "@" in plain or "<" in plain or "`" in plain or "www." in plain
    return (_NOT_PROSE.sub("\n", plain) if marked else plain).strip()


def clauses(text: str) -> list[list[str]]:
    """Every word as written, split wherever a phrase cannot carry on."""
    return [found for part in _BREAK.split(prose(text)) if (found := _TOKEN.findall(part))]


def words(text: str) -> list[str]:
    """The lower-case words that say what a text is about, in order."""
    written = _TOKEN.findall(prose(text))
    return [word.lower().removesuffix("'s") for word in compress(written, stem_each(written))]


def stems(text: str) -> list[str]:
    """The stems of `words(text)`, so that "crash", "crashes" and "crashing" count as one."""
    return list(filter(None, stem_each(_TOKEN.findall(prose(text)))))


def stem_each(written: Sequence[str]) -> list[str]:
    """The stem of each of one text's words. "Die" is a stop word only among words of another language."""
    lower = [word.lower() for word in written]
    if len(FOREIGN_STOP_WORDS.intersection(lower)) > len(lower) // 10:
        return ["" if word in FALSE_FRIENDS else stem(word) for word in lower]
    return list(map(stem, lower))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """One word's stem, or "" for a stop word, a number or noise."""
    word = word.lower().removesuffix("'s").replace("-", "")
    if len(word) > MAX_WORD_LENGTH or (len(word) < 2 and word.isascii()):
        return ""
    if word in STOP_WORDS or word in FOREIGN_STOP_WORDS:
        return ""
    if _STRETCH.search(word) and any(_STRETCH.sub(short, word) in STOP_WORDS for short in (r"\1", r"\1\1")):
        return ""
    if _NUMBER.fullmatch(word) or _LAUGH.fullmatch(word):
        return ""
    # A Stemmer must not be shared between threads, and costs little to make without its cache.
    return str(Stemmer("english", 0).stemWord(word))


@cache
def vague_stems() -> frozenset[str]:
    """The stems that may be common to a group of messages without being their subject."""
    return frozenset(map(stem, TOO_VAGUE))


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each stem in the texts, the word most often written for it."""
    written: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, count in Counter(word for text in texts for word in words(text)).items():
        written[stem(word)][word] = count
    return {
        root: min(forms, key=lambda word: (-forms[word], len(word), word)) for root, forms in written.items()
    }
