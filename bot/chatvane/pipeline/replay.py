"""Stored history through the live detector, on a clock that jumps from one check to the next."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from chatvane.records import DAY, HOUR, MINUTE, Scope
from chatvane.store import complaints, posts
from chatvane.store.database import Database
from chatvane_analytics.spikes import usual
from chatvane_analytics.spikes.detector import TICK, Detector
from chatvane_analytics.spikes.incidents import Incident, Moment
from chatvane_analytics.spikes.recent import Complaint, Recent
from chatvane_analytics.spikes.scan import LONGEST

# A scope includes its end, and midnight belongs to the next day.
_INSTANT = 1e-6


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

    def check(self, recent: Recent, tallies: usual.Tallies, now: float) -> None:
        if (hour := now // HOUR * HOUR) != self._hour:
            troubled = [(incident.since, incident.ended or hour) for incident, _ in self.raised]
            self._hour, self._usual = hour, usual.learn(tallies, hour, troubled)
        for incident, news in self._detector.step(Moment(now, recent, self._usual)).items():
            if news == "raised":
                self.raised.append(Raised(incident, list(incident.complaints)))


def replay(db: Database, scope: Scope, thresholds: Mapping[str, float]) -> dict[str, list[Raised]]:
    """The alerts that each threshold raises in the window, having learned from the time before it."""
    watchers = {name: _Watcher(threshold) for name, threshold in thresholds.items()}
    recent, now = Recent(), 0.0
    voices, tallies = np.empty(0, usual.VOICE), np.empty((0, 4))
    for day in _days(db, scope.between(scope.since - usual.MEMORY, scope.until)):
        # Both are read a day ahead, and asked only about the time that has passed.
        today = complaints.voices(db, day)
        voices = np.concatenate([voices[voices["time"] > day.since - LONGEST], today])
        tallies = np.concatenate([tallies[tallies[:, 0] >= day.since - usual.MEMORY], usual.tally(today)])
        recent.hear_voices(voices)
        waiting = deque(complaints.read(db, day))
        while (due := _next_check(waiting, now, watchers.values())) <= _tick(day.until):
            now = due
            recent.hear(_due(waiting, now), now)
            for watcher in watchers.values():
                watcher.check(recent, tallies, now)
    return {
        name: [raised for raised in watcher.raised if raised.incident.raised > scope.since]
        for name, watcher in watchers.items()
    }


def _next_check(waiting: deque[Complaint], now: float, watchers: Iterable[_Watcher]) -> float:
    """Between complaints, nothing can happen but to an open incident."""
    if any(watcher.busy for watcher in watchers):
        return min(now + MINUTE, _next_check(waiting, now, ()))
    return _tick(waiting[0].time) if waiting else math.inf


def _tick(time: float) -> float:
    """The first check that could see a message written at this time."""
    return math.ceil(time / TICK) * TICK


def _due(waiting: deque[Complaint], now: float) -> Iterator[Complaint]:
    while waiting and waiting[0].time <= now:
        yield waiting.popleft()


def _days(db: Database, scope: Scope) -> Iterator[Scope]:
    """The UTC days that have messages, one at a time so that memory doesn't grow with the archive."""
    while extent := posts.extent(db, scope):
        end = min((extent[0] // DAY + 1) * DAY - _INSTANT, scope.until)
        yield scope.between(scope.since, end)
        scope = scope.between(end, scope.until)
