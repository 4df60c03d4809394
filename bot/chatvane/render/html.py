"""A Document as one self-contained web page, without scripts. Jinja escapes every value."""

import base64
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from chatvane import wording
from chatvane.document import Block, Document, Heading, spans
from chatvane.render import axes, layout, text


def render(document: Document) -> str:
    page = _templates().get_template("page.html")
    return page.render(document=document, zone=document.zone, sections=_sections(document.blocks))


def _sections(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """The blocks under each major heading. Those before the first have no title."""
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if isinstance(block, Heading) and block.major:
            sections.append((block.text, []))
        else:
            sections[-1][1].append(block)
    return [section for section in sections if section[1]]


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("chatvane.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(layout=layout, axes=axes)
    templates.filters.update(
        kind=lambda value: type(value).__name__,
        base64=lambda data: base64.b64encode(data).decode(),
        spans=spans,
        count=wording.count,
        moment=wording.moment,
        excerpt=text.excerpt,
        number=text.number,
        printable=text.printable,
        safe_url=text.safe_url,
        span_text=text.span_text,
    )
    return templates
