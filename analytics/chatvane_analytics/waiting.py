"""Telling from the shape of a conversation whether somebody who asked for help has had an answer."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chatvane_analytics import cues
from chatvane_analytics.topics.conversation import is_me_too, is_reply, subject_words
from chatvane_analytics.words import prose, vague_stems

_MINUTE, _HOUR = 60, 3600
# One person's messages this close together are one turn, and a reply to any of them answers it.
_TURN_SECONDS = 30 * _MINUTE
# Someone who spoke this recently, and this few messages ago, is still in that conversation.
_TALK_SECONDS, _TALK_MESSAGES = 3 * _HOUR, 6
# How far past a question an answer without the reply feature is looked for.
_LATER_MESSAGES, _LATER_SECONDS = 25, 7 * 24 * _HOUR
# The first thing that anybody says this soon after a question is taken to answer it.
_PROMPT_SECONDS = 20 * _HOUR
# The asker's next few messages may say that it is solved.
_OWN_MESSAGES = 4
# The characters at the end of a thread's first message in which its question is looked for.
_ENDING = 400
# Those at the end of any message in which its writer may add that it is solved.
_LAST_WORDS = 60
# An issue is known by the words that this share of its reports hold.
_SHARED = 0.2
SURE_PROBLEM = 0.75
"""A report that asks nothing needs the model to be this sure, or it is only a remark."""

_QUESTION_MARK = re.compile(r"[?？](?!\w)")
_MENTION = re.compile(r"<@!?\d|(?<!\w)@\w")


class Line(NamedTuple):
    """A person's message, even one without text, as a picture can be an answer."""

    pk: int
    id: str
    time: float
    place: int
    person: str
    text: str
    reply_to: str | None
    orphan: bool
    """It replies to a message that was deleted or never stored."""
    staff: bool
    kind: str | None
    problem: float
    foreign: bool


@dataclass
class Ask:
    """A question or problem report that opens a conversation, and what came of it."""

    line: Line
    answers: list[Line] = field(default_factory=list)
    echoes: list[Line] = field(default_factory=list)
    """Others who said only that they have the same trouble."""
    settled: bool = False
    """The asker said that it is solved."""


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

    def openings(self) -> list[Line]:
        """The questions and problem reports that ask the room for help, bumps included."""
        return [line for lines in self._places.values() for line in lines if self._opens(line)]

    def asks(self) -> list[Ask]:
        """Oldest first. A bump belongs to the ask that it repeats."""
        found = []
        covered: set[int] = set()
        for line in self.openings():
            if line.pk not in covered:
                found.append(self.follow(line))
                covered.update(own.pk for own in self._turn(line))
        return sorted(found, key=lambda ask: (ask.line.time, ask.line.pk))

    def follow(self, line: Line) -> Ask:
        """What came of any one message."""
        ask, turn = Ask(line), self._turn(line)
        heard = {
            other.pk: other
            for other in (*self._direct(turn), *self._indirect(line, turn), *self._taken_up(line))
        }
        for other in sorted(heard.values(), key=lambda other: other.time):
            if other.person != line.person:
                (ask.echoes if _echoes(other) else ask.answers).append(other)
        own = [later for later in self._after(line) if later.person == line.person][:_OWN_MESSAGES]
        ask.settled = any(self._settles(later, line) for later in own)
        return ask

    def _settles(self, later: Line, line: Line) -> bool:
        """Thanks with nobody to thank mean an answer that was deleted, or given in private."""
        gap = later.time - line.time
        if cues.settles(later.text) or (later.kind == "other" and cues.thanks(later.text)):
            return gap <= _LATER_SECONDS or line.pk in self._openers
        takes_up = later.orphan or (later.kind == "other" and cues.acknowledges(later.text))
        return takes_up and gap <= (_PROMPT_SECONDS if later.orphan else _TALK_SECONDS)

    def _opens(self, line: Line) -> bool:
        """Whether it asks the room for help, as opposed to carrying on a conversation."""
        text = line.text
        if line.staff or line.kind not in ("question", "problem"):
            return False
        if cues.settles(text[-_LAST_WORDS:]) and not cues.asks(text[-_LAST_WORDS:]):
            return False
        if line.pk in self._openers:
            # An announcement or a proposal may hold a question too, but it doesn't end on one.
            asks = _QUESTION_MARK.search(text[-_ENDING:])
            needs = line.problem >= SURE_PROBLEM or cues.asks_plainly(text)
            return bool(_subject(text)) and bool(asks or (needs and not cues.announces(text)))
        if line.reply_to is not None or not _subject(text):
            return False
        if cues.asks_the_room(text):
            return not self._talking(line) or (cues.asks(text) and not cues.carries_on(text))
        if _echoes(line) or cues.settles(text):
            return False
        if not self._before(line):
            return cues.asks(text) or line.problem >= SURE_PROBLEM
        return not self._talking(line) and not cues.carries_on(text) and self._stands_alone(line)

    def _stands_alone(self, line: Line) -> bool:
        """Whether it has a subject of its own, and isn't a query or remark about the last thing said."""
        text, last = line.text, self._before(line)[-1]
        fresh = last.person == line.person or line.time - last.time > _PROMPT_SECONDS
        if not fresh and (line.foreign or len(_subject(text) - _subject(last.text)) < 2):
            return False
        if not (cues.asks(text) if line.foreign else cues.asks_plainly(text)):
            # Somebody who writes here alone, day after day, is keeping a log or announcing releases.
            own = [other for other in self._before(line)[-2:] if other.person == line.person]
            logging = len(own) == 2 and line.time - own[0].time > _TURN_SECONDS
            return line.problem >= SURE_PROBLEM and cues.reports(text) and not logging
        if cues.speaks_of_self(text):
            return line.kind == "problem" or not cues.speaks_to_one(text)
        return not (cues.speaks_to_one(text) or _MENTION.search(text))

    def _before(self, line: Line) -> list[Line]:
        at = self._position[line.pk]
        return self._places[line.place][max(at - _TALK_MESSAGES, 0) : at]

    def _after(self, line: Line) -> list[Line]:
        at = self._position[line.pk] + 1
        return self._places[line.place][at : at + _LATER_MESSAGES]

    def _talking(self, line: Line) -> bool:
        """Whether the writer was already in a conversation with somebody here."""
        recent = [other for other in self._before(line) if line.time - other.time <= _PROMPT_SECONDS]
        own = [other for other in recent if other.person == line.person]
        return bool(own) and (len(own) < len(recent) or any(other.reply_to for other in own))

    def _turn(self, line: Line) -> list[Line]:
        """The message, with what its writer said just before it and added or bumped afterwards."""
        turn, ids = [line], {line.id}
        for other in reversed(self._before(line)):
            if other.person != line.person or line.time - other.time > _TURN_SECONDS:
                break
            turn.append(other)
        alone, subject = True, _subject(line.text)
        for other in self._after(line):
            if other.person != line.person:
                alone = False
                continue
            gap = other.time - line.time
            shared = len(subject & _subject(other.text))
            anew = not shared and len(_subject(other.text)) > 1 and other.kind in ("question", "problem")
            adds = other.reply_to is None and gap <= (_LATER_SECONDS if alone and not anew else _TURN_SECONDS)
            repeats = gap <= _LATER_SECONDS and 2 * shared > len(subject)
            if adds or repeats or other.reply_to in ids:
                turn.append(other)
                ids.add(other.id)
        return turn

    def _direct(self, turn: Sequence[Line]) -> Iterator[Line]:
        """Replies, and what was said in a thread that was started from the turn."""
        for own in turn:
            # Two files may use one id, so a reply from elsewhere counts only if its own place lacks it.
            replies = (r for r in self._replies.get(own.id, ()) if r.place == own.place or r.orphan)
            yield from (reply for reply in replies if reply.time >= turn[0].time)
            if own.pk in self._threads:
                yield from self._places.get(self._threads[own.pk], ())[:_LATER_MESSAGES]

    def _taken_up(self, line: Line) -> Iterator[Line]:
        """What others said afterwards that the asker replied to, unless the asker was helping them."""
        later = [other for other in self._after(line) if other.time - line.time <= _PROMPT_SECONDS]
        replied = {other.reply_to for other in later if other.person == line.person}
        # In a slow thread, the very next message may come days later, and the asker's next confirms it.
        for other, own in pairwise(self._after(line)[:2]):
            follows = own.person == line.person and own.time - other.time <= _TALK_SECONDS
            if follows and own.kind == "other" and other.reply_to is None and is_reply(other.text):
                later, replied = [other, *later], replied | {other.id}
        return (other for other in later if other.id in replied and not self._opens(other))

    def _indirect(self, line: Line, turn: Sequence[Line]) -> Iterator[Line]:
        """Later messages in the place that answer without replying to the turn.

        The asker holds the floor until somebody raises another subject. After that, only shared words
        or a mention tie a message to the question.
        """
        subject = frozenset().union(*(_subject(own.text) for own in turn))
        said = {near.id for near in (*self._before(line), *self._after(line)) if near.person == line.person}
        last, floor, own_thread = line, True, line.pk in self._openers
        for other in self._after(line):
            if other.person == line.person:
                last = other if other in turn else last
                continue
            shared, gap = len(subject & _subject(other.text)), other.time - last.time
            if f"<@{line.person}>" in other.text:
                answers = True
            elif other.reply_to in said:
                answers = floor or shared > 0
            elif other.reply_to is not None:
                answers = floor = floor and (own_thread or other.orphan or shared > 1)
            elif self._changes_subject(other, line, shared) and not (own_thread and other.kind != "problem"):
                answers = floor = False
            elif _own_trouble(other, shared):
                answers = False
            elif floor:
                # Whoever ends a week's silence has the question in front of them, as a prompt reader does.
                revives = other.time - self._before(other)[-1].time > _LATER_SECONDS
                prompt = (gap <= _PROMPT_SECONDS or revives) and self._responds(other, line)
                # Words in common say little where the rules know neither the language nor its stems.
                unreadable = line.foreign and other.foreign
                answers = own_thread or shared > 0 or prompt or unreadable or cues.answers(other.text)
                floor = answers or gap <= _LATER_SECONDS
            else:
                answers = shared > 1
            if answers:
                yield other

    def _changes_subject(self, other: Line, line: Line, shared: int) -> bool:
        """A query about the question is a response to it; a question of one's own is not."""
        present = any(before.person == other.person for before in self._before(line))
        own_need = cues.speaks_of_self(other.text) or cues.asks_the_room(other.text)
        if cues.queries(other.text) or (present and not own_need and self._before(other)[-1] == line):
            return False
        if not shared and other.kind == "question" and not other.foreign and len(_subject(other.text)) > 3:
            return not cues.speaks_to_one(other.text)
        return self._opens(other) and not (shared and cues.answers(other.text))

    def _responds(self, other: Line, line: Line) -> bool:
        """False for a greeting, a bot command, or a conversation that the question broke into."""
        recent = [before for before in self._before(line) if line.time - before.time <= _TURN_SECONDS]
        people = {before.person for before in recent} - {line.person}
        elsewhere = other.person in people and len(people) > 1
        return not elsewhere and (is_reply(other.text) or not prose(other.text))


def _own_trouble(line: Line, shared: int) -> bool:
    """Another member's report is no answer, however many words it shares with the first."""
    report = line.kind == "problem" and (shared > 1 or line.problem >= SURE_PROBLEM)
    return report and not (line.staff or cues.answers(line.text) or cues.queries(line.text) or _echoes(line))


def _echoes(line: Line) -> bool:
    same = line.kind == "problem" and line.text[:5].lower() == "same "
    advises = cues.settles(line.text) or cues.speaks_to_one(line.text)  # "Same here, and I fixed it by…"
    return not line.staff and (same or is_me_too(line.text)) and not advises


@lru_cache(maxsize=1024)
def _subject(text: str) -> frozenset[str]:
    return frozenset(subject_words(text)) - vague_stems()


def announcement(reports: Sequence[str], staff: Iterable[Line]) -> Line | None:
    """The last message in which staff own up to what these reports share, wherever they wrote it."""
    held = Counter(word for text in reports for word in _subject(text))
    shared = {word for word, count in held.items() if count >= max(2, _SHARED * len(reports))}
    about = (line for line in staff if len(shared & _subject(line.text)) >= max(min(2, len(shared)), 1))
    return max((line for line in about if cues.owns_up(line.text)), key=lambda line: line.time, default=None)
