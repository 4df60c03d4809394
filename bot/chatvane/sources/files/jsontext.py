"""Reading JSON documents of any size, a value at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from chatvane.sources.files import limits
from chatvane.sources.files.inputs import Input, Location
from chatvane.sources.files.reading import BadFile, Fault, Record

EACH = "*"
"""In a path, every item of an array."""
ASSIGNMENT = re.compile(r"(?:(?:var|let|const) +)?([\w.$]{1,100})\s*=\s*(?=[\[{])")
"""What X's archives put before the JSON."""

_KEPT_ITEMS = 3
_CHUNK = 1 << 18
_SPACE = re.compile(r"\s*")
# A value that ends, or fails, this close to the end of the buffer may only have been cut there.
_MARGIN = 32
_DECODER = json.JSONDecoder(strict=False)


class Stream:
    """Steps through the outer objects and arrays, and leaves each value inside to the standard decoder.

    Event parsers such as ijson bound neither a value's size nor its depth.
    """

    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._at, self._line = text, "", 0, 1
        if self.peek() and (assignment := ASSIGNMENT.match(self._buffer, self._at)):
            self._at = assignment.end()

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise self._bad(f"nests more than {limits.NESTING} deep") from None
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _MARGIN
                if cut and self._fill():
                    continue
                self._at = error.pos
                raise self._bad("is cut off" if cut else "is not valid") from None
            if end < len(self._buffer) - _MARGIN or not self._fill():
                self._at = end
                return value

    def keys(self) -> Iterator[str]:
        """An object's keys. The caller reads each one's value."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def items(self) -> Iterator[None]:
        """Once for each item of an array. The caller reads it."""
        return self._members("[", "]")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while not self.take(closing):
            yield
            if self.peek() != closing:
                self._expect(",")

    def _expect(self, character: str) -> None:
        if not self.take(character):
            raise self._bad("is not valid" if self.peek() else "is cut off")

    def _fill(self) -> bool:
        held = len(self._buffer) - self._at
        if held > limits.RECORD_CHARACTERS:
            raise self._bad(f"has a value of more than {limits.RECORD_CHARACTERS:,} characters")
        if more := self._text.read(max(_CHUNK, held)):
            self._line += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _bad(self, fault: str) -> BadFile:
        line = self._line + self._buffer.count("\n", 0, self._at)
        return BadFile(f"its JSON {fault} at line {line:,}")


def outline(stream: Stream, depth: int = 2) -> Any:
    """The next value, with its outer arrays cut to their first few items."""
    if stream.peek() == "[":
        items = (stream.value() for _ in stream.items())
        return [item for number, item in enumerate(items) if number < _KEPT_ITEMS]
    if stream.peek() != "{" or not depth:
        return stream.value()
    # Telegram's whole-account export keeps its chats, each of any size, under `list`.
    return {
        key: [_heading(stream) for _ in stream.items()]
        if key == "list" and depth == 1 and stream.peek() == "["
        else outline(stream, depth - 1)
        for key in stream.keys()  # noqa: SIM118
    }


def _heading(stream: Stream) -> Any:
    whole = outline(stream, 1) if stream.peek() == "{" else stream.value()
    return whole | {"messages": []} if isinstance(whole, dict) and "messages" in whole else whole


def reach(stream: Stream, path: Sequence[str]) -> Iterator[None]:
    """Stops before each value at the path within the next value. The caller reads it."""
    if not path:
        yield
    elif stream.peek() != ("[" if path[0] == EACH else "{"):
        stream.value()
    elif path[0] == EACH:
        for _ in stream.items():
            yield from reach(stream, path[1:])
    else:
        for key in stream.keys():  # noqa: SIM118
            if key == path[0]:
                yield from reach(stream, path[1:])
            else:
                outline(stream)


def values(stream: Stream, *path: str) -> Iterator[tuple[int, Any]]:
    """The values at the path within the next value, numbered from 1."""
    return enumerate((stream.value() for _ in reach(stream, path)), 1)


def leniently(line: str) -> Any:
    """A line that a strict parser refused, as Python's own writer may produce it, or a Fault."""
    try:
        return _DECODER.decode(line.strip().removeprefix("\ufeff").removesuffix(","))
    except RecursionError:
        return Fault(f"nested more than {limits.NESTING} deep")
    except ValueError:
        return Fault("not valid JSON")


def side_file(path: Location) -> list[Record]:
    """The objects in one of an export's own indexes, if it is there."""
    if not path.is_file():
        return []
    try:
        with Input(path, 0, "utf-8-sig").text() as text:
            return [item for _, item in values(Stream(text), EACH) if isinstance(item, dict)]
    except BadFile as error:
        raise BadFile(f"it needs {path.name}, but {error}") from error
