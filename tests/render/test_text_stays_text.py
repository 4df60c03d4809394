from html.parser import HTMLParser

import click
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chatvane import document as d
from chatvane.records import Mark
from chatvane.render import charts, html, markdown, terminal

NASTY = (
    "@everyone [a](https://a.example) [b](https://b.example) <script>x</script> =1+1 \x1b[2J $\\frac{$ | `"
)
PIECES = ["<b>", "](", "[", "*", "_", "`", "|", "\n", "# ", "1. ", "&lt;", '"', "\\", "!", "    ", "---", "a"]
texts = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def holding(text):
    """A document with the text wherever text can go, and no link."""
    quote = d.Quote(text, text, 0, "javascript:alert(1)")
    series = [d.Series(text, [1, None, 3], "bad"), d.Series(text, [2, 2, 0])]
    blocks = [
        d.Heading(text, major=True),
        d.Text(text),
        d.Text([text, d.Link(text, "data:text/html,x")]),
        d.Figures([d.Figure(text, text, text)]),
        d.Items([d.Item(text, text, [quote, quote])]),
        d.Quotes([quote]),
        d.Table([text, "b"], [[text, text]]),
        d.Timeline(text, [0, 3600, 7200], series, usual=1, marks=[Mark(60, text)], alerts=[Mark(90, text)]),
        d.Bars(text, [text] * 3, series),
        d.Heatmap(text, [text], [text, text], [[1, None]]),
    ]
    return d.Document(text, blocks, text)


def markup(page):
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update([tag, *(name for name, _ in attributes)])
    parser.feed(page)
    return found


@given(texts)
@example(NASTY)
def test_in_a_page(text):
    assert markup(html.render(holding(text))) <= markup(html.render(holding("plain")))


@given(texts)
@example(NASTY)
@example("    code")
def test_in_markdown(text):
    parse = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    rendered = markdown.render(holding(text))

    assert markup(parse(rendered)) <= markup(parse(markdown.render(holding("plain"))))
    assert "@everyone" not in rendered


def test_in_a_terminal():
    shown = click.unstyle(terminal.render(holding(NASTY + "\x1b]0;title\x07")))

    assert "\x1b" not in shown
    assert "<script>x</script> =1+1" in shown


def test_in_a_picture():
    document = holding(NASTY[-12:] + " 😀 游戏")
    pictures = [charts.png(block, document.zone) for block in document.blocks if isinstance(block, d.Chart)]

    assert [picture[:4] for picture in pictures] == [b"\x89PNG"] * 3


def test_discord_codes_in_a_quote_read_as_words():
    quote = d.Quote("<@123> <@&4> see <#56> <:pog:789>", "#general", 0)

    assert "@member @role see #channel :pog:" in html.render(d.Document("", [d.Quotes([quote])]))
