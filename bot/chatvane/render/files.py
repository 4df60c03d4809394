"""Saving a Document, its charts and its attachments."""

from pathlib import Path

from chatvane.document import Chart, Document, File
from chatvane.errors import ChatvaneError


def content(file: File) -> bytes:
    return _page(file.content) if isinstance(file.content, Document) else file.content


def save(document: Document, path: Path) -> list[Path]:
    """Writes a page, a picture or, to a folder, everything. Returns what it wrote."""
    charts = [block for block in document.blocks if isinstance(block, Chart)]
    attached = {block.name: block for block in document.blocks if isinstance(block, File)}
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix in (".html", ".htm"):
        files = {path: _page(document)}
    elif suffix == ".png" and charts:
        files = {path: _picture(charts[0], document)}
    elif not suffix:
        path.mkdir(parents=True, exist_ok=True)
        files = {path / "index.html": _page(document)}
        files |= {path / f"chart-{n}.png": _picture(chart, document) for n, chart in enumerate(charts, 1)}
        files |= {path / Path(name).name: content(file) for name, file in attached.items()}
    elif same_kind := [file for name, file in attached.items() if name.endswith(suffix)]:
        files = {path: content(same_kind[0])}
    else:
        raise ChatvaneError(f"This answer has nothing to save as {suffix}. Name a .html file or a folder.")
    for name, data in files.items():
        name.write_bytes(data)
    return list(files)


# Jinja and Matplotlib load only when they are needed.
def _page(document: Document) -> bytes:
    from chatvane.render import html

    return html.render(document).encode(errors="replace")


def _picture(chart: Chart, document: Document) -> bytes:
    from chatvane.render import charts

    return charts.png(chart, document.zone)
