"""From a window's messages to its topics."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chatvane_analytics.topics import continuity, grouping, lda
from chatvane_analytics.topics.conversation import Remark, is_reply, parents, subject_words
from chatvane_analytics.topics.space import (
    Labels,
    Vectors,
    count_terms,
    latent_vectors,
    tf_idf,
    unit,
    word_vectors,
)
from chatvane_analytics.topics.titles import Background
from chatvane_analytics.words import vague_stems

# Finding neighbours is quadratic. Past this many messages, the rest join the nearest group.
_MOST_CLUSTERED = 8000
# How much of a message's vector comes from those that it answers and that answer it.
_CONTEXT = 0.3
# Mean cosine between a group's messages. Real chat cut in a few parts gives 0.1 to 0.15, and its
# recognisable subjects 0.25 to 0.45.
_COHESIVE, _TIGHT = 0.25, 0.5
_KEYWORDS = 8
# Without embeddings. More axes than this split broad subjects by their single words.
_LATENT_AXES = 40
# In chat, small talk forms groups too. Those share no vocabulary: their first three keywords are in
# under half of their messages.
_LEAST_COVERED = 0.5
# In fewer messages than this, chance alone makes groups.
_SMALL_GROUP = 20
_MOST_BY_ONE = 0.8
# Groups that are this alike would get much the same title.
_INDISTINCT, _INDISTINCT_COPIES = 0.85, 0.35
# Without embeddings, two messages on one subject are about half as alike.
_BY_WORDS = 0.5
# An example of about this many characters makes sense alone and is quoted whole.
_GOOD_LENGTH = 110


class Group(NamedTuple):
    label: int
    typical: list[int]
    """The remarks that speak of it themselves, the most typical first."""
    members: list[int]
    """Those, their repeats and the short replies to them, in order of time."""
    keywords: list[str]
    """Stems."""


class Survey:
    """Remarks in order of time. `embed` gives the vectors of those at some indexes, or None."""

    def __init__(self, remarks: Sequence[Remark], embed: Callable[[list[int]], Vectors | None]) -> None:
        self._remarks = remarks
        self.stems = [subject_words(remark.text) for remark in remarks]
        self._parents = parents(remarks)
        firsts: dict[tuple[str, str], int] = {}
        self._original = {
            at: firsts.setdefault((remarks[at].person, " ".join(sorted(set(found)))), at)
            for at, found in enumerate(self.stems)
            if found
        }
        # In this order, the first rows are a fair sample that a few more messages hardly change.
        self._rows = sorted(firsts.values(), key=lambda at: zlib.crc32(remarks[at].text.encode()))
        self.clustered = self._rows[:_MOST_CLUSTERED]
        """The indexes of the remarks that `partition` labels."""
        documents = [self.stems[at] for at in self._rows]
        self.background = Background.of(documents)
        self._counts, self._terms = count_terms(documents[:_MOST_CLUSTERED])
        meanings = embed(self._rows)
        self._meanings = word_vectors(documents) if meanings is None else meanings
        self._embedded = meanings is not None
        self._links = self._conversation_links()

    def _conversation_links(self) -> csr_array | None:
        """Which rows answer each other. None where the remarks stand alone, as reviews or tickets do."""
        row = {at: number for number, at in enumerate(self._rows)}
        pairs = [(at, parent) for at in self._rows if (parent := self._parents[at]) in row]
        remarks = self._remarks
        # People in conversation reply, and write twice running. A table's rows only follow each other.
        sure = sum(bool(remarks[a].reply_to) or remarks[a].person == remarks[b].person for a, b in pairs)
        if sure <= 0.1 * len(self._rows):
            return None
        ends = np.array([(row[a], row[b]) for a, b in pairs])
        links = csr_array((np.ones(len(ends), np.float32), tuple(ends.T)), (len(row), len(row)))
        return links + links.T

    def partition(self, former: Sequence[int]) -> Labels:
        """A group for each clustered remark. `former` is its group in an earlier run, or UNSEEN."""
        count = len(self.clustered)
        if count < 4:
            return np.zeros(count, np.intp)
        meanings, words = self._meanings[:count], tf_idf(self._counts)
        if not self._embedded and min(words.shape) > 5 * _LATENT_AXES:
            meanings = latent_vectors(words, _LATENT_AXES)
        elif self._links is not None:
            meanings = unit(meanings + _CONTEXT * unit(self._links[:count] @ self._meanings))
        smoothed = grouping.smooth(meanings, words)
        labels = grouping.group(smoothed)
        # The clearest cut of real chat parts only its languages. Its subjects shade into each other,
        # and number about the square root of its messages.
        fewest = min(round(1.2 * count**0.5) if self._links is not None else 6, count // 12)
        largest = self._meanings[:count][labels == np.bincount(labels).argmax()]
        if labels.max() + 1 < fewest and _closeness(largest)[1] < _COHESIVE:
            labels = grouping.group(smoothed, fewest, fewest if self._links is not None else count)
        ratio = (_INDISTINCT_COPIES if smoothed.copied else _INDISTINCT) * (
            1 if self._embedded else _BY_WORDS
        )
        labels = grouping.join(self._meanings[:count], labels, ratio, copied=smoothed.copied)
        return continuity.carry_on(smoothed.vectors, labels, np.array(former, np.intp))

    def groups(self, labels: Labels) -> list[Group]:
        """The groups of a partition that have a subject."""
        if not len(labels):
            return []
        model = lda.fit(self._counts, labels)
        centres = unit(grouping.totals(self._meanings[: len(labels)], labels))
        everyone = np.concatenate([labels, grouping.nearest(self._meanings[len(labels) :], centres)])
        shares = np.zeros(len(everyone), np.float32)
        shares[: len(labels)] = model.mixtures[np.arange(len(labels)), labels]
        found = []
        for label, columns in enumerate(lda.keywords(model.word_counts, _KEYWORDS)):
            keywords = [self._terms[c] for c in columns if self._terms[c] not in vague_stems()]
            if typical := self._typical(np.flatnonzero(everyone == label), keywords, shares):
                found.append(Group(label, typical, [], keywords))
        members = self._members({at: group.label for group in found for at in group.typical})
        return [group._replace(members=members[group.label]) for group in found]

    def _typical(self, rows: Labels, keywords: list[str], shares: Vectors) -> list[int]:
        """The remarks of a group that belong in it, best first. None if the group has no subject."""
        closeness, cohesion = _closeness(self._meanings[rows])
        stems = [set(self.stems[self._rows[row]]) for row in rows]
        belongs = np.ones(len(rows), bool)
        if self._links is not None or len(rows) < _SMALL_GROUP:
            enough = _TIGHT if self._links is not None else _COHESIVE
            covered = np.mean([not found.isdisjoint(keywords[:3]) for found in stems])
            if not keywords or (covered < _LEAST_COVERED and cohesion < enough):
                return []
            belongs = (closeness >= enough) | [not found.isdisjoint(keywords) for found in stems]
        lengths = np.array([len(self._remarks[self._rows[row]].text) for row in rows])
        awkward = np.abs(np.log(lengths / _GOOD_LENGTH))
        order = np.argsort(0.1 * awkward - closeness - 0.2 * shares[rows], kind="stable")
        typical = [self._rows[row] for row in rows[order[belongs[order]]]]
        voices = Counter(self._remarks[at].person for at in typical)
        return typical if len(voices) > 1 and max(voices.values()) <= _MOST_BY_ONE * len(typical) else []

    def _members(self, labels: dict[int, int]) -> dict[int, list[int]]:
        members = defaultdict(list)
        for at, remark in enumerate(self._remarks):
            source = self._original.get(at)
            follows = self._links is not None and self._parents[at] in self._original
            if source is None and (remark.reply_to or (follows and is_reply(remark.text))):
                source = self._parents[at]
            if source in labels:
                labels[at] = labels[source]
                members[labels[at]].append(at)
        return members


def _closeness(vectors: Vectors) -> tuple[Vectors, float]:
    """Each row's cosine with the centre of the others, and the mean cosine between two rows."""
    total = vectors.sum(axis=0)
    with_others = vectors @ total - 1
    lengths = np.sqrt(np.maximum(total @ total - 2 * with_others - 1, 1e-6))
    return with_others / lengths, float(with_others.mean()) / max(len(vectors) - 1, 1)
