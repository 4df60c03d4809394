"""Posts as vectors: sentence embeddings, made once and only when needed, else TF-IDF."""

import time
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chatvane.config import Config
from chatvane.errors import ChatvaneError
from chatvane.records import HOUR, Post
from chatvane.store import state
from chatvane.store import vectors as stored
from chatvane.store.database import Database
from chatvane_analytics.topics.conversation import Remark
from chatvane_analytics.words import stems

if TYPE_CHECKING:
    from chatvane_analytics.topics.embedder import Embedder
    from chatvane_analytics.topics.space import Vectors

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# The int8 network is a quarter of the size and 2.7 times as fast; its vectors have a cosine of 0.99
# with the full one's.
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_PROBE_SECONDS = 5
# Saved as it goes, so that an interrupted first run over an archive keeps its work.
_CHUNK = 5000
_FALLBACK = "embedding fallback"


class _Files(NamedTuple):
    network: Path
    tokenizer: Path


def remark(post: Post) -> Remark:
    return Remark(post.text, post.person, post.time, post.place.pk, post.id, post.reply_to)


def vectors(db: Database, config: Config, posts: Sequence[Post]) -> "Vectors":
    """One unit row for each post. Compare only rows of one call: TF-IDF's axes differ between calls."""
    from chatvane_analytics.topics.space import word_vectors

    meanings = embeddings(db, config, posts)
    return word_vectors([stems(post.text) for post in posts]) if meanings is None else meanings


def embeddings(db: Database, config: Config, posts: Sequence[Post]) -> "Vectors | None":
    """One unit row for each post, or None if there is no post or no model."""
    import numpy as np

    from chatvane_analytics.topics.space import unit

    if not posts:
        return None
    folder = config.models.embeddings
    model = _identity(_in_folder(folder)) if folder else _REPOSITORY
    known = stored.read(db, model, posts)
    if missing := [post for post in posts if post.pk not in known]:
        files = _in_folder(folder) if folder else _from_hub(config.models.download, time.monotonic() // HOUR)
        state.put(db, _FALLBACK, "" if files else "yes")
        if files is None:
            return None
        from tqdm import tqdm

        starts = range(0, len(missing), _CHUNK)
        for start in tqdm(starts, "Reading for meaning", leave=False, disable=None if starts[1:] else True):
            chunk = missing[start : start + _CHUNK]
            rows = _load(files).embed([post.text for post in chunk])
            rows *= 127 / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
            made = list(zip(chunk, map(bytes, rows.round().astype(np.int8)), strict=True))
            stored.save(db, model, made)
            known.update((post.pk, vector) for post, vector in made)
    packed = b"".join(known[post.pk] for post in posts)
    return unit(np.frombuffer(packed, np.int8).reshape(len(posts), -1))


def health(db: Database, config: Config) -> str | None:
    """A warning if messages were last grouped without the embedding model."""
    if config.models.embeddings or not state.get(db, _FALLBACK):
        return None
    cause = "could not be fetched" if config.models.download else "is not here and models.download is off"
    return (
        f"Topics and issues go by shared words (TF-IDF), not meaning: {_REPOSITORY} {cause}. "
        "Allow one download from huggingface.co, or set models.embeddings to a folder that holds it."
    )


def _in_folder(folder: Path) -> _Files:
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        raise ChatvaneError(
            f"{folder} needs {_TOKENIZER} and model.onnx (or onnx/model.onnx). "
            "Check models.embeddings in the config."
        )
    return _Files(network, folder / _TOKENIZER)


def _identity(files: _Files) -> str:
    return f"{files.network.resolve()} {files.network.stat().st_size}"


@lru_cache(maxsize=1)
def _from_hub(download: bool, _hour: float) -> _Files | None:
    """The cached or downloaded files. `_hour` makes a running bot try again hourly after a failure."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    names = (_NETWORKS[0], _TOKENIZER)
    network, tokenizer = (try_to_load_from_cache(_REPOSITORY, name) for name in names)
    if isinstance(network, str) and isinstance(tokenizer, str):
        return _Files(Path(network), Path(tokenizer))
    if not download:
        return None
    try:
        # Without a network, a download retries for half a minute; this one request fails at once.
        get_hf_file_metadata(hf_hub_url(_REPOSITORY, _TOKENIZER), token=False, timeout=_PROBE_SECONDS)
        return _Files(*(Path(hf_hub_download(_REPOSITORY, name, token=False)) for name in names))
    except Exception:  # The hub's, its HTTP client's and the disk's errors share no narrower base.
        return None


@cache
def _load(files: _Files) -> "Embedder":
    from chatvane_analytics.topics.embedder import Embedder

    try:
        return Embedder(*files)
    except ValueError as error:
        raise ChatvaneError(f"{error} Replace these files, or change models.embeddings.") from error
