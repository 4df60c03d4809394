"""What the renderers share: which links and characters are safe, and how much of a quote shows."""

import re
from datetime import tzinfo
from urllib.parse import quote

from chatvane import wording
from chatvane.document import Line, Quote, Span, span_words, words_of

QUOTE_LENGTH = 240
MOST_LINKS = 3

# Control codes would drive a terminal, and direction overrides would reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Discord shows these as a name or a picture. Anywhere else they would be a long number.
_CODES = re.compile(r"<(?:(@&)|(@)!?|(#)|a?(:\w+:))\d+>")
_CODE_NAMES = {"@&": "@role", "@": "@member", "#": "#channel"}


def printable(text: str) -> str:
    """The text on one line, without control codes."""
    return _UNPRINTABLE.sub("", re.sub(r"\s+", " ", text))


def safe_url(url: str | None) -> str | None:
    """A web address with nothing in it that could end a link. Any other kind of address is None."""
    if url is None or not url.lower().startswith(("https://", "http://")):
        return None
    return quote(url, safe="%/:=&?~#+!$,;@", errors="replace")


def excerpt(message: Quote, length: int = QUOTE_LENGTH) -> str:
    return printable(wording.shorten(_CODES.sub(_code_name, message.text), length))


def _code_name(code: re.Match[str]) -> str:
    sign = code[code.lastindex or 0]
    return _CODE_NAMES.get(sign, sign)


def span_text(span: Span, zone: tzinfo) -> str:
    return printable(span_words(span, zone))


def plain(line: Line, zone: tzinfo) -> str:
    return printable(words_of(line, zone))


def number(value: float | None, unit: str = "") -> str:
    if value is None:
        return "no data"
    return f"{round(value, 1) if abs(value) < 100 else round(value):,.10g}{unit}"
