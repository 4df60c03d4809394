"""Recording events, such as patches, to show on charts and to compare around."""

from datetime import datetime

from chatvane import wording
from chatvane.commands import window
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Table, Text
from chatvane.errors import ChatvaneError
from chatvane.records import Mark
from chatvane.store import marks

# A name labels a line on a chart.
_LONGEST_NAME = 60
_LISTED = 20


def run(ctx: Context, name: str | None = None, at: str | None = None, remove: bool = False) -> Result:
    if name is None and not at and not remove:
        return _list(ctx)
    name = " ".join((name or "").split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ChatvaneError(f'Name the mark in up to {_LONGEST_NAME} characters, as in `mark "Patch 1.4"`.')
    former = named(ctx, name)
    if remove:
        if former is None:
            raise ChatvaneError(f"No mark is called {name!r}. `mark` lists them.")
        marks.remove(ctx.db, ctx.scope.server, former.name)
        return _done(ctx, former, f"Removed “{former.name}”, which was at {_when(ctx, former)}.")
    if former and not at:
        raise ChatvaneError(
            f"“{former.name}” is already marked at {_when(ctx, former)}. Give `at` to move it."
        )
    mark = Mark(window.parse_time(at, ctx.now, ctx.zone) if at else ctx.now, former.name if former else name)
    marks.save(ctx.db, ctx.scope.server, mark)
    did = f"Moved “{mark.name}” to" if former else f"Marked “{mark.name}” at"
    return _done(ctx, mark, f"{did} {_when(ctx, mark)}. Charts show it, and `compare` tells what changed.")


def named(ctx: Context, name: str) -> Mark | None:
    wanted = name.casefold().split()
    return next((m for m in marks.read(ctx.db, ctx.scope) if m.name.casefold().split() == wanted), None)


def _when(ctx: Context, mark: Mark) -> str:
    return f"{datetime.fromtimestamp(mark.time, ctx.zone):%Y-%m-%d %H:%M %Z}"


def _as_json(mark: Mark) -> dict[str, str]:
    return {"name": mark.name, "time": wording.iso(mark.time)}


def _done(ctx: Context, mark: Mark, text: str) -> Result:
    return Result(_as_json(mark), ctx.document("Marks", [Text(text)], "good", dated=False))


def _list(ctx: Context) -> Result:
    known = marks.read(ctx.db, ctx.scope)[::-1]
    block: Block = Table(("Mark", "When"), [(mark.name, _when(ctx, mark)) for mark in known[:_LISTED]])
    if not known:
        block = Text('Nothing is marked yet. `mark "Patch 1.4"` records an event.')
    return Result({"marks": list(map(_as_json, known))}, ctx.document("Marks", [block], dated=False))
