"""The files of a model folder, and the settings in its `model.json`."""

import json
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).with_name("model")
MANIFEST = "model.json"
VOCABULARY = "vocab.txt"
QUICK = "quick.onnx"
CAREFUL = "careful.onnx"


@dataclass(frozen=True)
class Manifest:
    """What training decided, besides the weights."""

    version: str
    pass_on_above: float
    """The quick network's doubt above which the careful network reads the message."""
    ambiguous_below: float
    """The final confidence below which an LLM's reading is worth having."""


def read_manifest(folder: Path) -> Manifest:
    """Read a model folder's settings, or raise `ValueError` saying what is wrong with it."""
    files = (MANIFEST, VOCABULARY, QUICK, CAREFUL)
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise ValueError(f"{folder} is not a model folder: it lacks {', '.join(missing)}.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        manifest = Manifest(
            str(fields["version"]), float(fields["pass_on_above"]), float(fields["ambiguous_below"])
        )
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{folder / MANIFEST} must be a JSON object with version, pass_on_above and "
            f"ambiguous_below ({type(error).__name__}: {error})."
        ) from error
    if not (0 <= manifest.pass_on_above <= 1 and 0 <= manifest.ambiguous_below <= 1):
        raise ValueError(f"In {folder / MANIFEST}, pass_on_above and ambiguous_below must be from 0 to 1.")
    return manifest
