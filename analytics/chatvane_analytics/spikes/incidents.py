"""An incident: the complaints that belong to it, and whether it is worse or over."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, Self

from chatvane_analytics.spikes.recent import Complaint, Recent, count_people
from chatvane_analytics.spikes.scan import LONGEST, Spike, surprise
from chatvane_analytics.spikes.usual import EVERYWHERE, HOUR, MINUTE, Usual

LATELY = 20 * MINUTE
SETTLING = 10 * MINUTE
"""For this long after an alert, what people say still shows what it is about."""

# Evidence enough to keep an incident going: two clear complaints in a quiet channel.
_STILL_UNUSUAL = 2.0
_CALM = 45 * MINUTE
# Where fewer than this many times the usual complain, most of them are not part of the incident.
_CROWD = 2.5
# Three times as many people at once. An alert's first handful always grows, so it counts as eight.
_WORSE_TIMES, _FIRST_HANDFUL = 3, 8
_MOST_DEFINING = 50


class Moment(NamedTuple):
    """All that the detector knows at one time."""

    now: float
    recent: Recent
    usual: Mapping[int, Usual]

    def expected(self, channel: int, seconds: float) -> float:
        calm = self.recent.calm_voices(channel, self.now - seconds, self.now)
        return self.usual.get(channel, Usual()).expected(seconds, calm)

    def unusual(self, complaints: Iterable[Complaint], seconds: float, expected: float) -> bool:
        seen = count_people(complaint for complaint in complaints if complaint.time > self.now - seconds)
        return surprise(seen, expected, self.usual.get(EVERYWHERE, Usual()).firmness) > _STILL_UNUSUAL


@dataclass(eq=False)
class Incident:
    raised: float
    since: float
    """When its first complaint was written."""
    usual: float
    """How many people an hour usually make the kind of complaint that it counts."""
    share: float
    """1 if it counts every complaint in its channels. Else, the usual share of those on its subject."""
    told: float
    """When staff were last notified."""
    complaints: list[Complaint] = field(default_factory=list)
    """Oldest first."""
    ended: float | None = None
    quiet_until: float = 0
    """Staff want no notification before then."""
    dismissed: bool = False
    """Staff say that it is no problem."""
    number: int = 0

    @classmethod
    def of(cls, spike: Spike, moment: Moment) -> Self:
        """In a crowd of everyday complaints, only those on the spike's subject are part of it."""
        complaints, share = spike.complaints[::-1], 1.0
        if spike.term and spike.excess < _CROWD:
            complaints = [complaint for complaint in complaints if spike.term in complaint.terms]
            share = max(moment.recent.holders[spike.term] - len(complaints), 1) / (len(moment.recent) + 1)
        # Staff are told of whole people, so the usual must be in whole people too.
        weight = fmean(complaint.weight for complaint in moment.recent.since(-math.inf, spike.channel))
        usual = share * moment.usual.get(spike.channel, Usual()).rate / weight
        return cls(moment.now, complaints[0].time, usual, share, moment.now, list(complaints))

    @property
    def people(self) -> int:
        return self._people(-math.inf, math.inf)

    def terms(self) -> frozenset[str]:
        """The words of its subject: those that many of its first people used."""
        first = [c for c in self.complaints[:_MOST_DEFINING] if c.time <= self.raised + SETTLING]
        users = Counter(term for _, term in {(c.person, term) for c in first for term in c.terms})
        least = max(2, len({c.person for c in first}) * (0.15 if self.share == 1 else 0.6))
        return frozenset(term for term, count in users.items() if count >= least)

    def muted(self, now: float) -> bool:
        return self.dismissed or now < self.quiet_until

    def add(self, complaints: Iterable[Complaint]) -> None:
        self.complaints += (complaint for complaint in complaints if complaint.time >= self.since)
        self.complaints.sort(key=lambda complaint: (complaint.time, complaint.id))

    def gather(self, moment: Moment, taken: Collection[int]) -> None:
        """Takes in complaints on its subject, and all those in its channels while they are unusually many."""
        terms, lately = self.terms(), self._stretch(LATELY)
        heard = list(moment.recent.since(max(moment.now - LONGEST, self.since - 1)))
        by_channel = defaultdict(list)
        for complaint in heard:
            if complaint.time > moment.now - lately:
                by_channel[complaint.channel].append(complaint)
        hot = {
            channel
            for channel in (self._channels() if self.share == 1 else ())
            if moment.unusual(by_channel[channel], lately, moment.expected(channel, lately))
        }
        self.add(
            c
            for c in heard
            if c.id not in taken and (c.terms & terms or (c.channel in hot and c.time > moment.now - lately))
        )

    def is_going_on(self, moment: Moment, seconds: float = _CALM) -> bool:
        """Whether its complaints of the last while are still more than usual."""
        seconds = min(self._stretch(seconds), max(moment.now - self.since, 5 * MINUTE))
        expected = sum(moment.expected(channel, seconds) for channel in self._channels())
        expected = min(expected, moment.expected(EVERYWHERE, seconds))
        return moment.unusual(self.complaints, seconds, self.share * expected)

    def is_over(self, moment: Moment) -> bool:
        return moment.now - self.raised >= _CALM and not self.is_going_on(moment)

    def is_much_worse(self, now: float) -> bool:
        known = max(self._people(self.told - LATELY, self.told), _FIRST_HANDFUL)
        return now - self.told >= SETTLING and self._people(now - LATELY, now) >= _WORSE_TIMES * known

    def _stretch(self, seconds: float) -> float:
        """A slow burn is judged over longer stretches, as its complaints come far apart."""
        return seconds * max(1, (self.raised - self.since) / (1.5 * HOUR))

    def _channels(self) -> set[int]:
        return {complaint.channel for complaint in self.complaints} or {EVERYWHERE}

    def _people(self, since: float, until: float) -> int:
        return len({complaint.person for complaint in self.complaints if since < complaint.time <= until})
