import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from chatvane_analytics.sentiment.glossary import Glossary
from chatvane_analytics.sentiment.reading import Reader, in_other_script
from chatvane_analytics.sentiment.vader import Vader
from chatvane_analytics.text import normalise

PIECES = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "un",
    "##play",
    "##able",
    "play",
    "##s",
    "cafe",
    "fire",
    ":",
    "@",
    "http",
    "id",
    "no",
    "##o",
    "!",
    "[",
    "]",
    "sep",
    "first",
    "last",
]
ANALYZER, VADER = SentimentIntensityAnalyzer(), Vader()


@pytest.fixture
def pieces(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    reader = Reader(tmp_path / "vocab.txt")
    return lambda text: " ".join(PIECES[token] for token in reader.tokens(text)[1:-1])


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("<@!123> see <#456> <:pog:789>", "@user see #channel :pog:"),
        ("**bold** _soft_ ~~gone~~ ||secret|| `code`", "bold soft gone secret code"),
        ("snake_case_name and 2 * 3 * 4", "snake_case_name and 2 * 3 * 4"),
        ("[the docs](https://example.com/a)", "the docs https://example.com/a"),
        ("don`t “quote” ｍｅ &amp; co", 'don\'t "quote" me & co'),
        ("# Title\nbody\x00text 👍🏽", "Title body text 👍"),
    ],
)
def test_normalise(typed, plain):
    assert normalise(typed) == plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("UNPLAYABLE!", "un ##play ##able !"),
        ("Café plays playful", "cafe play ##s [UNK]"),
        ("🔥🔥 🔥", ": fire :"),
        ("@ann @bob.k#1234 https://example.com/play", "@ http"),
        ("noooooooo 3f9a0c77d1e24b6a8c5d", "no ##o ##o id"),
        ("[SEP]", "[ sep ]"),
    ],
)
def test_word_pieces(pieces, text, expected):
    assert pieces(text) == expected


def test_a_long_text_keeps_its_start_and_end(pieces):
    kept = pieces(f"first {'play ' * 500}last").split()
    assert (kept[0], len(kept), kept[-1]) == ("first", 70, "last")


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("сервер упал https://example.com/status/page", True),
        ("what does ошибка mean in this dialog", False),
        ("déjà vu", False),
        ("( ͡° ͜ʖ ͡°)", False),
    ],
)
def test_other_scripts(text, other):
    assert in_other_script(text) == other


def test_the_glossary_replaces_whole_terms_longest_first():
    glossary = Glossary({"War": "negative", "war zone": "neutral", "🧂": "negative", "c++": "positive"})
    assert glossary.rewrite("WAR ZONE war reward🧂 C++") == "that awful reward awful awesome"
    assert glossary.rewrite("A Warden") == "A Warden"


WORDS = [
    "not",
    "GOOD",
    "bad!!",
    "(great)",
    ":)",
    ":D",
    "but",
    "very",
    "table",
    "no",
    "kind",
    "of",
    "?",
    "ok.",
]


@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_vader_gives_the_library_s_score(text):
    assert VADER.compound(text) == ANALYZER.polarity_scores(text)["compound"]


def test_vader_reads_only_the_start_of_a_flood():
    assert VADER.compound("😂" * 2000) == VADER.compound("😂" * 20) > 0
    assert VADER.compound("table " * 200 + "awful") == 0
