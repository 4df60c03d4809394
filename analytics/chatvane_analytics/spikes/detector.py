"""From spikes to alerts: one for each incident, however far it spreads."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from chatvane_analytics.spikes import scan
from chatvane_analytics.spikes.incidents import LATELY, SETTLING, Incident, Moment
from chatvane_analytics.spikes.recent import Complaint
from chatvane_analytics.spikes.scan import LONGEST, Spike

THRESHOLDS = {"low": 7.0, "normal": 4.2, "high": 3.0}
"""The evidence that raises an alert at each sensitivity. docs/alerts.md has what each one catches."""
TICK = 15
"""Seconds between checks."""

News = Literal["raised", "grew", "worse", "ended"]
SecondOpinion = Callable[[Sequence[Complaint]], bool]

_BORDERLINE = 0.75
# A crowd in which this share of complaints uses an incident's words is more of that incident.
_SAME_SUBJECT = 0.2


class Detector:
    """One sensitivity's incidents. The live watch restores it for each step; a replay keeps it."""

    def __init__(self, threshold: float, incidents: Iterable[Incident] = ()) -> None:
        self._threshold = threshold
        self.incidents = list(incidents)
        """Those whose complaints a scan could still reach."""

    def step(self, moment: Moment, second_opinion: SecondOpinion | None = None) -> dict[Incident, News]:
        """What has changed by now. `second_opinion` may raise a borderline spike, and stops none."""
        now = moment.now
        self.incidents = [i for i in self.incidents if i.ended is None or i.ended > now - LONGEST]
        sizes = {incident: len(incident.complaints) for incident in self.incidents}
        changes: dict[Incident, News] = {}
        for incident in self._open():
            # Asked first, or after long downtime an old incident would take in a new one without a ping.
            if incident.is_over(moment):
                incident.ended, changes[incident] = now, "ended"
            else:
                incident.gather(moment, self._taken())
        spike = scan.strongest(moment.recent, moment.usual, now, self._taken() - self._loose(now))
        if spike and spike.evidence >= _BORDERLINE * self._threshold:
            self._weigh(spike, moment, second_opinion)
        for incident in self._open():
            if incident not in sizes:
                changes[incident] = "raised"
            elif incident.is_much_worse(now) and not incident.muted(now):
                incident.told, changes[incident] = now, "worse"
            elif len(incident.complaints) != sizes[incident] or incident in changes:
                changes[incident] = "grew"
        return changes

    def _weigh(self, spike: Spike, moment: Moment, second_opinion: SecondOpinion | None) -> None:
        """Adds a spike to the incident that it continues, or opens one for it."""
        new, taken = Incident.of(spike, moment), self._taken()
        clear = spike.evidence >= self._threshold
        # After downtime, one fresh complaint would else raise a crowd that left hours ago.
        if new.people < scan.LEAST_PEOPLE or not new.is_going_on(moment, LATELY):
            return
        known = (i for i in reversed(self.incidents) if i.ended is None or i.muted(moment.now))
        if old := next((incident for incident in known if _continues(new, spike, incident)), None):
            if clear:
                old.ended = None
                old.add(complaint for complaint in new.complaints if complaint.id not in taken)
        elif clear or (second_opinion and second_opinion(new.complaints)):
            for incident in self._open():
                incident.complaints = [c for c in incident.complaints if c not in new.complaints]
            new.gather(moment, taken | {complaint.id for complaint in new.complaints})
            self.incidents.append(new)

    def _open(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.ended is None]

    def _taken(self) -> set[int]:
        return {complaint.id for incident in self.incidents for complaint in incident.complaints}

    def _loose(self, now: float) -> set[int]:
        """Complaints that an incident holds for their time and place alone. They may be about another."""
        loose: set[int] = set()
        for incident in self._open():
            since, terms = max(incident.raised + SETTLING, now - LATELY), incident.terms()
            loose.update(c.id for c in incident.complaints if c.time > since and not c.terms & terms)
        return loose


def _continues(new: Incident, spike: Spike, old: Incident) -> bool:
    """A crowd is another incident if it avoids the old one's words and has a word or place of its own."""
    channels, terms = {complaint.channel for complaint in new.complaints}, old.terms()
    alongside = {c for c in old.complaints if c.time >= new.since and c.channel in channels}
    crowd = alongside.union(new.complaints)
    if sum(bool(complaint.terms & terms) for complaint in crowd) >= _SAME_SUBJECT * len(crowd):
        return True
    # In a busy channel one outage shows under several words at once.
    if alongside and new.since <= old.raised + SETTLING:
        return True
    if spike.term:
        return any(spike.term in c.terms for c in old.complaints if c.time <= old.raised)
    if old.ended:
        return False
    return new.since <= old.raised + LATELY or any(c.channel in channels for c in old.complaints)
