"""Deciding which column holds what, from the names and a sample of the rows."""

from collections.abc import Collection, Mapping, Sequence

from chatvane.sources.files import columns
from chatvane.sources.files.columns import filled, mostly
from chatvane.sources.files.reading import BadFile, NotChat, Record


def choose(names: Collection[str], sample: Sequence[Record], chosen: Mapping[str, str]) -> dict[str, str]:
    """The column for each field that has one, and for "clock" where the time of day stands apart."""
    options = {field: columns.candidates(field, names, chosen) for field in columns.FIELDS}
    for field in ("text", "time", *chosen):
        if not options[field]:
            raise missing(field, names, chosen)
    layout = {"text": _text(options["text"], sample)} | _time(options["time"], names, sample)
    for field, found in options.items():
        usable = [name for name in found if not mostly(_rounded, filled(sample, name))] or found
        if field not in layout and usable:
            # One of our own keys counts even when the sample happens to leave it empty.
            own = (name for name in usable if name == field or filled(sample, name))
            layout[field] = next(own, usable[0])
    return layout


def missing(field: str, names: Collection[str], chosen: Mapping[str, str]) -> NotChat:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:30] if name) or "none"
    if field in chosen:
        return NotChat(f"it has no column called {chosen[field]!r}. Its columns are {listed}")
    return NotChat(f"no {field} column was found. Name it with --{field}-column. Its columns are {listed}")


def _text(found: list[str], sample: Sequence[Record]) -> str:
    # A column called "comments" is often a count.
    prose = [name for name in found if mostly(columns.is_prose, filled(sample, name))] or found
    if len(prose) > 1 and not columns.is_usual("text", prose[0]):
        raise BadFile(f"its text could be in {prose[0]!r} or {prose[1]!r}. Say which with --text-column")
    return prose[0]


def _time(found: list[str], names: Collection[str], sample: Sequence[Record]) -> dict[str, str]:
    everything = list(dict.fromkeys(found + columns.candidates("time", names, {})))
    clocks = [name for name in everything if mostly(columns.is_clock, filled(sample, name))]
    dated = [name for name in found if mostly(columns.is_time, filled(sample, name))]
    if not dated and found[0] in clocks:
        dated = [name for name in everything if mostly(columns.is_time, filled(sample, name))]
    if not dated:
        return {"time": found[0]}
    if len(dated) > 1 and not columns.is_usual("time", dated[0]):
        raise BadFile(f"its time could be in {dated[0]!r} or {dated[1]!r}. Say which with --time-column")
    exact = [name for name in dated if mostly(columns.has_clock, filled(sample, name))]
    if exact and (exact[0] == dated[0] or columns.is_usual("time", exact[0])):
        return {"time": exact[0]}
    return {"time": dated[0]} | ({"clock": clocks[0]} if clocks else {})


def _rounded(value: object) -> bool:
    return bool(columns.ROUNDED.fullmatch(str(value)))
