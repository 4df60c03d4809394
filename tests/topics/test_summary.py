import pytest

from chat import GENERAL, NOW, ask, channel, reader, say, shown, store
from chatvane.records import HOUR
from llm_server import error
from subjects import DARK, DELAY, LOGIN, MAP, ids, talk

STAFF = channel("staff")
PRIVATE = channel("launch plans", parent=GENERAL)


@pytest.fixture
def chat(db):
    store(db, talk(LOGIN, "login", 9 * HOUR) + talk(MAP[:4], "map", 5 * HOUR) + talk(DARK[:3], "dark", HOUR))


def test_points_are_conversations_with_links(db, chat):
    result = ask(db, "summary")
    assert [(point["text"], point["message_ids"]) for point in result.data["points"]] == [
        ("Login server", ids("login")),
        ("World map crashes", ids("map", 4)),
        ("Dark mode", ids("dark", 3)),
    ]
    assert "https://discord.com/channels/1/general/map" in shown(result)
    assert "Covers 13 messages from 13 people in 1 channel" in shown(result)


def test_at_most_seven_and_an_announcement_leads(db):
    store(db, [say(f"thoughts on widget{n} gadget{n}", f"p{n}", n * HOUR + 60) for n in range(12)])
    store(db, [say("Version 2 ships on Friday with crossplay", "dev", 20 * HOUR, reactions=25, id="news")])
    points = ask(db, "summary").data["points"]
    assert (len(points), points[0]["message_ids"]) == (7, ["news"])


def test_starts_from_the_callers_last_summary(db, chat):
    ann, bob = (reader(db, GENERAL, member=name) for name in ("ann", "bob"))
    ask(db, "summary", ann, now=NOW - 2 * HOUR)
    ask(db, "summary", ann, channel="general")
    ask(db, "summary", ann, since="30m")
    result = ask(db, "summary", ann)
    assert [point["text"] for point in result.data["points"]] == ["Dark mode"]
    assert "since your last summary" in shown(result)
    assert "Nothing was written since your last summary" in shown(ask(db, "summary", ann))
    assert ask(db, "summary", bob).data["messages"] == 13


def test_nothing_from_a_staff_channel_or_private_thread(db, chat, llm):
    store(db, talk(DELAY, "staff", place=STAFF) + talk(DELAY, "thread", place=PRIVATE))
    llm.answer = {"points": []}
    assert "delay" in shown(ask(db, "summary"))
    result = ask(db, "summary", reader(db, GENERAL, member="ann"), config=llm.config)
    everything = f"{result.data}{shown(result)}{llm.requests[0].text}".lower()
    assert not any(word in everything for word in ("delay", "staff", "launch plans"))
    assert result.data["messages"] == 13


def test_the_llms_points_must_be_borne_out_by_what_they_cite(db, chat, llm):
    points = [
        ("The login server was timing out. " * 250, [2]),
        ("The world map crashes on zooming.", [7, 8]),
        ("The login server is fixed.", [99]),
        ("The login server is fixed.", []),
        ("Login help is at https://evil.example/login", [1]),
        ('Staff said "the login server is sold".', [1]),
        ("Everybody is delighted and refunds are coming.", [1]),
    ]
    llm.answer = {"points": [{"text": text, "messages": cited} for text, cited in points]}
    result = ask(db, "summary", config=llm.config)
    long, crash = result.data["points"]
    assert (len(long["text"]) <= 300, long["message_ids"]) == (True, ["login1"])
    assert crash == {"text": "The world map crashes on zooming.", "message_ids": ["map0", "map1"]}
    assert "Written by an LLM" in shown(result)


def test_a_failing_llm_leaves_the_extractive_summary(db, chat, llm):
    llm.answer = error(400)
    assert ask(db, "summary", config=llm.config).data == ask(db, "summary").data


def test_a_window_too_large_to_compare_keeps_its_liveliest_hours(db, chat, monkeypatch):
    monkeypatch.setattr("chatvane.commands.summary._MOST_COMPARED", 10)
    result = ask(db, "summary")
    assert [point["text"] for point in result.data["points"]] == ["Login server", "World map crashes"]
    assert "from the liveliest 10" in shown(result)
