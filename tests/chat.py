"""Builds stored chat with given scores, so that tests of what follows scoring need no model."""

import itertools
import json
import subprocess
from datetime import UTC, datetime
from typing import NamedTuple

from chatvane.app.answers import Reader, Request, answer
from chatvane.config import Config
from chatvane.records import DISCORD, Message, Place
from chatvane.render import markdown
from chatvane.store import events, places, scores
from chatvane.store.database import transaction
from chatvane_analytics.sentiment.score import Score

NOW = datetime(2027, 3, 15, 12, tzinfo=UTC).timestamp()
SERVER = "1"

NEUTRAL = Score("neutral", 0.0, 0.9, "other", 0.0, 0.05, 0.02, 0.02, False, 0.0)
HAPPY = NEUTRAL._replace(label="positive", score=0.9, vader=0.6, negative=0.02)
GRUMPY = NEUTRAL._replace(label="negative", score=-0.9, vader=-0.5, negative=0.92)
COMPLAINT = GRUMPY._replace(complaint=0.95)
PROBLEM = COMPLAINT._replace(kind="problem", problem=0.95)
REQUEST = NEUTRAL._replace(kind="request")
QUESTION = NEUTRAL._replace(kind="question")

_ids = itertools.count(1000)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def channel(name, server=SERVER, **fields):
    """A Discord channel or, with `parent`, a thread."""
    url = f"https://discord.com/channels/{server}/{name.replace(' ', '-')}/"
    return Place(DISCORD, f"{server}-{name}", name, server, url=url, **fields)


GENERAL = channel("general")


def say(text, author="ann", ago=60.0, score=NEUTRAL, place=GENERAL, **fields):
    """A message written `ago` seconds before NOW, with its score. None leaves it unscored."""
    fields.setdefault("id", str(next(_ids)))
    return Message(place, time=NOW - ago, text=text, author=author, **fields), score


def store(db, said, *, live=True):
    """Stores what `say` made, and returns the messages."""
    said = list(said)
    with transaction(db):
        events.apply(db, [message for message, _ in said], live=live)
        for message, score in said:
            if score and not message.bot:
                rows = db.execute(
                    "SELECT pk, '', text FROM messages WHERE place = ? AND id = ?",
                    [places.find(db, message.place.source, message.place.key), message.id],
                ).fetchall()
                scores.save(db, "test", [(scores.Unscored(*row), score) for row in rows])
    return [message for message, _ in said]


def reader(db, *visible, member=None, server=SERVER):
    """Someone who sees only these places."""
    pks = (places.find(db, place.source, place.key) for place in visible)
    return Reader(server, frozenset(pk for pk in pks if pk), member)


def ask(db, command, who=None, *, config=None, since=None, until=None, channel=None, now=NOW, **options):
    """A command's Result, for the operator unless `who` is a reader."""
    request = Request(command, options, since, until, channel)
    return answer(db, config or Config(), who or Reader(SERVER, None), request, now)


def shown(result):
    """All the text of a Result's document, without Markdown's escapes."""
    return markdown.render(result.document).replace("\\", "")


def on_disk(config):
    """The bytes of the database and its log, read in another process, or this one would lose its locks."""
    files = config.database.parent.glob(f"{config.database.name}*")
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
