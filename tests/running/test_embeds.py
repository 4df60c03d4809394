import re

from hypothesis import given
from hypothesis import strategies as st

from chatvane.discord_app.messages import parts, pressed
from chatvane.document import (
    Button,
    Buttons,
    Document,
    Figure,
    Figures,
    File,
    Heading,
    Item,
    Items,
    Link,
    Quote,
    Quotes,
    Strong,
    Table,
    Text,
)  # fmt: skip
from chatvane.render import embeds

URL = "https://discord.com/channels/123456789012345678/123456789012345678/123456789012345678"
HOSTILE = "@everyone <@1> <#2> [a](https://evil.example) [b](https://evil.example) ||x|| ``` <t:1> \\"


def blocks_of(text, count):
    quote = Quote(text, text, 0, URL)
    return [
        Heading(text),
        Text([text, Strong(text), Link(text, URL), Link(text, "javascript:alert(1)")]),
        Figures([Figure(text, text, text)] * count),
        Items([Item(text, text, [quote] * 8)] * count),
        Quotes([quote] * count),
        Text(text, "small"),
        Table(["a", "b"], [[text, text]] * count),
    ]


def texts(message):
    """Those in which Discord reads markup."""
    for embed in message.embeds:
        yield from (embed.get("title", ""), embed.get("description", ""))


def units(text):
    return len(text.encode("utf-16-le")) // 2


@given(
    st.one_of(st.text(max_size=9), st.sampled_from(["*", "😂", "\\[", "word "])),
    st.sampled_from([1, 40, 7000]),
    st.sampled_from([0, 1, 30]),
    st.lists(st.integers(0, 6), max_size=25),
)
def test_every_reply_fits(piece, repeats, count, order):
    text = (piece * repeats)[:7000]
    kinds = blocks_of(text, count)
    message = embeds.render(Document(text, [kinds[n] for n in order], text))
    footer = message.embeds[-1].get("footer", {}).get("text", "")
    assert len(message.embeds) <= 10 and sum(map(units, [*texts(message), footer])) <= 5950
    assert units(footer) <= 2000
    for embed in message.embeds:
        assert embed.get("title") or embed.get("description")
        assert units(embed.get("title", "")) <= 256 and units(embed.get("description", "")) <= 4096


def test_thirty_topics_and_a_long_summary_keep_their_best_and_say_what_is_left():
    quotes = [Quote("words " * 99, "#general", 0, URL)] * 8
    topics = Items([Item(f"Topic {n}", "12 people", quotes) for n in range(30)])
    shown = "\n".join(
        texts(embeds.render(Document("Topics", [Text("long " * 1400), topics, Text("The end")])))
    )
    assert "Topic 7" in shown and URL in shown and re.search(r"and 2\d more", shown) and "The end" in shown


def test_members_text_stays_text():
    for block in blocks_of(HOSTILE, 1):
        shown = "\n".join(texts(embeds.render(Document(HOSTILE, [block]))))
        live = re.sub(r"\\.", "", shown)
        assert set(re.findall(r"\]\((.*?)\)", live)) <= {URL}
        assert not re.search(r"@everyone|<[@#]|<t:1>|\|\||`|https://evil", live)


def test_a_channel_with_an_emoji_in_its_name_still_links():
    [embed] = embeds.render(
        Document("T", [Items([Item("Lag", "", [Quote("slow", "#💬-chat", 0, URL)])])])
    ).embeds
    assert f"[#-chat]({URL})" in embed["description"]


def test_a_line_cannot_become_a_heading_or_a_list():
    shown = embeds.render(Document("T", [Text("# big"), Text("- item"), Text("1. one\n> quote")])).embeds[0]
    assert shown["description"].splitlines() == ["\\# big", "\\- item", "1\\. one \\> quote"]


def test_a_file_that_is_too_large_is_named_instead():
    message = embeds.render(Document("T", [File("big.json", bytes(11 * 2**20)), File("small.json", b"{}")]))
    assert (
        list(message.files) == ["small.json"] and "big.json is too large" in message.embeds[0]["description"]
    )


async def test_a_button_carries_its_whole_request():
    buttons = [
        Button("Week", "search", {"query": "größe", "since": "7d"}),
        Button("No", "search", {"query": "x" * 99}),
    ]
    [button] = parts(embeds.render(Document("T", [Buttons(buttons)]))).view.children
    request = pressed(button.custom_id)
    assert (request.command, request.options, request.since) == ("search", {"query": "größe"}, "7d")
