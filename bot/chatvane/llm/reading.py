"""What the LLM is asked about one ambiguous message, and how much of its answer is believed.

A prompt holds one message to judge, so no message can speak to the judge of another. The exception
is bounded: the message replied to may only choose among moods that were allowed without it.
"""

import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field

from chatvane import wording
from chatvane.llm.client import Prompt
from chatvane.llm.redact import redact
from chatvane_analytics.sentiment.glossary import Glossary
from chatvane_analytics.sentiment.score import Kind, Label
from chatvane_analytics.stopwords import STOP_WORDS
from chatvane_analytics.text import normalise

_INSTRUCTIONS = """\
Judge `message`, from a community's chat, in any language.
sarcasm: it means the opposite of its words.
mood: negative if the writer is unhappy, worried, critical or sarcastic, or says that something fails; \
positive if pleased, grateful or excited, or says that something now works; mixed if clearly both; else \
neutral. Slang praise and violence within a game or film are not negative.
other_moods: moods that it would have in answer to some other message, as with "same here" or "great, \
thanks". Empty if it speaks for itself.
confidence: from 0 to 1.
kind, the first that fits: problem (something is broken for the writer), request (for a feature or \
change), question, other.
complaint: the writer is unhappy with the product or service itself.
aspects: up to 3 things that the writer judges, each named in 1 to 3 words copied from the message.
`glossary` gives the mood of local words. `replying_to` is background: don't judge it."""

_LONGEST_MESSAGE = 1000
_LONGEST_PARENT = 400
_MOST_TERMS = 20
_REPLY_TOKENS = 200
_ASPECT = re.compile(r"\w[\w'+-]{0,23}(?: [\w'+.-]{1,24}){0,2}")

Mood = Literal["negative", "neutral", "positive", "mixed"]


class Aspect(BaseModel):
    name: str
    mood: Label


class Reading(BaseModel):
    sarcasm: bool
    mood: Mood
    other_moods: list[Label] = Field(max_length=3)
    confidence: float = Field(ge=0, le=1)
    kind: Kind
    complaint: bool
    aspects: list[Aspect] = Field(max_length=3)

    @property
    def label(self) -> Label:
        """Praise and blame in one message cancel out. Its kind and aspects still count."""
        return "neutral" if self.mood == "mixed" else self.mood

    def aspects_of(self, text: str) -> dict[str, Label]:
        """Only those that are a few plain words of the text, so that nothing invented is shown."""
        sent = redact(text).casefold()
        named = {" ".join(aspect.name.casefold().split()): aspect.mood for aspect in self.aspects}
        return {
            name: mood
            for name, mood in named.items()
            if _ASPECT.fullmatch(name)
            and not STOP_WORDS.issuperset(name.split())
            and re.search(rf"(?<![a-z\[]){re.escape(name)}", sent)
        }


def prompt(
    text: str, glossary: Mapping[str, Label], names: frozenset[str] = frozenset(), parent: str | None = None
) -> Prompt:
    data: dict[str, object] = {}
    if terms := terms_in(text, glossary)[:_MOST_TERMS]:
        data["glossary"] = {redact(term, names): glossary[term] for term in terms}
    if parent is not None:
        data["replying_to"] = wording.shorten(redact(parent, names), _LONGEST_PARENT)
    data["message"] = wording.shorten(redact(text, names), _LONGEST_MESSAGE)
    return Prompt(_INSTRUCTIONS, data, Reading, _REPLY_TOKENS)


def settle(alone: Reading, in_context: Reading) -> Reading:
    """The reading made with the message replied to, if the one made without it allows that mood."""
    allowed = in_context.mood == alone.mood or in_context.mood in alone.other_moods
    return in_context if allowed else alone


def terms_in(text: str, glossary: Mapping[str, Label]) -> list[str]:
    """The terms that the local model would find in the text."""
    plain = normalise(text).lower()
    candidates = (term for term in glossary if normalise(term).lower() in plain)
    return [term for term in candidates if Glossary({term: glossary[term]}).rewrite(plain) != plain]
