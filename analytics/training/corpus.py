"""Load what the model may learn from: public sets, labelled IRC lines and written examples."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from chatvane_analytics.sentiment.score import KINDS, LABELS
from chatvane_analytics.text import normalise

HERE = Path(__file__).parent
PUBLIC = ("semeval", "goemotions", "senti4sd")
CHAT = ("irc", "written")

# One message in this many is held out, which leaves each source some hundreds to tune on.
_HELD_OUT_ONE_IN = {"semeval": 40, "goemotions": 40, "senti4sd": 12, "irc": 10, "written": 14}


class Example(NamedTuple):
    """A normalised text and its class on each head, or None where that isn't known."""

    text: str
    source: str
    mood: int | None = None
    kind: int | None = None
    complaint: int | None = None
    foreign: int | None = None

    @property
    def classes(self) -> tuple[int | None, ...]:
        """The class on each head, in the order of the network's output."""
        return self.mood, self.kind, self.complaint, self.foreign

    @property
    def held_out(self) -> bool:
        """Decided by the text, so that adding examples moves none across the split."""
        return zlib.crc32(self.text.lower().encode()) % _HELD_OUT_ONE_IN[self.source] == 0


class Corpus(NamedTuple):
    """Everything that training reads."""

    train: list[Example]
    held_out: list[Example]
    unlabelled: list[str]


def load(data: Path) -> Corpus:
    """Read the training files of a data folder, and the labels and examples kept here."""
    irc = [normalise(text) for text in read_table(data / "kinds/ubuntu_irc_unlabelled.csv.gz").text]
    examples = [*_public(data), *_labelled_irc(irc)]
    for path in sorted((HERE / "examples").glob("*.txt")):
        examples += read_written(path)
    examples = [example for example in examples if example.text]
    held_out = [example for example in examples if example.held_out]
    unseen = {example.text for example in held_out}
    return Corpus(
        [example for example in examples if example.text not in unseen],
        held_out,
        [text for text in dict.fromkeys(irc) if text and text not in unseen],
    )


def read_table(path: Path) -> pd.DataFrame:
    """Read a CSV file in which "null" and "NA" are messages like any other."""
    return pd.read_csv(path, keep_default_na=False)


def read_written(path: Path) -> Iterator[Example]:
    """Read messages, one a line, under headings `## MOOD KIND [complaint]` or `## foreign`."""
    labels = None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("## "):
            labels = _heading(line.split()[1:])
        elif not line.strip():
            continue
        elif labels is not None:
            yield labels._replace(text=normalise(line))
        if labels is None:
            raise ValueError(f"{path}:{number}: expected '## MOOD KIND [complaint]' or '## foreign'.")


def _heading(words: list[str]) -> Example | None:
    match words:
        case ["foreign"]:
            return Example("", "written", foreign=1)
        case [mood, kind, *rest] if mood in LABELS and kind in KINDS and rest in ([], ["complaint"]):
            return Example("", "written", LABELS.index(mood), KINDS.index(kind), len(rest), 0)
    return None


def _public(data: Path) -> Iterator[Example]:
    for source in PUBLIC:
        table = read_table(data / f"sentiment/train/{source}.csv.gz")
        for text, mood in zip(table.text, table.label, strict=True):
            yield Example(normalise(text), source, LABELS.index(mood), foreign=0)


def _labelled_irc(irc: list[str]) -> Iterator[Example]:
    for path in sorted((HERE / "labels").glob("ubuntu_irc*.csv")):
        for row, mood, kind, complaint in read_table(path).itertuples(index=False):
            yield Example(irc[row], "irc", LABELS.index(mood), KINDS.index(kind), complaint, 0)
