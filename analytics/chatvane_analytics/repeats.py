"""Finding the questions that ask the same thing."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import fcluster, linkage

from chatvane_analytics.topics.grouping import cosine_distances, similarity
from chatvane_analytics.topics.reports import by_typicality
from chatvane_analytics.topics.space import Vectors, count_terms, tf_idf, word_vectors
from chatvane_analytics.words import stems

# Stricter than for issues, since one answer has to serve everybody in a group.
_SAME_BY_MEANING, _SAME_BY_WORDS = 0.46, 0.25
MOST_TEXTS = 2000
"""Grouping is quadratic in the texts."""


def group(texts: Sequence[str], meanings: Vectors | None) -> list[list[int]]:
    """Sets of indexes, each with its most typical text first. Without `meanings`, it goes by words."""
    if len(texts) < 2:
        return [[at] for at in range(len(texts))]
    documents = list(map(stems, texts))
    threshold = _SAME_BY_WORDS if meanings is None else _SAME_BY_MEANING
    meanings = word_vectors(documents) if meanings is None else meanings
    distances = cosine_distances(similarity(meanings, tf_idf(count_terms(documents)[0])))
    sets = defaultdict(list)
    for at, label in enumerate(fcluster(linkage(distances, "average"), 1 - threshold, "distance")):
        sets[label].append(at)
    return [[rows[at] for at in by_typicality(meanings[rows])] for rows in sets.values()]
