"""The conversations of a window that a returning member would most want to know of."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from chatvane_analytics.topics.conversation import Remark, is_reply, parents
from chatvane_analytics.topics.space import Vectors, unit
from chatvane_analytics.words import prose

# A conversation that has been quiet this long is over, unless somebody replies to it.
_QUIET_SECONDS = 3 * 3600
_MOST_OPEN = 30
# Cosines are given as shares of the one at which two messages are about the same thing.
_SAME_BY_MEANING, _SAME_BY_WORDS = 0.45, 0.2
# A message straight after another needs less in common with it. This fades over a few minutes.
_JUST_AFTER, _FADES_SECONDS = 0.38, 600
# Below this, a reply to a message changes the subject.
_REPLY_STRAYS = 0.35
_SAME_STORY = 1.4
_MOST_RANKED = 200
_STRETCH = 60
# Each further point from one place counts for this much less.
_SAME_PLACE_AGAIN = 0.8
# A quote of about this many characters stands alone and fits a few lines.
_GOOD_LENGTH = 170


class Point(NamedTuple):
    telling: list[int]
    """The remarks that tell it, the best first."""
    members: list[int]
    """Those and the short replies to them, in order of time."""


class Window(NamedTuple):
    remarks: Sequence[Remark]
    """In order of time."""
    reactions: Sequence[int]
    vectors: Vectors
    """A unit row for each remark that has a subject, and zeros for the rest."""
    by_meaning: bool
    """The rows are embeddings, not TF-IDF."""


def liveliest(remarks: Sequence[Remark], reactions: Sequence[int], limit: int) -> list[int]:
    """The indexes, in order, of at most `limit` remarks from the stretches of chat that drew most people."""
    hours = defaultdict(list)
    for at, remark in enumerate(remarks):
        hours[remark.place, remark.time // 3600].append(at)
    stretches = [
        rows[start : start + _STRETCH] for rows in hours.values() for start in range(0, len(rows), _STRETCH)
    ]
    stretches.sort(
        key=lambda rows: (
            -len({remarks[at].person for at in rows}) - math.sqrt(max(reactions[at] for at in rows))
        )
    )
    return sorted([at for rows in stretches for at in rows][:limit])


def points(window: Window, limit: int) -> list[Point]:
    """The conversations that drew the most people and reactions, each about something different."""
    same = _SAME_BY_MEANING if window.by_meaning else _SAME_BY_WORDS
    answered = parents(window.remarks)
    found = sorted(_conversations(window, answered, same), key=lambda rows: -_weight(window, rows))
    stories = _join(window.vectors, found[:_MOST_RANKED], _SAME_STORY * same)
    replies = Counter(answered[at] for at, remark in enumerate(window.remarks) if remark.reply_to)
    weights = [_weight(window, rows) for rows in stories]
    homes = [window.remarks[rows[0]].place for rows in stories]
    chosen = []
    for _ in range(min(limit, len(stories))):
        best = int(np.argmax(weights))
        chosen.append(Point(_tell(window, stories[best], replies), stories[best]))
        weights = [
            w * (_SAME_PLACE_AGAIN if h == homes[best] else 1) for w, h in zip(weights, homes, strict=True)
        ]
        weights[best] = -math.inf
    return chosen


def _conversations(window: Window, answered: Sequence[int | None], same: float) -> list[list[int]]:
    """Each message joins what it replies to, else the likest conversation open in its place, else none."""
    found: list[list[int]] = []
    totals: list[Vectors] = []
    homes: dict[int | None, int] = {}
    opened: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, (remark, vector) in enumerate(zip(window.remarks, window.vectors, strict=True)):
        home = homes.get(answered[at])
        if vector.any():
            if home is None or not remark.reply_to or _cosine(totals[home], vector) < _REPLY_STRAYS * same:
                quiet = {n: remark.time - window.remarks[found[n][-1]].time for n in opened[remark.place]}
                fits = {
                    n: _cosine(totals[n], vector) / same + _JUST_AFTER * math.exp(-seconds / _FADES_SECONDS)
                    for n, seconds in quiet.items()
                    if seconds < _QUIET_SECONDS
                }
                home = max(fits, key=fits.__getitem__) if fits and max(fits.values()) >= 1 else None
                opened[remark.place] = list(fits)[-_MOST_OPEN:]
            if home is None:
                home = len(found)
                found.append([])
                totals.append(np.zeros_like(vector))
            totals[home] += vector
            if home not in opened[remark.place]:
                opened[remark.place].append(home)
        elif not (remark.reply_to or is_reply(remark.text)):
            continue
        if home is not None:
            homes[at] = home
            found[home].append(at)
    return found


def _cosine(total: Vectors, vector: Vectors) -> float:
    return float(total @ vector) / max(float(np.linalg.norm(total)), 1e-6)


def _join(vectors: Vectors, conversations: Sequence[list[int]], same: float) -> list[list[int]]:
    """One event is often talked of in several places, or taken up again later."""
    if not conversations:
        return []
    centres = unit(np.array([vectors[rows].sum(axis=0) for rows in conversations]))
    alike = centres @ centres.T
    stories: dict[int, list[int]] = {}
    for number, rows in enumerate(conversations):
        closest = max(stories, key=lambda first: alike[number, first], default=number)
        stories.setdefault(closest if alike[number, closest] >= same else number, []).extend(rows)
    return [sorted(rows) for rows in stories.values()]


def _weight(window: Window, rows: Sequence[int]) -> float:
    """In people. A reaction is cheap, and a long exchange counts a little more than a short one."""
    people = {window.remarks[at].person for at in rows}
    said = {window.remarks[at].text for at in rows if window.vectors[at].any()}
    reactions = max(window.reactions[at] for at in rows)
    return len(people) + math.sqrt(reactions) + 0.7 * math.log(min(len(said), 5 * len(people)))


def _tell(window: Window, rows: Sequence[int], replies: Counter[int | None]) -> list[int]:
    """The messages that are central, were answered or reacted to, and make sense alone."""
    rows = [at for at in rows if window.vectors[at].any()]
    centre = window.vectors[rows].sum(axis=0)

    def merit(at: int) -> float:
        remark = window.remarks[at]
        noticed = 0.12 * math.log1p(window.reactions[at]) + 0.08 * math.log1p(replies[at])
        alone = 0.08 * (at == rows[0]) + 0.08 * (remark.reply_to is None)
        awkward = 0.08 * abs(math.log(len(prose(remark.text)) / _GOOD_LENGTH))
        return _cosine(centre, window.vectors[at]) + noticed + alone - awkward

    return sorted(rows, key=merit, reverse=True)
