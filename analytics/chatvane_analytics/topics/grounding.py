"""Checking a text that an LLM wrote against the messages that it was written from."""

import re
from collections.abc import Sequence

from chatvane_analytics.words import stems

_ADDRESS_OR_PING = re.compile(r"://|www\.|\]\(|\w\.[a-z]{2,}/|(?<!\w)@\w|<[@#]", re.IGNORECASE)
_DOMAIN = re.compile(r"\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b")
_QUOTATION = re.compile(r"[\"“]([^\"“”]+)[\"”]")
# A paraphrase keeps at least the names of things.
_LEAST_SHARED = 0.2


def is_grounded(written: str, sources: Sequence[str]) -> bool:
    """It holds no link or mention, quotes and names only what the sources do, and shares their words."""
    said = " ".join(" ".join(sources).split()).casefold().replace("’", "'")
    literal = [*_QUOTATION.findall(written.replace("’", "'")), *_DOMAIN.findall(written)]
    if _ADDRESS_OR_PING.search(written) or any(part.casefold().strip(".,") not in said for part in literal):
        return False
    roots = set(stems(written))
    shared = roots.intersection(root for source in sources for root in stems(source))
    return bool(shared) and len(shared) >= _LEAST_SHARED * len(roots)
