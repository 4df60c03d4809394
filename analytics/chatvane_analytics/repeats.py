"""Finding the questions that ask the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from chatvane_analytics.topics import titles
from chatvane_analytics.topics.grouping import cosine_distances, similarity
from chatvane_analytics.topics.reports import by_typicality
from chatvane_analytics.topics.space import Vectors, count_terms, tf_idf, word_vectors
from chatvane_analytics.words import prose, stems, vague_stems

# Stricter than for issues, since one answer has to serve everybody in a group.
_SAME_BY_MEANING, _SAME_BY_WORDS = 0.46, 0.25
# In cosine. On real chat, true repeats stood 0.15 to 0.4 apart, and mere shared subjects 0.07 to 0.14.
_MARGIN = 0.15
_QUESTION = re.compile(r"(?:^|(?<=[.!?])\s|\n)((?:[^.!?\n]|\.\S)+\?)")
_LONGEST = 110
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
    found = []
    for rows in sets.values():
        same = _sharing_a_word(rows, documents)
        found.append([same[at] for at in by_typicality(meanings[same], [0] * len(same))])
        found += ([row] for row in rows if row not in same)
    return found


def _sharing_a_word(rows: list[int], documents: Sequence[Sequence[str]]) -> list[int]:
    """Embeddings also draw together what shares only a language or a manner. If most of the rows share a
    word, the rest are taken to mean it too."""
    held = Counter(word for row in rows for word in sorted(set(documents[row]) - vague_stems()))
    key = max(held, key=lambda word: held[word], default=None)
    same = [row for row in rows if key in documents[row]]
    return rows if 3 * len(same) >= 2 * len(rows) else same or rows[:1]


def stands_out(rows: Sequence[int], meanings: Vectors) -> bool:
    """Whether two or more rows are clearly more like each other than like the nearest other questions.
    Different questions about one product are not."""
    alike = meanings @ meanings[rows].mean(axis=0)
    inside = (alike[rows].sum() - 1) / (len(rows) - 1)
    nearest = np.sort(np.delete(alike, rows))[-max(3, len(alike) // 50) :]
    return not len(nearest) or bool(inside - nearest.mean() >= _MARGIN)


def wording(texts: Sequence[str]) -> str:
    """The whole sentence that best asks what the texts share. Put the most typical first."""
    held = Counter(word for text in texts for word in set(stems(text)) - vague_stems())

    def merit(sentence: str) -> float:
        return sum(held[word] - 1 for word in set(stems(sentence)) if word in held) / (len(sentence) + 150)

    sentences = (found.strip() for text in texts[:30] for found in _QUESTION.findall(prose(text)))
    best = max((sentence for sentence in sentences if len(sentence) <= _LONGEST), key=merit, default="")
    return best if merit(best) else titles.symptom(texts)
