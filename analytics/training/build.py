"""Rebuild the shipped model: `python -m training.build DATA`."""

import argparse
import dataclasses
import hashlib
import json
import random
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from chatvane_analytics.sentiment.manifest import CAREFUL, MANIFEST, QUICK, SHIPPED, VOCABULARY, Manifest
from chatvane_analytics.sentiment.network import Network
from chatvane_analytics.sentiment.reading import Reader
from training import calibrate
from training.careful import Careful, choose_vocabulary
from training.corpus import CHAT, PUBLIC, Corpus, load
from training.export import export_careful, export_quick
from training.fit import fit, predict
from training.mixture import Floats, draw, imitation, lessons
from training.quick import Quick

# The careful network's rounds: a peak learning rate, and how often each source's examples are
# shown. Public sets teach mood first. They stay in the later rounds so that it isn't forgotten.
_ROUNDS: dict[str, tuple[float, Mapping[str, float]]] = {
    "public": (1.5e-4, {"semeval": 1, "goemotions": 1, "senti4sd": 1, "irc": 1}),
    "chat": (1.2e-4, {"semeval": 0.4, "goemotions": 0.4, "senti4sd": 1.5, "irc": 1.5, "written": 3}),
    "polish": (6e-5, {"semeval": 0.55, "goemotions": 0.15, "senti4sd": 0.5, "irc": 0.6, "written": 1.2}),
}
# What the careful network reads aloud for the quick one, besides unlabelled chat.
_IMITATED = {"semeval": 0.9, "goemotions": 0.7, "senti4sd": 1, "written": 3}
_QUICK_EPOCHS = 4


def build(corpus: Corpus, folder: Path, checkpoints: Path) -> None:
    """Train both networks and write a model folder."""
    public = [example.text for example in corpus.train if example.source in PUBLIC]
    vocabulary = choose_vocabulary(public + corpus.unlabelled)
    (folder / VOCABULARY).write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    reader = Reader(folder / VOCABULARY)
    held_out = lessons(corpus.held_out, reader, guess=False)

    torch.manual_seed(0)
    careful = Careful(vocabulary)
    for name in _ROUNDS:
        _train_round(careful, name, corpus, reader, checkpoints / f"{name}.pt")
    calibrate.cool(careful.heads, predict(careful, held_out.tokens), held_out)
    export_careful(careful, folder / CAREFUL)

    torch.manual_seed(0)
    quick = Quick(careful.bert.embeddings.word_embeddings.weight)
    _distil(quick, folder / CAREFUL, corpus, reader)
    calibrate.cool(quick.heads, predict(quick, held_out.tokens), held_out)
    export_quick(quick, folder / QUICK)
    _write_manifest(folder, corpus, reader)


def _train_round(careful: Careful, name: str, corpus: Corpus, reader: Reader, checkpoint: Path) -> None:
    if checkpoint.exists():
        print(f"Taking the {name} round from {checkpoint}")
        careful.load_state_dict(torch.load(checkpoint), strict=False)
        return
    rate, shares = _ROUNDS[name]
    rng = random.Random(name)
    drawn = lessons(draw(corpus.train, shares, rng), reader)
    for loss in fit(careful, careful.optimiser(rate), drawn, rng, batch=20, pieces=3):
        print(f"The {name} round ended with loss {loss:.3f}", flush=True)
    # Word vectors are frozen and left out, so a checkpoint outlives a change of vocabulary.
    learnt = {key: weights for key, weights in careful.named_parameters() if weights.requires_grad}
    torch.save(learnt, checkpoint)


def _distil(quick: Quick, teacher: Path, corpus: Corpus, reader: Reader) -> None:
    rng = random.Random(0)
    texts = [example.text for example in draw(corpus.train, _IMITATED, rng)] + corpus.unlabelled
    tokens = [reader.tokens(text) for text in texts]
    print(f"The careful network is reading {len(tokens):,} messages for the quick one", flush=True)
    taught = imitation(tokens, _run(teacher, tokens, reader))
    for loss in fit(quick, quick.optimiser(3e-3), taught, rng, batch=64, pieces=4, epochs=_QUICK_EPOCHS):
        print(f"The quick network ended an epoch with loss {loss:.3f}", flush=True)


def _write_manifest(folder: Path, corpus: Corpus, reader: Reader) -> None:
    chat = [example for example in corpus.held_out if example.source in CHAT and not example.foreign]
    tokens = [reader.tokens(example.text) for example in chat]
    quick, careful = (_run(folder / name, tokens, reader) for name in (QUICK, CAREFUL))
    settings = calibrate.thresholds(quick, careful)
    contents = b"".join((folder / name).read_bytes() for name in (VOCABULARY, QUICK, CAREFUL))
    version = hashlib.sha256(contents + repr(settings).encode()).hexdigest()[:12]
    manifest = Manifest(version, *settings)
    (folder / MANIFEST).write_text(json.dumps(dataclasses.asdict(manifest), indent=2) + "\n")
    print(manifest)


def _run(path: Path, tokens: Sequence[list[int]], reader: Reader) -> Floats:
    """Return an exported network's probabilities, reading each distinct text once."""
    network = Network(path, reader.vocabulary_size)
    outputs = {text: network.run(text) for text in set(map(tuple, tokens))}
    return np.array([outputs[tuple(text)] for text in tokens], np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument(
        "--out", type=Path, default=SHIPPED, help="the model folder (default: the shipped one)"
    )
    parser.add_argument(
        "--checkpoints",
        type=Path,
        default=Path("build/checkpoints"),
        help="where finished rounds are kept and resumed from (default: %(default)s)",
    )
    options = parser.parse_args()
    for folder in (options.out, options.checkpoints):
        folder.mkdir(parents=True, exist_ok=True)
    # Built aside, so that an interrupted run leaves the old model whole.
    with tempfile.TemporaryDirectory() as scratch:
        build(load(options.data), Path(scratch), options.checkpoints)
        for file in Path(scratch).iterdir():
            shutil.copyfile(file, options.out / file.name)


if __name__ == "__main__":
    main()
