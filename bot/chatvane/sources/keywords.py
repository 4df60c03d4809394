"""Whether a post mentions one of the chosen words."""

import re
from collections.abc import Callable, Sequence

# A letter of a script that puts spaces between words. From Thai onward, most don't.
_LETTER = r"[^\W\u0e00-\u1dff\u2e80-\uffff]"


def matcher(keywords: Sequence[str]) -> Callable[[str], bool]:
    """Whole words and phrases in any letter case: `vane` finds `#Vane` and `vane's`, but not `vanes`."""
    if not keywords:
        return lambda text: False
    pattern = re.compile("|".join(_pattern(_folded(keyword)) for keyword in keywords))
    return lambda text: pattern.search(_folded(text)) is not None


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def _pattern(keyword: str) -> str:
    first, *rest = (re.escape(word) for word in keyword.split())
    # The test of what comes before follows the first word, which lets the search skip ahead to its letters.
    start = f"(?<!{_LETTER}{first})" if re.match(_LETTER, keyword) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, keyword[-1]) else ""
    return r"\s+".join([first + start, *rest]) + end
