"""The text in a post's HTML."""

import re
from html.parser import HTMLParser

_BREAKS = {"p", "br", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "blockquote"}
# Forums put the post that is being answered in an aside. Its mood is not this writer's.
_UNREAD = {"script", "style", "aside"}


def unescape(text: str) -> str:
    """Undoes the three escapes that Slack, X and Reddit use. `html.unescape` would spoil `?a=1&copy=2`."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden += tag in _UNREAD
        self.parts.append("\n" if tag in _BREAKS else " " if tag == "td" else "")
        # Forums draw emoji as pictures.
        if tag == "img" and "emoji" in (dict(attrs).get("class") or ""):
            self.handle_data(dict(attrs).get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(self._hidden - (tag in _UNREAD), 0)
        self.parts.append("\n" if tag in _BREAKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def text_of(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    lines = (re.sub(r"[ \t\xa0]+", " ", line).strip() for line in "".join(parser.parts).splitlines())
    return "\n".join(filter(None, lines))
