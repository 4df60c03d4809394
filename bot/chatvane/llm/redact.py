"""Removing who people are, and their secrets, from text that leaves the machine."""

import re
from collections.abc import Collection
from pathlib import Path

from chatvane_analytics.stopwords import STOP_WORDS
from chatvane_analytics.text import normalise

# Discord's longest message. Bounds the time that the patterns take on an imported essay.
_MOST_READ = 4000

# Only Discord members' ids are stored, so their names have to be guessed. Those that are also a word in
# some language are capitalised in the file, and count only so.
_GIVEN_NAMES = frozenset((Path(__file__).parent / "given_names.txt").read_text(encoding="utf-8").split())
_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿ]{1,20}\b"
_SECRET_WORD = r"(?:pass(?:word|wd|phrase|code)|\bpwd?|\bpin|secret|token|(?:api|access|private)[ _-]?key)"
_SAID_OF_PASSWORDS = (
    "wrong|incorrect|invalid|correct|right|fine|ok|okay|not|no|too|still|now|never|always|just|the|a|an|in|"
    "gone|lost|broken|reset|blank|empty|weak|expired|rejected|refused|changed|accepted|required|being|working"
)

# In order: each rule may rely on those above having run.
_RULES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|$)", "[secret]"),
        # Paths, queries and logins in links all carry names and tokens.
        (
            r"(?i)\b[a-z][a-z+]{1,14}://\S+|\bwww\.\S+|\b[\w-]{1,60}\.(?:com|org|net|io|gg|me|tv)/\S+",
            "[link]",
        ),
        (r"[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+", "[email]"),
        (r"(?<!\w)(?:@[\w.-]*\w|/?u/[\w-]+)(?:#\d{4})?|\b[\w.]{2,32}#\d{4}\b", "[name]"),
        (r"(?i)([/\\](?:home|users)[/\\])[^/\\\s]+", r"\1[name]"),
        (r"(?i)\b((?:seed|recovery) (?:phrase|words) ?(?:is|are|:|=):?)(?: [a-z]+,?){11,24}", r"\1 [secret]"),
        (rf"(?i)({_SECRET_WORD}[\"']? ?[:=] ?)(?:\"[^\"]*\"|\S+)", r"\1[secret]"),
        (rf"(?i)(\bpass(?:word|phrase|code) (?:is|was):? )(?!(?:{_SAID_OF_PASSWORDS})\b)\S+", r"\1[secret]"),
        # Otherwise only what doesn't look like a word: "the token is broken" is a report.
        (
            rf"((?i:{_SECRET_WORD}|bearer)(?: is| was)? )(?=\S*(?:\d|[a-z][A-Z]|\w[!@#$%&*_]\w))\S+",
            r"\1[secret]",
        ),
        (
            r"\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf)[-_][\w-]{10,}|\bAKIA[A-Z\d]{16}",
            "[secret]",
        ),
        (r"(?i)\b(?:[\da-f]{0,4}:){3,7}[\da-f]{1,4}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b", "[address]"),
        # Long runs of letters and digits: keys, wallets, UUIDs, product keys and three-part tokens.
        (r"(?<![\w+/=-])(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{20,}(?:\.[\w+/=-]+)*", "[secret]"),
        (r"(?<![A-Za-z])(?=(?:[a-z]*[A-Z]){6})(?=[A-Z]*[a-z])[A-Za-z]{24,}", "[secret]"),
        # Seven digits or more, however grouped, unless they are a date: phones, cards and ids.
        (r"(?<!\d)(?<!\d-)(?!\d{4}-\d\d-\d\d\b)[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6,}", "[number]"),
        (
            rf"\b((?i:my name is|my name's|call me|i am|i'm|hi|hey|hello|dear|thanks|thank you|cheers),? )"
            rf"{_CAPITALISED}(?: {_CAPITALISED})?",
            r"\1[name]",
        ),
    )
)
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_SURNAME = re.compile(rf"\[name\](?: {_CAPITALISED}| \[name\])+")


def known_names(authors: Collection[str]) -> frozenset[str]:
    """The words of authors' names, for `redact`."""
    words = {word.casefold() for author in authors for word in _WORD.findall(author)}
    return frozenset(word for word in words - STOP_WORDS if len(word) > 2 and not word.isdigit())


def redact(text: str, names: frozenset[str] = frozenset()) -> str:
    """The text on one line, with a bracketed word in place of each name, address, number or secret."""
    text = normalise(text[:_MOST_READ])
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)

    def unnamed(word: re.Match[str]) -> str:
        folded = word[0].casefold()
        return "[name]" if folded in names or {folded, word[0]} & _GIVEN_NAMES else word[0]

    return _SURNAME.sub("[name]", _WORD.sub(unnamed, text))
