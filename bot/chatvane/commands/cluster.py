"""The analyst's view of a window: its messages, clustered by a method of their choice."""

import csv
import io
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from chatvane import wording
from chatvane.commands import evidence, trend
from chatvane.commands.context import Context, Result
from chatvane.document import Block, File, Table, Text
from chatvane.errors import ChatvaneError
from chatvane.pipeline.vectors import embeddings
from chatvane.records import Post
from chatvane.sources.files import spreadsheet_text
from chatvane.store import counts, posts
from chatvane_analytics.clustering.methods import NOISE, Clusterer, Clustering, Matrix, word_features
from chatvane_analytics.clustering.pictures import pictures
from chatvane_analytics.clustering.recipe import Recipe, recipe
from chatvane_analytics.sentiment.score import KINDS, LABELS
from chatvane_analytics.topics import titles
from chatvane_analytics.topics.conversation import subject_words
from chatvane_analytics.words import prose, stems

# All pairwise distances are held: 100 MB at this size.
_MOST_MESSAGES = 5000
_FEWEST_MESSAGES = 5
_MOST_CLUSTERS = 200


def run(
    ctx: Context,
    method: str = "kmeans",
    vectors: str | None = None,
    distance: str | None = None,
    k: int | None = None,
    choose: str | None = None,
    max_k: int | None = None,
    eps: float | None = None,
) -> Result:
    try:
        plan = recipe(method, vectors, distance)
    except ValueError as error:
        raise ChatvaneError(str(error)) from None
    _check_sizes(method, k, choose, max_k, eps)
    stored = counts.stored(ctx.db, ctx.scope)
    one_in = math.ceil((stored.messages - stored.from_bots) / _MOST_MESSAGES) or 1
    sample = posts.sample(ctx.db, ctx.scope, one_in)[-_MOST_MESSAGES:]
    read = sample if plan.vectors == "labels" else [post for post in sample if subject_words(post.text)]
    data: dict[str, object] = {**plan._asdict(), "k": 0, "clusters": [], "assignments": []}
    if len(read) < _FEWEST_MESSAGES:
        text = Text(
            f"Too few to cluster: {wording.count(len(read), 'message')} with a subject in this window."
        )
        return Result(data, ctx.document("Clusters", [text]))
    if k and k >= len(read):
        raise ChatvaneError(f"--k must be less than the {len(read):,} messages that there are to cluster.")

    clusterer = Clusterer(_features(ctx, plan, read), plan)
    if method == "dbscan":
        found = clusterer.by_density(eps)
        how = f"eps {found.eps:.3g}, {int((found.labels == NOISE).sum()):,} left as noise"
    else:
        choose = choose or "elbow"
        found = clusterer.with_k(k, min(max_k or 20, len(read) // 2), choose)
        how = f"k = {found.k}" + ("" if k else f" by {choose}")
    clusters = _describe(plan, read, found)
    rows = _assignments(read, found)
    how += f". {len(read):,} messages" + (f", from an even sample of one in {one_in}" if one_in > 1 else "")
    blocks: list[Block] = [
        Text(f"{method} on {plan.vectors} vectors, {plan.distance} distance; {how}."),
        _table(clusters),
        *(File(name, content) for name, content in pictures(found, clusterer.coordinates())),
        File("assignments.csv", _csv(rows, read)),
        Text(
            "--output FOLDER saves the pictures and assignments.csv; --output FILE.html saves a page.",
            "small",
        ),
    ]
    data |= {
        "k": len(clusters),
        "eps": found.eps,
        "tried": [{"k": size, "scatter": a, "silhouette": b} for size, (a, b) in found.tried.items()],
        "clusters": clusters,
        "assignments": rows,
    }
    return Result(data, ctx.document("Clusters", blocks))


def _check_sizes(
    method: str, k: int | None, choose: str | None, max_k: int | None, eps: float | None
) -> None:
    if method == "dbscan" and (k, choose, max_k) != (None, None, None):
        raise ChatvaneError("dbscan finds its own number of clusters. Steer it with --eps.")
    if eps is not None and (method != "dbscan" or not 0 < eps < math.inf):
        raise ChatvaneError("--eps is a radius above 0, for --method dbscan.")
    if k is not None and (choose, max_k) != (None, None):
        raise ChatvaneError("Give --k, or have it chosen with --choose and --max-k, but not both.")
    if any(size is not None and not 2 <= size <= _MOST_CLUSTERS for size in (k, max_k)):
        raise ChatvaneError(f"--k and --max-k take a number from 2 to {_MOST_CLUSTERS}.")


def _features(ctx: Context, plan: Recipe, read: Sequence[Post]) -> Matrix:
    if plan.vectors == "labels":
        return np.array([(LABELS.index(p.label), KINDS.index(p.kind), p.complaint >= 0.5) for p in read])
    if plan.vectors != "embedding":
        return word_features(plan.vectors, [stems(p.text) for p in read], [prose(p.text) for p in read])
    if (meanings := embeddings(ctx.db, ctx.config, read)) is None:
        raise ChatvaneError(
            "The embedding model is not here and could not be fetched. "
            "Set models.embeddings to a folder that holds it, or use --vectors tfidf."
        )
    return meanings


def _describe(plan: Recipe, read: Sequence[Post], found: Clustering) -> list[dict[str, Any]]:
    background = titles.Background.of([stems(post.text) for post in read])
    widths = np.zeros(len(read)) if found.silhouettes is None else found.silhouettes
    clusters = []
    for label in range(found.labels.max() + 1):
        rows = np.flatnonzero(found.labels == label)
        own = [read[row] for row in rows[np.argsort(-widths[rows], kind="stable")]]
        if plan.vectors == "labels":
            [(title, _)] = Counter(f"Mostly {post.label}, {post.kind}" for post in own).most_common(1)
        else:
            title = titles.title([post.text for post in own], [post.person for post in own], background)
        mood = evidence.mood(own)
        clusters.append(
            {
                "id": label + 1,
                "title": title,
                "messages": mood.messages,
                "people": mood.people,
                "mood": round(mood.net, 1),
                "silhouette": None if found.silhouettes is None else round(float(widths[rows].mean()), 3),
            }
        )
    return clusters


def _table(clusters: Sequence[dict[str, Any]]) -> Block:
    rows = [
        (
            str(c["id"]), c["title"], f"{c['messages']:,}", f"{c['people']:,}", trend.signed(c["mood"]),
            "" if c["silhouette"] is None else f"{c['silhouette']:.2f}",
        )
        for c in sorted(clusters, key=lambda c: -c["messages"])
    ]  # fmt: skip
    if not rows:
        return Text("Every message is noise at this radius. Try a larger --eps.")
    return Table(("Cluster", "About", "Messages", "People", "Mood", "Silhouette"), rows)


def _assignments(read: Sequence[Post], found: Clustering) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {"message_id": post.id, "cluster": None if label == NOISE else label + 1}
        for post, label in zip(read, found.labels.tolist(), strict=True)
    ]
    if found.mixtures is not None:
        for row, mixture in zip(rows, found.mixtures.astype(float).round(4).tolist(), strict=True):
            row["mixture"] = mixture
    return rows


def _csv(rows: Sequence[dict[str, Any]], read: Sequence[Post]) -> bytes:
    file = io.StringIO()
    shares = [f"share_{number}" for number in range(1, len(rows[0].get("mixture", ())) + 1)]
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["message_id", "cluster", "time", "channel", "label", "kind", "text", *shares])
    for row, post in zip(rows, read, strict=True):
        cells = (
            post.id,
            row["cluster"],
            wording.iso(post.time),
            post.place.channel,
            post.label,
            post.kind,
            post.text,
        )
        writer.writerow([*map(spreadsheet_text.guard, cells), *row.get("mixture", ())])
    # Excel reads UTF-8 only after a byte-order mark.
    return file.getvalue().encode("utf-8-sig", errors="replace")
