"""Chat about a few clear subjects, for tests of what groups messages."""

from chat import GENERAL, NEUTRAL, say

LOGIN = [
    "the login server rejects my password",
    "login server is timing out again",
    "can't get past the login server queue",
    "is the login server offline for everyone",
    "login server gives error 503",
    "the login server kicked me twice",
]
MAP = [
    "the world map crashes when I zoom",
    "opening the world map crashes my game",
    "world map crashes on the second island",
    "after the patch the world map crashes",
    "world map crashes with a controller",
    "why does the world map crash so often",
]
DARK = [
    "please add a dark mode to the menus",
    "a dark mode would save my eyes",
    "dark mode for the launcher please",
    "I would pay for a dark mode",
    "any chance of a dark mode in settings",
    "we need dark mode on mobile",
]
DELAY = [
    "the expansion delay stays secret until June",
    "nobody mention the expansion delay yet",
    "legal approved the expansion delay wording",
    "the expansion delay costs us a quarter",
    "marketing hates the expansion delay",
    "announce the expansion delay after the sale",
]


def talk(texts, name, ago=3600.0, score=NEUTRAL, place=GENERAL, step=60.0):
    """Each text from another person, `step` seconds apart. Ids and authors are `name` and a number."""
    return [
        say(text, f"{name}{n}", ago - n * step, score, place, id=f"{name}{n}") for n, text in enumerate(texts)
    ]


def ids(name, count=6):
    return [f"{name}{n}" for n in range(count)]


def crowd(name, count, ago, score=NEUTRAL):
    """People who are there but say nothing of substance."""
    return talk(["ok"] * count, name, ago, score, step=1)
