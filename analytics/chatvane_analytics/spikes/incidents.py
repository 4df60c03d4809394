"""Incidents: what spikes start, what feeds them, and when they are worse or over."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from chatvane_analytics.spikes import scan
from chatvane_analytics.spikes.recent import Complaint, Recent
from chatvane_analytics.spikes.usual import MINUTE, Usual

THRESHOLDS = {"low": 12.0, "normal": 8.0, "high": 6.0}
"""The evidence that raises an alert at each sensitivity."""
TICK = 15
"""Seconds between checks."""

News = Literal["raised", "grew", "worse", "ended"]

_BORDERLINE = 0.75
_MOST_SCANNED = 400
_CALM = 45 * MINUTE
_WORSE_TIMES, _WORSE_AFTER = 3, 30 * MINUTE


@dataclass(eq=False)
class Incident:
    raised: float
    since: float
    """When its first complaint was written."""
    usual: float
    """Unhappy people an hour that its channels usually have."""
    complaints: list[Complaint] = field(default_factory=list)
    """In the order in which they joined it."""
    told: float = 0
    """When staff were last notified."""
    ended: float | None = None
    quiet_until: float = 0
    """Staff want no notification before then."""
    dismissed: bool = False
    """Staff say that it is no problem."""
    number: int = 0

    @property
    def people(self) -> int:
        return len({complaint.person for complaint in self.complaints})


class Detector:
    """One sensitivity's incidents. The live watch restores it for each step; a replay keeps it."""

    def __init__(self, threshold: float, incidents: Iterable[Incident] = ()) -> None:
        self._threshold = threshold
        self.incidents = list(incidents)

    def step(
        self,
        recent: Recent,
        usual: Mapping[int, Usual],
        now: float,
        second_opinion: Callable[[Sequence[Complaint]], bool] | None = None,
    ) -> list[tuple[Incident, News]]:
        """What has happened by now. `second_opinion` may raise a borderline spike, and stops none."""
        horizon = now - scan.WINDOWS[-1]
        self.incidents = [i for i in self.incidents if i.ended is None or i.ended > horizon]
        taken = {complaint.id for incident in self.incidents for complaint in incident.complaints}
        free = [c for c in islice(recent.since(horizon), _MOST_SCANNED) if c.id not in taken]
        for incident in self.incidents:
            if incident.ended is None:
                new = [c for c in free if c.time >= incident.since]
                incident.complaints += new[::-1]
                if sum(1 for c in incident.complaints if c.time > now - _CALM) < 2 + 2 * incident.usual:
                    if now - incident.raised >= _CALM:
                        incident.ended = now
                        return [(incident, "ended")]
                return [(incident, "grew")] if new else []
        spike = scan.strongest(free, recent, usual, now)
        if spike is None or spike.evidence < self._threshold:
            return []
        rate = usual.get(spike.channel, Usual()).rate
        incident = Incident(now, spike.complaints[-1].time, rate, list(spike.complaints[::-1]), now)
        self.incidents.append(incident)
        return [(incident, "raised")]
