"""When digests are due: `daily 09:00`, `weekly mon 09:00`, a cron line or `off`, in a server's zone."""

import re
from datetime import UTC, datetime, tzinfo

from cronsim import CronSim, CronSimError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PHRASE = re.compile(
    r"(?:daily|weekly(?: (?:on )?(?P<day>[a-z]{3,9}))??)"
    r"(?: (?:at )?(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>am|pm)?)?"
)
_DEFAULT_HOUR = 9
_CRON_FIELDS = 5


def rules(schedule: str) -> list[str]:
    """The schedule as cron lines. Several are separated by semicolons. Raises ValueError."""
    text = " ".join(schedule.lower().split())
    if text in ("off", "never", "none"):
        return []
    return [_rule(part.strip()) for part in text.strip(";").split(";")]


def valid(schedule: str) -> str:
    rules(schedule)
    return " ".join(schedule.split())


def next_after(rule: str, time: float, zone: tzinfo) -> float:
    """As in Debian's cron, a time that the clocks repeat is due once, and one that they skip right after."""
    times = (due.timestamp() for due in CronSim(rule, datetime.fromtimestamp(time, zone)))
    return next(due for due in times if due > time)


def last_by(rule: str, time: float, zone: tzinfo) -> float:
    """The latest time due, up to and including `time`."""
    times = CronSim(rule, datetime.fromtimestamp(time + 1, zone), reverse=True)
    return next(due for due in map(datetime.timestamp, times) if due <= time)


def _rule(text: str) -> str:
    phrase = _PHRASE.fullmatch(text)
    rule = _from_phrase(phrase) if phrase else text.removeprefix("cron ")
    try:
        if len(rule.split()) == _CRON_FIELDS and next(CronSim(rule, datetime.fromtimestamp(0, UTC)), None):
            return rule
    except CronSimError:
        pass
    raise ValueError(
        f"{text[:60]!r} is not a schedule; use daily 09:00, weekly mon 09:00, "
        "a cron line such as 0 9 * * mon-fri, or off"
    )


def _from_phrase(phrase: re.Match[str]) -> str:
    hour = int(phrase["hour"] or _DEFAULT_HOUR)
    if phrase["half"] and hour <= 12:
        hour = hour % 12 + (12 if phrase["half"] == "pm" else 0)
    day = "*"
    if phrase[0].startswith("weekly"):
        day = next((name[:3] for name in _DAYS if name.startswith(phrase["day"] or "mon")), "unknown")
    return f"{int(phrase['minute'] or 0)} {hour} * * {day}"
