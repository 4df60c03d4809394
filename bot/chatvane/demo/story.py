"""The fictional community's script, as messages and marks."""

import random
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files

from chatvane.records import DAY, HOUR, MINUTE, Mark, Message, Place

START = datetime(2026, 10, 1, tzinfo=UTC).timestamp()
_USUAL_GAP = 150
_MESSAGE = re.compile(r"(?P<member>\d+)(?P<reply>>?) (?P<text>.*?)(?: \+(?P<reactions>\d+))?")


@dataclass(frozen=True)
class Story:
    messages: list[Message]
    marks: list[Mark]


def read(server: str) -> Story:
    """Both lists are in order of time. The script's first lines give its format."""
    script = files(__package__).joinpath("lanternfall.txt").read_text(encoding="utf-8")
    pace = random.Random(0)
    messages: list[Message] = []
    marks = []
    for scene in re.split(r"\n(?=[=!] )", script)[1:]:
        heading, *lines = scene.strip().splitlines()
        sign, day, clock, subject = heading.split(maxsplit=3)
        time = START + int(day) * DAY + int(clock[:2]) * HOUR + int(clock[3:]) * MINUTE
        if sign == "!":
            marks.append(Mark(time, subject))
            continue
        name, _, gap = subject.partition(" ")
        place = Place("demo", name, name, server, url=f"https://lanternfall.example/{name}/")
        for said in filter(None, map(_MESSAGE.fullmatch, lines)):
            messages.append(
                Message(
                    place,
                    id=str(len(messages) + 1),
                    time=time,
                    text=said["text"],
                    author=f"member-{said['member']}",
                    reply_to=messages[-1].id if said["reply"] else None,
                    reactions=int(said["reactions"] or 0),
                    staff=said["member"] == "0",
                )
            )
            time += round(int(gap or _USUAL_GAP) * pace.uniform(0.5, 1.5))
    return Story(sorted(messages, key=lambda message: message.time), marks)
