"""Times as tables spell them. A spelling that could mean two times is never guessed from one value."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from chatvane.sources.files.reading import BadFile, DateOrder, Fault

UNREADABLE = "unreadable time"

_YEARS = range(1971, 2100)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001

# English, German, French, Spanish, Portuguese, Italian and Dutch, by how each name starts.
_MONTHS = (
    "jan|jän|ene|gen", "feb|fév|fev", "mar|mär|mrz|maa|mrt", "apr|avr|abr", "may|mai|mag|mei",
    "jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS))
_FILLER = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|de|um|à|uhr)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:+]))(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?|(?=\s?[ap]\.?m\b))(?:\s?([ap])\.?\s?m\b\.?)?"
    r"(?:\s?(?:(?:utc|gmt)?\s?([+-])(\d\d?)(?::?(\d\d))?(?![\d./-])(?:\s\(.*\)|\s[a-z]{3,4}$)?|([a-z]{1,4})\b))?"
)
# The standard parser would take the 30 in 10.30 for a fraction of a second.
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(?:$|[Tt ]\d\d[:\d])")
_DOTTED_CLOCK = re.compile(r"(?<=\d\d\s)(\d\d?)[.h](\d\d)(?:\.(\d\d))?$")
_ZONE_NAME = re.compile(r"\s?\[?([A-Z][a-z]+(?:/[A-Z][\w-]+)+)\]?$")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\d{1,3}(?:([,. ])\d{3})(?:\1\d{3}){2,}")
# Hours from UTC. CST, IST and BST each name several zones, so they count only where --timezone agrees.
_OFFSETS = {
    "z": 0, "utc": 0, "ut": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2,
    "eet": 2, "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
    "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip


class UnknownZone(Fault):
    pass


def parse(value: object, order: Callable[[], DateOrder] = lambda: "dmy", zone: tzinfo = UTC) -> datetime:
    """The time, naive unless it names its zone. `order` is asked only about dates such as 01/02/2024."""
    try:
        if isinstance(value, str):
            time = _spelled(value.strip().removeprefix("'"), order, zone)
        elif isinstance(value, date):
            time = datetime.fromisoformat(value.isoformat())
        elif isinstance(value, int | float):
            time = _counted(value)
        else:
            raise Fault("no time" if value is None else UNREADABLE, value)
    except (ValueError, LookupError, OverflowError, OSError):
        raise Fault(UNREADABLE, value) from None
    if time.year not in _YEARS:
        raise Fault(f"time outside {_YEARS[0]} to {_YEARS[-1]}", value)
    return time


def _counted(number: float) -> datetime:
    """Within the years allowed, each way of counting has its own range of numbers."""
    if 30_000 < number < 73_000:
        # A spreadsheet's days. Their decimals are seldom exact to less than a second.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    digits = str(int(number))
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 3e8 < number / per_second < 4.1e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)


def _spelled(text: str, order: Callable[[], DateOrder], zone: tzinfo) -> datetime:
    if not text:
        raise Fault("no time")
    if len(text) > 80:
        raise ValueError(text)
    if number := _NUMBER.fullmatch(text):
        return _counted(float(text.replace(number[1], "") if number[1] else text.replace(",", ".")))
    if _ISO.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    if named := _ZONE_NAME.search(text):
        time = _spelled(text[: named.start()], order, zone)
        return time.replace(tzinfo=time.tzinfo or ZoneInfo(named[1]))
    text = " ".join(_FILLER.sub(" ", text.casefold()).split())
    text = _DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), text)
    if (clock := _CLOCK.search(text)) is None:
        return _day(text, order)
    return _at(_day(f"{text[: clock.start()]} {text[clock.end() :]}", order), clock, zone)


def _day(text: str, order: Callable[[], DateOrder]) -> datetime:
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d年月日]+", text)
    if len(words) == 1 and len(numbers) == 2 and (name := _MONTH.match(words[0])):
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        month = str(name.lastindex)
    elif len(numbers) == 3 and not words and (len(numbers[0]) == 4 or _NUMERIC_DATE.search(text)):
        parts = dict(zip("ymd" if len(numbers[0]) == 4 else order(), numbers, strict=True))
        year, month, day = parts["y"], parts["m"], parts["d"]
    else:
        raise ValueError(text)
    century = {2: 1900 if int(year) > 70 else 2000, 4: 0}[len(year)]
    return datetime(century + int(year), int(month), int(day))  # noqa: DTZ001


def _at(day: datetime, clock: re.Match[str], zone: tzinfo) -> datetime:
    hour, minute, second, fraction, half, sign, hours, minutes, name = clock.groups("")
    time = day.replace(
        hour=int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour),
        minute=int(minute or 0),
        second=int(second or 0),
        microsecond=int(fraction[:6].ljust(6, "0")),
    )
    if sign:
        offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
        return time.replace(tzinfo=timezone(-offset if sign == "-" else offset))
    if name in _OFFSETS:
        return time.replace(tzinfo=timezone(timedelta(hours=_OFFSETS[name])))
    if name and name.upper() != zone.tzname(time):
        raise UnknownZone(f"unknown or ambiguous zone {name.upper()}; name it with --timezone", clock.string)
    return time.replace(tzinfo=zone) if name else time


def date_order(values: Iterable[tuple[str, object]], chosen: DateOrder | None = None) -> DateOrder:
    """The one order of day, month and year that fits a whole column, given as (where, value)."""
    proofs: dict[DateOrder, str] = {}
    doubt, shown, firsts, lasts, marks = "", "", set(), set(), set()
    for where, value in values:
        if not isinstance(value, str) or not (match := _NUMERIC_DATE.search(value[:80])):
            continue
        first, second, shown = int(match[1]), int(match[3]), f"{match[0]} ({where})"
        firsts.add(first)
        lasts.add(match[4])
        marks.add(match[2])
        if min(first, second) <= 12 < max(first, second):
            proofs.setdefault("dmy" if first > 12 else "mdy", shown)
        elif first != second:
            doubt = doubt or shown
    if chosen in ("dmy", "mdy") and proofs and chosen not in proofs:
        [(other, proof)] = proofs.items()
        raise BadFile(
            f"the date {proof} doesn't fit --date-order {chosen}. Import this file with --date-order {other}"
        )
    if chosen:
        return chosen
    if len(proofs) > 1:
        raise BadFile(
            f"its dates mix day first, as in {proofs['dmy']}, with month first, as in {proofs['mdy']}. "
            "Correct them, or choose with --date-order dmy or --date-order mdy"
        )
    # Years change more slowly than days, so a first number that changes least may well be the year.
    short_years = all(len(last) == 2 and int(last) <= 31 for last in lasts)
    if short_years and "mdy" not in proofs and len(firsts) < len(lasts) + (marks == {"-"}):
        raise BadFile(
            f"the date {shown} could start or end with its year. Say which with --date-order ymd, dmy or mdy"
        )
    # No country writes the month first with dots.
    if proofs or not doubt or marks == {"."}:
        return next(iter(proofs), "dmy")
    raise BadFile(
        f"the date {doubt} could have its day or its month first, and no other row settles it. "
        "Say which with --date-order dmy or --date-order mdy"
    )
