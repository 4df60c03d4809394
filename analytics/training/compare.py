"""Compare the shipped model with simpler ones: `python -m training.compare DATA`."""

import argparse
import itertools
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from chatvane_analytics.sentiment.cascade import Cascade
from chatvane_analytics.sentiment.manifest import CAREFUL, QUICK, SHIPPED, VOCABULARY
from chatvane_analytics.sentiment.network import Network
from chatvane_analytics.sentiment.opinion import MOOD
from chatvane_analytics.sentiment.reading import Reader
from chatvane_analytics.sentiment.score import LABELS, Label
from chatvane_analytics.text import normalise
from training import rivals
from training.corpus import load
from training.measure import SETS, macro_f1, read_sets
from training.mixture import draw
from training.rivals import Contender

# Every labelled example, with chat repeated as it is for the shipped model.
_SHARES = {"semeval": 1, "goemotions": 1, "senti4sd": 1, "irc": 1.5, "written": 3}


def shipped(reader: Reader) -> Iterator[Contender]:
    """Each of the shipped networks alone, and the two as they run."""

    def alone(name: str, path: Path) -> Contender:
        network = Network(path, reader.vocabulary_size)

        def moods(texts: Sequence[str]) -> list[Label]:
            return [LABELS[np.argmax(network.run(reader.tokens(text))[MOOD])] for text in texts]

        return Contender(name, moods, path.stat().st_size)

    yield alone("Quick network (distilled CNN)", SHIPPED / QUICK)
    yield alone("Careful network (fine-tuned MiniLM)", SHIPPED / CAREFUL)
    cascade = Cascade(SHIPPED)
    yield Contender(
        "Both, as shipped",
        lambda texts: [LABELS[np.argmax(opinion.moods)] for opinion in cascade.read(texts)],
        sum(file.stat().st_size for file in SHIPPED.iterdir()),
    )


def table_row(contender: Contender, sets: Mapping[str, pd.DataFrame]) -> str:
    """Return a Markdown row of macro-F1 on each set, messages a second on one core, and megabytes."""
    texts = [[normalise(text) for text in table.text] for table in sets.values()]
    started = time.process_time()
    guesses = list(map(contender.moods, texts))
    speed = sum(map(len, texts)) / (time.process_time() - started)
    scores = [macro_f1(list(table.label), moods) for table, moods in zip(sets.values(), guesses, strict=True)]
    cells = [f"{score:.1f}" for score in (*scores, np.mean(scores))]
    return _row(contender.name, *cells, f"{float(f'{speed:.2g}'):,.0f}", f"{contender.size / 1e6:.1f}")


def draw_curves(contenders: Sequence[Contender], path: Path) -> None:
    """Plot training and validation loss by epoch, a panel for each network."""
    figure = Figure(figsize=(9, 3), layout="constrained")
    panels = figure.subplots(1, len(contenders), sharey=True)
    for panel, contender in zip(panels, contenders, strict=True):
        epochs = range(1, len(contender.curve) + 1)
        panel.plot(epochs, contender.curve, marker="o", label=("training", "validation"))
        panel.set(title=contender.name, xlabel="Epoch", xticks=epochs)
    panels[0].set_ylabel("Cross-entropy on mood")
    panels[0].legend()
    figure.savefig(path, dpi=100)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--rows", type=int, default=3000, help="rows from each set (default: %(default)s)")
    parser.add_argument(
        "--curves", type=Path, default=Path("docs/images/curves.png"), help="the plot to write"
    )
    options = parser.parse_args()
    corpus, sets = load(options.data), read_sets(options.data, options.rows)
    reader = Reader(SHIPPED / VOCABULARY)
    train = [example for example in draw(corpus.train, _SHARES, random.Random(0)) if not example.foreign]
    held_out = [example for example in corpus.held_out if not example.foreign]

    started = time.process_time()
    networks = list(rivals.networks(train, held_out, corpus.unlabelled, reader))
    print(
        f"word2vec and three networks took {time.process_time() - started:.0f} s on {len(train):,} examples\n"
    )
    draw_curves(networks, options.curves)
    columns = ("Model", *SETS, "Mean", "Messages a second", "MB")
    print(_row(*columns), _row(*["---"] * len(columns)), sep="\n")
    for contender in itertools.chain(
        rivals.lexicons(), rivals.bags_of_words(train), networks, shipped(reader)
    ):
        print(table_row(contender, sets), flush=True)


if __name__ == "__main__":
    main()
