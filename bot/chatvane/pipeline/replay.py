"""Stored history through the live detector, on a clock that jumps from one check to the next."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from chatvane.records import DAY, HOUR, Scope
from chatvane.store import complaints, posts
from chatvane.store.database import Database
from chatvane_analytics.spikes import usual
from chatvane_analytics.spikes.incidents import TICK, Detector, Incident
from chatvane_analytics.spikes.recent import Complaint, Recent
from chatvane_analytics.spikes.scan import WINDOWS


class Raised(NamedTuple):
    incident: Incident
    """As it was in the end."""
    first: list[Complaint]
    """What the alert held when it was posted."""


class _Watcher:
    def __init__(self, threshold: float) -> None:
        self._detector = Detector(threshold)
        self._hour = math.nan
        self._usual: dict[int, usual.Usual] = {}
        self.raised: list[Raised] = []

    @property
    def busy(self) -> bool:
        return any(incident.ended is None for incident in self._detector.incidents)

    def check(self, recent: Recent, voices: usual.Voices, now: float) -> None:
        if (hour := now // HOUR * HOUR) != self._hour:
            troubled = [(incident.since, incident.ended or hour) for incident, _ in self.raised]
            self._hour, self._usual = hour, usual.learn(voices, hour, troubled)
        for incident, news in self._detector.step(recent, self._usual, now):
            if news == "raised":
                self.raised.append(Raised(incident, list(incident.complaints)))


def replay(db: Database, scope: Scope, thresholds: Mapping[str, float]) -> dict[str, list[Raised]]:
    """The alerts that each threshold raises in the window, having learned from the time before it."""
    watchers = {name: _Watcher(threshold) for name, threshold in thresholds.items()}
    recent, voices = Recent(), np.empty(0, usual.VOICE)
    now = 0.0
    for day in _days(db, scope.between(scope.since - usual.MEMORY, scope.until)):
        voices = np.concatenate(
            [voices[voices["time"] > day.since - usual.MEMORY], complaints.voices(db, day)]
        )
        recent.hear_voices(voices[voices["time"] > day.since - WINDOWS[-1]])
        waiting = deque(complaints.read(db, day))
        while True:
            # Between complaints nothing can happen but an open incident's end.
            due = math.ceil(waiting[0].time / TICK) * TICK if waiting else math.inf
            if any(watcher.busy for watcher in watchers.values()):
                due = min(due, now + 4 * TICK)
            if due > day.until + TICK:
                break
            now = due
            heard = []
            while waiting and waiting[0].time <= now:
                heard.append(waiting.popleft())
            recent.hear(heard, now)
            for watcher in watchers.values():
                watcher.check(recent, voices, now)
    return {
        name: [raised for raised in watcher.raised if raised.incident.raised > scope.since]
        for name, watcher in watchers.items()
    }


def _days(db: Database, scope: Scope) -> Iterator[Scope]:
    """The UTC days that have messages, one at a time so that memory doesn't grow with the archive."""
    while extent := posts.extent(db, scope):
        end = min(math.ceil(extent[0] / DAY) * DAY, scope.until)
        yield scope.between(scope.since, end)
        scope = scope.between(end, scope.until)
