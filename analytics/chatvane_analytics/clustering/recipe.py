"""Which vectors and distances each clustering method can work with."""

from typing import NamedTuple

# The first of each is the default.
_MEANS = ("cosine", "euclidean")
_ANY = ("cosine", "euclidean", "manhattan", "hamming")
_DISTANCES = {
    "kmeans": _MEANS,
    "ward": _MEANS,
    "gmm": _MEANS,
    "average": _ANY,
    "divisive": _ANY,
    "dbscan": _ANY,
    "lda": ("cosine",),
}


class Recipe(NamedTuple):
    method: str
    vectors: str
    distance: str


def recipe(method: str, vectors: str | None, distance: str | None) -> Recipe:
    """Fills in the defaults. A ValueError says why a combination has no meaning, and what has."""
    distance = distance or ("hamming" if vectors == "labels" else _DISTANCES[method][0])
    vectors = vectors or ("labels" if distance == "hamming" else "count" if method == "lda" else "tfidf")
    if method == "lda" and (vectors != "count" or distance != "cosine"):
        raise ValueError(
            "lda models counts of words, and uses no distance. Leave out --vectors and --distance."
        )
    if distance not in _DISTANCES[method]:
        raise ValueError(
            f"{method} works with means, which suit only euclidean and cosine distance. "
            f"For {distance}, use --method average, divisive or dbscan."
        )
    if (vectors == "labels") != (distance == "hamming"):
        raise ValueError(
            "Hamming distance counts differing sentiment labels, and labels have no other distance. "
            "Use --vectors labels with --distance hamming, or neither."
        )
    return Recipe(method, vectors, distance)
