"""A group's mood, in which writing more gives nobody more say."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

# With fewer voices than this, a share says more about chance than about the community.
FEW_VOICES = 5
# A change is named when it passes two standard errors and is large enough to act on.
_ERRORS = 2.0
_LEAST_POINTS = 4.0

Change = Literal["better", "worse", "same"]


class Voice(NamedTuple):
    """One person's messages in one place and one step of time. It is one vote, split by their moods."""

    step: int
    place: int
    person: str
    messages: int
    negative: int
    positive: int
    problems: int


@dataclass(frozen=True)
class Mood:
    messages: int = 0
    voices: int = 0
    negative_votes: float = 0.0
    positive_votes: float = 0.0
    people: int = 0
    unhappy_people: int = 0
    happy_people: int = 0
    people_with_problems: int = 0

    @classmethod
    def of(cls, voices: Iterable[Voice]) -> Self:
        heard = written = 0
        negative_votes = positive_votes = 0.0
        people, unhappy, happy, troubled = set(), set(), set(), set()
        for _, _, person, messages, negative, positive, problems in voices:
            heard += 1
            written += messages
            people.add(person)
            if negative:
                negative_votes += negative / messages
                unhappy.add(person)
            if positive:
                positive_votes += positive / messages
                happy.add(person)
            if problems:
                troubled.add(person)
        return cls(
            written, heard, negative_votes, positive_votes, *map(len, (people, unhappy, happy, troubled))
        )

    def plus(self, messages: int, voices: int, negative_votes: float, positive_votes: float) -> Self:
        """With votes whose people are no longer known."""
        return replace(
            self,
            messages=self.messages + messages,
            voices=self.voices + voices,
            negative_votes=self.negative_votes + negative_votes,
            positive_votes=self.positive_votes + positive_votes,
        )

    @property
    def negative(self) -> float:
        """In percent of the votes."""
        return 100 * self.negative_votes / (self.voices or 1)

    @property
    def positive(self) -> float:
        return 100 * self.positive_votes / (self.voices or 1)

    @property
    def net(self) -> float:
        """From -100 to 100."""
        return self.positive - self.negative


def change(now: Mood, before: Mood) -> Change | None:
    """None when either has too few voices to tell."""
    if min(now.voices, before.voices) < FEW_VOICES:
        return None
    voices = now.voices + before.voices
    positive = (now.positive_votes + before.positive_votes) / voices
    negative = (now.negative_votes + before.negative_votes) / voices
    # The variance of whole votes. Split ones vary less, which allows for one person's days being alike.
    variance = max(positive + negative - (positive - negative) ** 2, 0)
    error = 100 * math.sqrt(variance * (1 / now.voices + 1 / before.voices))
    difference = now.net - before.net
    if abs(difference) < max(_ERRORS * error, _LEAST_POINTS):
        return "same"
    return "better" if difference > 0 else "worse"
