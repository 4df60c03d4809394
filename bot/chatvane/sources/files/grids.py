"""Tables laid out as rows of cells under a header: delimited text and worksheets."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time, timedelta
from functools import partial
from itertools import islice
from statistics import multimode
from typing import Any

from chatvane.sources.files import columns, inputs, layout, limits, spreadsheet_text
from chatvane.sources.files.inputs import Input
from chatvane.sources.files.reading import BadFile, Fault, Options, Reading, Record
from chatvane.sources.files.tables import Table

_Cells = Iterator[tuple[int, Sequence[Any] | Fault]]

_DELIMITERS = ",;\t|"
# How far down a title, filters and notes may push the header.
_TITLE_ROWS = 50


def delimited(file: Input, options: Options) -> Table:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    with file.text() as text:
        top = [line[:20_000] for line in islice(inputs.lines(text), _TITLE_ROWS)]
    splits = [_first_row(top, start, mark) for start in range(len(top)) for mark in _DELIMITERS]
    index = _header([names for _, _, names in splits], options)
    if index is None:
        _, mark, first = max(splits[: len(_DELIMITERS)], key=lambda split: len(split[2]))
        start, names = 0, _numbered(first)
    else:
        start, mark, names = splits[index]
    cells = partial(_split, file, start, _quoting(file, start, mark))
    return _table(names, cells, "line", file.stem)


def _first_row(lines: Sequence[str], start: int, mark: str) -> tuple[int, str, list[str]]:
    """Where the row that starts on this line ends, and its cells. A header may hold line breaks."""
    reader = csv.reader(lines[start:], delimiter=mark, skipinitialspace=True)
    cells = next(reader, [])
    return start + reader.line_num, mark, cells


def _quoting(file: Input, start: int, mark: str) -> dict[str, Any]:
    """The first way of quoting that fits the whole file: the standard's, a database dump's, or none."""
    standard = {"delimiter": mark, "skipinitialspace": True, "strict": True}
    ways: list[dict[str, Any]] = [standard, standard | {"escapechar": "\\"}]
    if mark == "\t":
        ways.append(standard | {"quoting": csv.QUOTE_NONE})
    fitting = (way for way in ways if not any(isinstance(row, Fault) for _, row in _split(file, start, way)))
    return next(fitting, standard)


def _split(file: Input, start: int, dialect: dict[str, Any]) -> _Cells:
    """A quotation mark that is never closed costs its own line. Those that it swallowed are read again."""
    taken: list[str] = []
    again: list[str] = []

    def feed(lines: Iterator[str]) -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    with file.text() as text:
        lines, number = islice(inputs.lines(text), start, None), start + 1
        while True:
            try:
                for row in csv.reader(feed(lines), **dialect):
                    yield number, row
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error:
                yield number, Fault("unbalanced quotation marks")
                number += 1
                again += reversed(taken[1:])
                taken.clear()


def worksheets(file: Input, reading: Reading) -> Iterator[Table]:
    """The chosen sheet, else every visible one that has a text and a time column."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with file.binary() as binary:
        content = io.BytesIO(binary.read(limits.WORKBOOK_BYTES + 1))
    _check_size(content)
    chosen, refusals = reading.options.sheet, {}
    try:
        book = CalamineWorkbook.from_filelike(content)
        sheets = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (
                sheet.name.casefold() == chosen.casefold()
                if chosen
                else sheet.visible == SheetVisibleEnum.Visible
            )
        ]
        for name in sheets:
            try:
                yield _worksheet(
                    book.get_sheet_by_name(name, load_merged_cells=False), file.stem, reading.options
                )
            except BadFile as refusal:
                refusals[name] = refusal
    except CalamineError as error:
        raise BadFile(f"it is not a workbook that can be read ({error})") from error
    if not sheets:
        raise BadFile(f"it has no sheet called {chosen!r}. Its sheets are {', '.join(book.sheet_names)}")
    if len(refusals) == len(sheets):
        raise refusals[sheets[0]]
    reading.notes.update(f"The sheet {name!r} has no text and time columns." for name in refusals)


def _check_size(content: io.BytesIO) -> None:
    size = len(content.getbuffer())
    if zipfile.is_zipfile(content):
        size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
    if size > limits.WORKBOOK_BYTES:
        raise BadFile(f"it unzips to more than {limits.WORKBOOK_BYTES // 10**6} MB. Save it as CSV")
    content.seek(0)


def _worksheet(sheet: Any, channel: str, options: Options) -> Table:
    def cells(start: int) -> _Cells:
        rows = islice(enumerate(sheet.iter_rows() if sheet.height else (), 1), start, None)
        return ((number, list(map(_cell, row))) for number, row in rows)

    top = [list(map(str, row)) for _, row in islice(cells(0), _TITLE_ROWS) if not isinstance(row, Fault)]
    index = _header(top, options)
    names, start = (_numbered(top[0]), 0) if index is None else (top[index], index + 1)
    return _table(names, partial(cells, start), "row", channel)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    return str(value) if isinstance(value, date | time | timedelta) else value


def _header(top: Sequence[Sequence[str]], options: Options) -> int | None:
    """The index of the row that names most columns, text and time among them. None if they go by number."""

    def fields(names: Sequence[str]) -> dict[str, str]:
        short = [name for name in names if len(name) <= 300]
        found = {field: columns.candidates(field, short, options.columns) for field in columns.FIELDS}
        return {field: names[0] for field, names in found.items() if names}

    def merit(index: int) -> tuple[bool, int, int]:
        found = fields(top[index])
        usual = sum(field in options.columns or columns.is_usual(field, found[field]) for field in found)
        complete = "text" in found and "time" in found and found["text"] != found["time"]
        return complete, usual, len(top[index])

    if not top:
        raise BadFile("it is empty")
    if all(options.columns.get(field, "").isdecimal() for field in ("text", "time")):
        return None
    best = max(range(len(top)), key=merit)
    complete, usual, _ = merit(best)
    if not complete:
        names = top[best] if usual else max(top[: len(_DELIMITERS)], key=len)
        raise BadFile(
            str(layout.missing("time" if "text" in fields(names) else "text", names, options.columns))
        )
    return best


def _numbered(row: Sequence[str]) -> list[str]:
    return [str(number) for number in range(1, len(row) + 1)]


def _table(names: Sequence[str], cells: Callable[[], _Cells], unit: str, channel: str) -> Table:
    ours = set(spreadsheet_text.OWN_COLUMNS) <= set(names)
    rows = partial(_rows, names, cells, spreadsheet_text.unguard if ours else _tidy)
    return Table(names, rows, unit, "" if ours else channel, verbatim=ours)


def _tidy(cell: object) -> object:
    """Without what saving adds: spaces around it, carriage returns and accents as separate characters."""
    if not isinstance(cell, str):
        return cell
    return unicodedata.normalize("NFC", cell.strip().replace("\r\n", "\n").replace("\r", "\n"))


def _rows(
    names: Sequence[str], cells: Callable[[], _Cells], clean: Callable[[object], object]
) -> Iterator[tuple[int, Record | Fault]]:
    keys = [columns.plain(name) for name in names]
    # Of two columns with one name, the first is read.
    keys = [key if key not in keys[:index] else "" for index, key in enumerate(keys)]
    # Some programs end every row with a delimiter. In one row alone, an extra cell means shifted cells.
    widths = [len(row) for _, row in islice(cells(), _TITLE_ROWS) if row and not isinstance(row, Fault)]
    width = max(len(keys), min(multimode(widths), default=0))
    for number, row in cells():
        if isinstance(row, Fault):
            yield number, row
        elif row == names or not any(str(cell).strip() for cell in row):
            continue
        elif len(row) > width or any(str(cell).strip() for cell in row[len(keys) :]):
            yield number, Fault("more cells than the header has; quote text that holds the delimiter")
        else:
            yield number, dict(zip(keys, map(clean, row), strict=False))
