"""What a chat message is doing: raising a subject, answering somebody, or only being polite."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from chatvane_analytics.text import SYSTEM_NOTICE
from chatvane_analytics.words import MAX_CHARACTERS, prose, stems, vague_stems

# A message that follows another in its place this closely is taken to answer it.
_FOLLOWS_SECONDS = 10 * 60
_BOT_COMMAND = re.compile(r"\s*(?:[!/$.?;%+]{1,2}|[a-z]{1,3}!)[a-zA-Z][\w-]*(?:\s+\S+){0,4}\s*")
_CODE_MARKS = re.compile(r"[{}\[\]=;\\|_<>]|\w\(|\d:\d\d:\d")
_GREETING = re.compile(
    r"\W*(?:hi+|hey+|heya|hiya|hello+|howdy|yo|sup|gm|gn|bye|cya|greetings|welcome|see (?:you|ya)"
    r"|(?:good ?)?(?:morning|afternoon|evening|night)|happy (?:new year|birthday|holidays|\w+day)"
    r"|merry christmas|have a (?:good|great|nice)|how(?:'s| is| are) (?:it|you|every))\b",
    re.IGNORECASE,
)
_WELL_WISHING = re.compile(r"\W*(?:happy|merry|welcome|thanks?|thx|congrat\w+)\b", re.IGNORECASE)
_PLEASANTRIES = frozenset(
    stems("new year birthday holidays merry christmas weekend week chat gang fam team server lovely")
    + stems("monday tuesday wednesday thursday friday saturday sunday")
)
_ANY_FAULT = frozenset(stems("broken broke bug buggy error fail fix weird strange odd unfortunately result"))
_ME_TOO = re.compile(
    r"""\W*(?:(?:yes|yeah|yep|yup|ugh|lol|oh|ok|and)\W+)*(?:
        \+1 | same(?:\ here|\ for\ (?:me|us)|\ to\ me|(?=\W*$)|(?=\ (?:on|with|in)\b)|(?=[,.!]))
      | (?:me|mine|us|here)\ (?:too|as\ well|neither) | ditto | seconded | (?:i\ )?second\ (?:this|that)
      | (?:i\ )?can\ confirm | (?:i\ )?(?:want|need|would\ love)\ (?:this|that)\ too
      | (?:(?!not\b)\w+(?:'\w+)?\ ){0,4}same\ (?:issue|problem|error|thing|bug|boat)
      | (?:\w+(?:'\w+)?\ ){0,2}(?:happen\w+|getting|seeing|having|have|get|got)
        \ (?:this|that|it|to\ me|for\ me|here)(?:\ (?:issue|problem|error|bug))?\ (?:too|as\ well)
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)


class Remark(NamedTuple):
    text: str
    person: str
    time: float
    place: Hashable
    id: str
    reply_to: str | None = None


def subject_words(text: str) -> list[str]:
    """The stems of a message that can raise a subject; none for greetings, code, commands and quips."""
    return list(_subject_words(text[:MAX_CHARACTERS]))


# Topics, issues and waiting questions each read the same weeks, and a digest needs all three.
@lru_cache(maxsize=1 << 14)
def _subject_words(text: str) -> list[str]:
    if _BOT_COMMAND.fullmatch(text) or SYSTEM_NOTICE.fullmatch(text):
        return []
    plain = prose(text)
    length = max(len(plain.split()), len(plain) // 12)
    marks = len(_CODE_MARKS.findall(plain))
    if marks >= 4 and marks > 0.5 * length:
        return []
    found = stems(plain)
    # "Hi" may come before anything, but after "welcome" or "thanks" one more word is somebody's name.
    spare = 1 if _WELL_WISHING.match(plain) else 0 if _GREETING.match(plain) else -1
    if len(set(found) - _PLEASANTRIES) <= spare:
        return []
    return found if len(set(found)) + length >= 4 and not (len(found) < 3 and is_me_too(plain)) else []


def report_words(text: str) -> list[str]:
    """As `subject_words`, but none for a report that doesn't say of what, such as "still broken for me"."""
    found = subject_words(text)
    particular = set(found) - vague_stems() - _ANY_FAULT
    return found if len(particular) >= (3 if is_me_too(text) else 1) else []


def is_reply(text: str) -> bool:
    """Whether a message without a subject may answer the one before it."""
    automatic = _BOT_COMMAND.fullmatch(text) or SYSTEM_NOTICE.fullmatch(text)
    return not (_GREETING.match(text) or automatic) and bool(prose(text))


def is_me_too(text: str) -> bool:
    return bool(_ME_TOO.match(prose(text[:200])))


def parents(remarks: Sequence[Remark]) -> list[int | None]:
    """For remarks in order of time, the index of the earlier one that each answers, if any."""
    by_id: dict[tuple[Hashable, str | None], int] = {}
    latest: dict[Hashable, int] = {}
    found = []
    for at, remark in enumerate(remarks):
        if remark.reply_to is not None:
            # A thread's first reply answers a message in its channel.
            parent = by_id.get((remark.place, remark.reply_to), by_id.get((None, remark.reply_to)))
        else:
            parent = latest.get(remark.place)
            if parent is not None and remark.time - remarks[parent].time > _FOLLOWS_SECONDS:
                parent = None
        found.append(parent)
        by_id[remark.place, remark.id] = by_id[None, remark.id] = latest[remark.place] = at
    return found
