"""Turn chat markup and typography into the plain text that a reader sees."""

import html
import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201b\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
)
# Soft hyphens, zero-width and direction marks, variation selectors, skin tones, lone surrogates.
_INVISIBLE = re.compile(
    "[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff\ud800-\udfff]"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")

# Each rule runs only when its first item is in the text, which most messages never trigger.
_MARKUP = tuple(
    (trigger, re.compile(pattern), replacement)
    for trigger, pattern, replacement in (
        ("<", r"<a?:(\w{1,32}):\d+>", r" :\1: "),
        ("<@", r"<@[!&]?\w+>", "@user"),
        ("<#", r"<#\w+>", "#channel"),
        ("<t:", r"<t:-?\d+(?::\w)?>", " "),
        ("</", r"<(/[\w -]{1,100}):\d+>", r"\1"),
        ("<http", r"<(https?://[^\s<>]+)>", r"\1"),
        ("](", r"\[([^\[\]\n]+)\]\((https?://[^\s()]+)\)", r"\1 \2"),
        ("`", r"(?<=[a-zA-Z])`(?=(?:t|s|m|d|re|ve|ll)\b(?!`))", "'"),
        ("`", r"```(?:[a-z]{1,12}\n)?|`", " "),
        ("*", r"(?<![\w*])(\*{1,3})([^\s*][^*\n]*)\1", r"\2"),
        ("_", r"(?<!\w)(_{1,2})([^\s_][^_\n]*)\1(?!\w)", r"\2"),
        ("~~", r"~~", ""),
        ("||", r"\|\|", ""),
        ("# ", r"(?m)^(?:#{1,3}|-#) ", ""),
    )
)

SYSTEM_NOTICE = re.compile(
    r"(?:Pinned a message|Joined the server|Started a thread|Added a recipient|Removed a recipient"
    r"|Left the group|Changed the channel (?:icon|name)|Started a call(?: that lasted [\d,]+ minutes)?)\."
    r"|Changed the channel name: .*"
)
"""DiscordChatExporter's words for notices, which tables made from its files hold as if people wrote them."""


def normalise(text: str) -> str:
    """Return `text` on one line, with plain quotes and letters, and without markup.

    Mentions become `@user` and `#channel`, and a custom emote becomes `:name:`. Case, emoji and
    links stay.
    """
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_TYPOGRAPHY))
    for trigger, pattern, replacement in _MARKUP:
        if trigger in text:
            text = pattern.sub(replacement, text)
    if not text.isprintable():
        text = _CONTROL.sub(" ", text)
    return " ".join(text.split())
