"""Scoring stored messages with VADER and the local model."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from chatvane.config import Config
from chatvane.errors import ChatvaneError
from chatvane.store import glossary, scores
from chatvane.store.database import Database
from chatvane_analytics.sentiment.scorer import Scorer, model_version


@contextmanager
def _explaining_a_bad_folder() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ChatvaneError(f"{error} Check models.sentiment in the config.") from error


@cache
def load_scorer(folder: Path | None) -> Scorer:
    with _explaining_a_bad_folder():
        return Scorer(folder)


def scorer_version(folder: Path | None) -> str:
    """Without loading the model."""
    with _explaining_a_bad_folder():
        return model_version(folder)


def score_batch(db: Database, config: Config, limit: int = 500) -> int:
    """Scores the newest waiting messages and says how many; 0 when none is left."""
    scorer = load_scorer(config.models.sentiment)
    scores.requeue_outdated(db, scorer.version)
    by_server = defaultdict(list)
    for message in scores.waiting(db, limit):
        by_server[message.server].append(message)
    for server, messages in by_server.items():
        results = scorer.score([message.text for message in messages], glossary.terms(db, server))
        scores.save(db, scorer.version, zip(messages, results, strict=True))
    return sum(map(len, by_server.values()))


def score_all(db: Database, config: Config) -> None:
    while score_batch(db, config):
        pass
