"""Numbers and times as replies spell them."""

from datetime import UTC, datetime, tzinfo


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def people(number: int) -> str:
    return count(number, "person", "people")


def duration(seconds: float) -> str:
    """The span in the largest unit that it holds at least two of."""
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(round(seconds), "second")


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat()


def moment(time: float, zone: tzinfo, *, year: bool = False) -> str:
    local = datetime.fromtimestamp(time, zone)
    return f"{local.day} {local:%b}{f' {local.year}' if year else ''} {local:%H:%M}"


def period(since: float, until: float, zone: tzinfo) -> str:
    start, end = datetime.fromtimestamp(since, zone), datetime.fromtimestamp(until, zone)
    if until - since < 3 * 86400:
        return f"{moment(since, zone)} – {end.day} {end:%b %Y %H:%M %Z}"
    year = f" {start.year}" if start.year != end.year else ""
    return f"{start.day} {start:%b}{year} – {end.day} {end:%b %Y}"


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where it can be."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rsplit(" ", 1)[0] if " " in cut[limit // 2 :] else cut) + "…"
