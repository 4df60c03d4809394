"""Crowds of scored messages, and the live watch on a simulated clock. Times are minutes after NOW."""

import itertools
import math
import random

from chat import GENERAL, NEUTRAL, NOW, PROBLEM, SERVER, ask, say, store
from chatvane.app.answers import Reader
from chatvane.pipeline import watch
from chatvane.records import MINUTE

HOURS, DAYS = 60, 24 * 60

LOGIN = [
    "I can't log in since the patch",
    "login fails with error 4012",
    "same here",
    "stuck on the login screen, error 4012",
    "can't log in either",
    "is the login server down?",
]
PAYMENTS = [
    "my card was charged twice",
    "checkout declines my card",
    "charged but no order",
    "checkout hangs after I enter the card",
]

_names = itertools.count()


def word(number):
    """A made-up word that no other number gives."""
    return "zu" + "".join("bcdfghjklm"[int(digit)] + "o" for digit in str(number))


def crowd(people, start=0, minutes=20, texts=LOGIN, score=PROBLEM, places=(GENERAL,), **fields):
    """One message from each of so many new people, evenly spread. `texts=None` shares no word."""
    return [
        say(
            texts[n % len(texts)] if texts else f"the {word(next(_names))} is off",
            **{"author": f"person-{next(_names)}", **fields},
            ago=-MINUTE * (start + minutes * n / people),
            score=score,
            place=places[n % len(places)],
        )
        for n in range(people)
    ]


def slow_burn():
    """Its evidence grows by a little with each person."""
    doubtful = PROBLEM._replace(complaint=0.4, problem=0.4)
    return everyday(1, -DAYS, -HOURS, complaining=0) + crowd(60, 0, 3 * HOURS, None, doubtful)


def everyday(an_hour, start, end, complaining=0.1, place=GENERAL, seed=0):
    """People who come at random, some of them with problems that have nothing in common."""
    rng, said, time = random.Random(seed), [], start
    while (time := time + rng.expovariate(an_hour / HOURS)) < end:
        score = PROBLEM if rng.random() < complaining else NEUTRAL
        said.append(say(word(rng.randrange(300)), f"person-{next(_names)}", -MINUTE * time, score, place))
    return said


def at(minute):
    return NOW + MINUTE * minute


class Bot:
    def __init__(self, db, config):
        self.db, self.config = db, config
        self.changes = []
        """Each change with its minute."""

    def check(self, minute, who=None, watcher="staff"):
        scope = (who or Reader(SERVER, None)).scope
        changes = watch.check(self.db, self.config, scope, at(minute), watcher)
        self.changes += [(minute, change) for change in changes]
        return changes

    def live(self, said, until=0, every=1, **options):
        """Stores each message when it is written, and checks every few minutes. Returns `notified`."""
        said = sorted(said, key=lambda pair: -pair[0].time)
        first, last = ((message.time - NOW) / MINUTE for message, _ in (said[-1], said[0]))
        for step in range(math.ceil(first / every), math.ceil(max(last, until) / every) + 1):
            due = []
            while said and said[-1][0].time <= at(step * every):
                due.append(said.pop())
            store(self.db, due)
            self.check(step * every, **options)
        return self.notified

    @property
    def notified(self):
        """The minute and the number of each alert that pinged."""
        return [(minute, change.alert) for minute, change in self.changes if change.notify]

    @property
    def ended(self):
        return [minute for minute, change in self.changes if change.ended]

    def alert(self, minute, who=None, number=1, **options):
        return ask(self.db, "alert", who, config=self.config, now=at(minute), number=number, **options)
