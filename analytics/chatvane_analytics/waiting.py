"""Telling from the shape of a conversation whether somebody who asked for help has had an answer."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from chatvane_analytics.stopwords import TOO_VAGUE
from chatvane_analytics.topics.conversation import is_me_too, is_reply, subject_words
from chatvane_analytics.words import prose, stems

_MINUTE, _HOUR = 60, 3600
# One person's messages this close together are one turn, and a reply to any of them answers it.
_TURN_SECONDS = 30 * _MINUTE
# Someone who spoke this recently, and this few messages ago, is still in that conversation.
_TALK_SECONDS, _TALK_MESSAGES = 3 * _HOUR, 6
# How far past a question an answer without the reply feature is looked for.
_LATER_MESSAGES, _LATER_SECONDS = 25, 7 * 24 * _HOUR
# The first thing that anybody says this soon after a question is taken to answer it.
_PROMPT_SECONDS = 12 * _HOUR

_ANSWERS = re.compile(
    r"""\W*(?:yes|yeah|yep|yup|yea|no|nope|nah|not\ |sure|correct|try|check|use|see|go\ to|just|only|should
      |probably|maybe|depends|sounds|looks|seems|that|it|they|there|afaik|iirc|i\ (?:think|believe|don'?t))\b
    | .*?\b(?:you|your|you're|u|ur)\b""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_SETTLED = re.compile(
    r"""\b(?:never\ ?mind|nvm|disregard|ignore\ (?:me|that|this)|false\ alarm|my\ (?:bad|mistake)|all\ good
      |(?<!not\ )(?<!n't\ )(?<!be\ )(?:solved|resolved|sorted|fixed)|(?:figured|worked)\ (?:it|this|that)\ out
      |found\ (?:it|them|the\ (?:answer|problem|issue|solution|cause))|got\ it|that\ (?:did\ it|worked|works)
      |answered\ my\ own|(?<!not\ )(?:works|working)\ (?:fine\ )?(?:now|again))\b(?![^.!\n]*\?)""",
    re.IGNORECASE | re.VERBOSE,
)
_THANKS = re.compile(r"\W*(?:\w+\W+){0,2}(?:thanks|thank you|thx|ty|cheers)\b(?! in advance)", re.IGNORECASE)
_TO_THE_ROOM = re.compile(
    r"""\b(?:any\ ?(?:one|body)|some(?:one|body)|any\ (?:ideas?|help|advice|tips|suggestions?|thoughts)
      |(?:please|pls|plz)\ help|need\ (?:some\ )?help|help\ me|how\ (?:do|can|would|should)\ (?:i|we)
      |is\ there\ (?:a|any)\ ?way)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TO_ONE_PERSON = re.compile(r"\W*(?:<@!?\d|@\w)")
_VAGUE = frozenset(stems(" ".join(TOO_VAGUE)))


class Line(NamedTuple):
    """A person's message, even one without text, as a picture can be an answer."""

    pk: int
    id: str
    time: float
    place: int
    person: str
    text: str
    reply_to: str | None
    staff: bool
    kind: str | None


@dataclass
class Ask:
    """A question or problem report that opens a conversation, and what came of it."""

    line: Line
    answers: list[Line] = field(default_factory=list)
    echoes: list[Line] = field(default_factory=list)
    """Others who said only that they have the same trouble."""
    settled: bool = False
    """The asker said that it is solved."""

    @property
    def waiting(self) -> bool:
        return not (self.answers or self.settled)


class Chat:
    def __init__(self, lines: Sequence[Line], openers: Collection[int], threads: dict[int, int]) -> None:
        """`lines` are in order of time. `openers` are the pks of threads' first messages, and `threads`
        gives the place that was started from a message, by that message's pk."""
        self._openers, self._threads = openers, threads
        self._places: defaultdict[int, list[Line]] = defaultdict(list)
        self._replies: defaultdict[str, list[Line]] = defaultdict(list)
        self._position: dict[int, int] = {}
        for line in lines:
            self._position[line.pk] = len(self._places[line.place])
            self._places[line.place].append(line)
            if line.reply_to is not None:
                self._replies[line.reply_to].append(line)

    def asks(self) -> list[Ask]:
        """Oldest first. A bump belongs to the ask that it repeats."""
        found = []
        for lines in self._places.values():
            covered: set[int] = set()
            for line in lines:
                if line.pk not in covered and self._opens(line):
                    found.append(self.follow(line))
                    covered.update(own.pk for own in self._turn(line))
        return sorted(found, key=lambda ask: (ask.line.time, ask.line.pk))

    def follow(self, line: Line) -> Ask:
        """What came of any one message."""
        ask, turn = Ask(line), self._turn(line)
        heard = {other.pk: other for other in (*self._direct(turn), *self._indirect(line, turn))}
        for other in sorted(heard.values(), key=lambda other: other.time):
            if other.person != line.person:
                (ask.echoes if is_me_too(other.text) and not other.staff else ask.answers).append(other)
        own = (later for later in self._after(line) if later.person == line.person)
        ask.settled = any(
            _SETTLED.search(later.text[:300]) or (ask.answers and _THANKS.match(later.text)) for later in own
        )
        return ask

    def _opens(self, line: Line) -> bool:
        if line.staff or line.kind not in ("question", "problem"):
            return False
        if line.pk in self._openers:
            return bool(_subject(line.text))
        if line.reply_to is not None or _TO_ONE_PERSON.match(line.text) or not _subject(line.text):
            return False
        if _TO_THE_ROOM.search(line.text[:2000]):
            return True
        return not self._talking(line) and not _SETTLED.search(line.text[:300])

    def _before(self, line: Line) -> list[Line]:
        at = self._position[line.pk]
        return self._places[line.place][max(at - _TALK_MESSAGES, 0) : at]

    def _after(self, line: Line) -> list[Line]:
        at = self._position[line.pk] + 1
        later = self._places[line.place][at : at + _LATER_MESSAGES]
        if line.pk in self._openers:
            return later
        return [other for other in later if other.time - line.time <= _LATER_SECONDS]

    def _talking(self, line: Line) -> bool:
        """Whether the writer was already in a conversation with somebody here."""
        recent = [other for other in self._before(line) if line.time - other.time <= _TALK_SECONDS]
        people = {other.person for other in recent}
        return line.person in people and len(people) > 1

    def _turn(self, line: Line) -> list[Line]:
        """The message, with what its writer said just before it and added or bumped afterwards."""
        turn, ids = [line], {line.id}
        for other in reversed(self._before(line)):
            if other.person != line.person or line.time - other.time > _TURN_SECONDS:
                break
            turn.append(other)
        alone = True
        for other in self._after(line):
            alone = alone and other.person == line.person
            close = alone or other.time - line.time <= _TURN_SECONDS
            if other.person == line.person and (other.reply_to in ids or (close and other.reply_to is None)):
                turn.append(other)
                ids.add(other.id)
        return turn

    def _direct(self, turn: Sequence[Line]) -> Iterator[Line]:
        """Replies, and what was said in a thread that was started from the turn."""
        for own in turn:
            yield from (reply for reply in self._replies.get(own.id, ()) if reply.time >= turn[0].time)
            if own.pk in self._threads:
                yield from self._places.get(self._threads[own.pk], ())[:_LATER_MESSAGES]

    def _indirect(self, line: Line, turn: Sequence[Line]) -> Iterator[Line]:
        """Later messages in the place that answer without the reply feature."""
        subject = frozenset().union(*(_subject(own.text) for own in turn))
        own, last, floor = {own.pk for own in turn}, line, True
        for other in self._after(line):
            if other.pk in own:
                last = other
            if other.person == line.person:
                continue
            shared = len(subject & _subject(other.text))
            addressed = bool(_ANSWERS.match(prose(other.text[:300])))
            if f"<@{line.person}>" in other.text:
                yield other
            elif other.reply_to is not None:
                floor = floor and line.pk in self._openers
                if floor:
                    yield other
            elif self._opens(other) and not (addressed and (floor or shared)) and not is_me_too(other.text):
                floor = False
            elif floor and (line.pk in self._openers or shared or addressed):
                yield other
            elif floor and other.time - last.time <= _PROMPT_SECONDS and not self._elsewhere(other, line):
                if is_reply(other.text) or not prose(other.text):
                    yield other
            elif shared > 1 and other.kind != "problem":
                yield other

    def _elsewhere(self, other: Line, line: Line) -> bool:
        """Whether `other` carries on a conversation that the question broke into."""
        recent = [before for before in self._before(line) if line.time - before.time <= _TURN_SECONDS]
        people = {before.person for before in recent} - {line.person}
        return other.person in people and len(people) > 1


@lru_cache(maxsize=1024)
def _subject(text: str) -> frozenset[str]:
    return frozenset(subject_words(text)) - _VAGUE
