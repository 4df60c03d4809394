"""Masking the names that people mention. No block ever names a message's author."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from chatvane.document import Block

_MENTION = re.compile(r"(?<![\w/<])@(?!everyone\b|here\b)\w(?:[\w.-]*\w)?(?:#\d{4})?")


def nameless(block: Block) -> Block:
    """The block with every @name in any of its texts masked, be it a quote, a title or a chart's label."""
    masked: Block = _mask(block)
    return masked


def _mask(part: Any) -> Any:
    if isinstance(part, str):
        return _MENTION.sub("@member", part)
    if is_dataclass(part) and not isinstance(part, type):
        texts = (field.name for field in fields(part) if field.name != "url")
        return replace(part, **{name: _mask(getattr(part, name)) for name in texts})
    return list(map(_mask, part)) if type(part) in (list, tuple) else part
