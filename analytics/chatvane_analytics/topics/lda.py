"""Latent Dirichlet allocation that starts from found groups, to learn which words belong to each.

A message is a mixture of topics, so a topic isn't credited with words that its messages borrow from
another. Starting from the groups keeps the two numbered alike, and needs few rounds and no seed.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chatvane_analytics.topics.space import Labels, Vectors

_ROUNDS = 3
# Dirichlet priors, in words: a message leans to its own group, and has little of any other.
_OWN_TOPIC, _OTHER_TOPICS, _WORD_PRIOR = 1.0, 0.5, 0.01
_BLOCK = 8192


class Model(NamedTuple):
    mixtures: Vectors
    """For each message, the share of each topic."""
    word_counts: Vectors
    """For each word, how many of its uses each topic accounts for."""


def fit(counts: csr_array, labels: Labels) -> Model:
    """Expectation maximisation over the word counts of labelled messages."""
    topics = int(labels.max()) + 1
    own = np.eye(topics, dtype=np.float32)[labels]
    prior = _OWN_TOPIC * own + np.float32(_OTHER_TOPICS / topics)
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    mixtures, word_counts = prior, counts.T @ own
    for _ in range(_ROUNDS):
        chances = word_counts + np.float32(_WORD_PRIOR)
        chances /= chances.sum(axis=0)
        surprise = counts.copy()
        for start in range(0, counts.nnz, _BLOCK):
            part = slice(start, start + _BLOCK)
            surprise.data[part] /= np.einsum("ij,ij->i", mixtures[rows[part]], chances[counts.indices[part]])
        word_counts = chances * (surprise.T @ mixtures)
        mixtures = mixtures * (surprise @ chances) + prior
    return Model(mixtures / mixtures.sum(axis=1, keepdims=True), word_counts)


def keywords(word_counts: Vectors, limit: int) -> list[list[int]]:
    """For each topic, the words that it uses both often and more than other topics do, best first."""
    merit = word_counts * np.sqrt(word_counts / np.maximum(word_counts.sum(axis=1, keepdims=True), 1e-9))
    ranked = (np.argsort(-column, kind="stable")[:limit] for column in merit.T)
    # A word that came up once says nothing of a group.
    return [[int(w) for w in best if word_counts[w, topic] > 1.2] for topic, best in enumerate(ranked)]
