"""A clustering as PNG pictures. Clusters are shown by number, counted from 1."""

import io
from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import dendrogram

from chatvane_analytics.clustering.methods import NOISE, Clustering
from chatvane_analytics.topics.space import Labels, Vectors

_INK, _ACCENT, _NOISE = "#1f2733", "#d9730d", "#c9ced6"


def pictures(found: Clustering, coordinates: Vectors) -> Iterator[tuple[str, bytes]]:
    """Each picture that the method has, with its file name."""
    yield "map.png", _png(_map(found.labels, coordinates))
    if len(found.tried) > 1:
        yield "elbow.png", _png(_elbow(found))
    if found.silhouettes is not None:
        yield "silhouette.png", _png(_silhouette(found.labels, found.silhouettes))
    if found.tree is not None and found.branches is not None:
        axes = _axes(
            "The top of the dendrogram", "The cluster that each branch lies in", "Height of the split"
        )
        names = [str(label + 1) for label in found.branches]
        dendrogram(
            found.tree,
            labels=names,
            ax=axes,
            leaf_rotation=0,
            leaf_font_size=8,
            link_color_func=lambda _: _INK,
        )
        yield "dendrogram.png", _png(axes)


def _axes(title: str, across: str, up: str) -> Axes:
    axes = Figure((8, 5.5), 120, layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.set_title(title, loc="left", weight="bold", color=_INK)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _png(axes: Axes) -> bytes:
    picture = io.BytesIO()
    axes.figure.canvas.print_figure(picture, format="png")
    return picture.getvalue()


def _colour(label: int) -> tuple[float, float, float, float] | str:
    # The palette alternates dark and light shades of one hue; the dark ones go first.
    return _NOISE if label == NOISE else colormaps["tab20"](2 * label % 20 + label // 10 % 2)


def _map(labels: Labels, coordinates: Vectors) -> Axes:
    axes = _axes("Messages, and each cluster's centroid", "First principal axis", "Second principal axis")
    for label in np.unique(labels).tolist():
        points = coordinates[labels == label]
        axes.scatter(points[:, 0], points[:, 1], s=12, color=_colour(label), alpha=0.55, linewidths=0)
        if label != NOISE:
            ring = {"boxstyle": "circle", "facecolor": "white", "edgecolor": _colour(label), "linewidth": 2}
            across, up = points.mean(axis=0)
            axes.text(across, up, str(label + 1), ha="center", va="center", size=8, bbox=ring)
    return axes


def _elbow(found: Clustering) -> Axes:
    axes = _axes("Choosing k", "Clusters (k)", "Sum of squares within clusters")
    scatters, widths = zip(*found.tried.values(), strict=True)
    axes.plot(list(found.tried), scatters, "o-", color=_INK)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.axvline(found.k, color=_NOISE, ls="--", zorder=0)
    other = axes.twinx()
    other.plot(list(found.tried), widths, "s-", color=_ACCENT)
    other.set_ylabel("Mean silhouette", color=_ACCENT)
    other.spines["top"].set_visible(False)
    return axes


def _silhouette(labels: Labels, widths: Vectors) -> Axes:
    axes = _axes("Each message's silhouette", "Silhouette (the dashed line is the mean)", "Cluster")
    top, middles = 0.0, []
    for label in range(labels.max() + 1):
        own = np.sort(widths[labels == label])[::-1]
        axes.stairs(
            own, top + np.arange(len(own) + 1), orientation="horizontal", fill=True, color=_colour(label)
        )
        middles.append(top + len(own) / 2)
        top += len(own) + 0.02 * len(labels)
    axes.set_yticks(middles, [str(number) for number in range(1, len(middles) + 1)], size=8)
    axes.axvline(float(widths[labels != NOISE].mean()), color=_INK, ls="--", lw=1)
    axes.invert_yaxis()
    return axes
