"""Sorting problem reports and requests into issues. A report that has an issue keeps it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from chatvane_analytics.topics.grouping import cosine_distances, similarity
from chatvane_analytics.topics.space import Vectors, count_terms, tf_idf, unit, word_vectors

# The mean similarity at which two sets of reports are one issue, by meaning and by words alone.
_SAME_BY_MEANING, _SAME_BY_WORDS = 0.35, 0.15
# As shares of that threshold.
_SAME_CONVERSATION, _OTHER_KIND = 0.3, 0.15
_CONVERSATION_SECONDS = 3600
# The mean of the chatter is trusted half at this many messages.
_CENTRING, _ENOUGH_CHATTER = 1.0, 30


class Report(NamedTuple):
    stems: list[str]
    request: bool
    place: Hashable
    time: float
    issue: int | None


class Sorted(NamedTuple):
    joined: dict[int, list[int]]
    """For known issues, the indexes of their new reports."""
    others: list[list[int]]
    """Sets of like reports that fit no known issue, most of them sets of one."""


def sort(reports: Sequence[Report], meanings: Vectors | None) -> Sorted:
    """Average linkage, in which a known issue's reports start as one. Quadratic in the reports."""
    if len(reports) < 2:
        return Sorted({}, [[at] for at, report in enumerate(reports) if report.issue is None])
    threshold = _SAME_BY_WORDS if meanings is None else _SAME_BY_MEANING
    alike = _likeness(reports, meanings, threshold)
    issues = np.array([report.issue or 0 for report in reports])
    alike[(issues[:, None] == issues) & (issues > 0)] = 1
    labels = fcluster(linkage(cosine_distances(alike), "average"), 1 - threshold, "distance")
    sets = defaultdict(list)
    for at, label in enumerate(labels):
        sets[label].append(at)
    joined, others = defaultdict(list), []
    for members in sets.values():
        known = [at for at in members if issues[at]]
        if not known:
            others.append(members)
        for at in members:
            if known and not issues[at]:
                joined[int(issues[known[alike[at, known].argmax()]])].append(at)
    return Sorted(dict(joined), others)


def _likeness(reports: Sequence[Report], meanings: Vectors | None, threshold: float) -> Vectors:
    documents = [report.stems for report in reports]
    meanings = word_vectors(documents) if meanings is None else meanings
    alike = similarity(meanings, tf_idf(count_terms(documents)[0]))
    requests = np.array([report.request for report in reports])
    alike[requests[:, None] != requests] -= _OTHER_KIND * threshold
    by_place = defaultdict(list)
    for at, report in enumerate(reports):
        by_place[report.place].append(at)
    for rows in by_place.values():
        times = np.array([reports[at].time for at in rows])
        close = np.abs(times[:, None] - times) < _CONVERSATION_SECONDS
        alike[np.ix_(rows, rows)] += np.float32(_SAME_CONVERSATION * threshold) * close
    return alike


def beyond_chatter(meanings: Vectors, chatter: Vectors) -> Vectors:
    """The reports less what any message of their community has, such as the product's name."""
    return unit(meanings - _CENTRING * chatter.sum(axis=0) / (len(chatter) + _ENOUGH_CHATTER))


def by_typicality(vectors: Vectors, bonuses: Sequence[float]) -> list[int]:
    """Row numbers, by cosine with the rows' centre plus a bonus, the highest first."""
    merits = vectors @ unit(vectors.sum(axis=0, keepdims=True))[0] + bonuses
    return [int(row) for row in np.argsort(-merits, kind="stable")]
