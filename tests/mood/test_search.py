import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat import GENERAL, PROBLEM, ask, channel, reader, say, shown, store
from chatvane.errors import ChatvaneError
from chatvane.records import DAY
from chatvane.store import search

TEXTS = [
    "the game crashes",
    "Crash on load",
    "load the game",
    "I don't mind",
    "so 🔥",
    "游戏崩溃了",
    "C++ or C",
]


@pytest.fixture
def chat(db):
    store(db, [say(text, f"p{n}", 60 + n) for n, text in enumerate(TEXTS)])
    return db


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("crashing", [0, 1]),
        ("game load", [2]),
        ('"game crashes"', [0]),
        ("“the game”", [0, 2]),
        ("don’t", [3]),
        ("🔥", [4]),
        ("崩溃", [5]),
        ("c++", [6]),
        ("crash OR mind", []),
        ("text: NEAR(a b) *", []),
    ],
)
def test_a_query_is_only_ever_words(chat, query, expected):
    found = [match["text"] for match in ask(chat, "search", query=query).data["matches"]]

    assert found == [TEXTS[n] for n in expected]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=30).filter(search.terms))
def test_no_query_breaks_it(chat, query):
    assert {match["text"] for match in ask(chat, "search", query=query).data["matches"]} <= set(TEXTS)


def test_an_empty_query_is_refused(chat):
    with pytest.raises(ChatvaneError, match="Search for a word"):
        ask(chat, "search", query=' "" ')


def test_it_counts_people_against_the_period_before_within_the_scope(db):
    store(db, [say(f"lag {n}", f"p{n % 6}", 60 + n, PROBLEM) for n in range(12)])
    store(db, [say("lag", ago=40 * DAY), say("secret lag", "boss", place=channel("staff"))])
    result = ask(db, "search", reader(db, GENERAL), query="lag")

    assert (result.data["people"], result.data["messages"], result.data["before"]["people"]) == (6, 12, 1)
    assert "secret" not in shown(result)


def test_a_forwarded_message_is_marked(db):
    store(db, [say("patch notes", forwarded=True)])

    assert "#general (forwarded)" in shown(ask(db, "search", query="patch"))
