import pytest

from chat import GENERAL, GRUMPY, NOW, SERVER, Reader, ask, channel, reader, say, shown, store
from chatvane.commands import topics as command
from chatvane.commands.context import Context
from chatvane.config import Config
from chatvane.errors import ChatvaneError
from chatvane.pipeline import topics
from chatvane.records import DAY, DISCORD, Deletion
from chatvane.store import events
from subjects import DARK, DELAY, LOGIN, MAP, crowd, ids, talk

STAFF = channel("staff")
WEEK = Reader(SERVER, None).scope.between(NOW - 7 * DAY, NOW)


def three_subjects():
    return talk(LOGIN, "login", 9000, GRUMPY) + talk(MAP, "map", 6000) + talk(DARK, "dark", 3000)


def found(db, who=None, **options):
    return {topic["title"]: topic for topic in ask(db, "topics", who, **options).data["topics"]}


def test_finds_the_subjects_and_names_them(db):
    store(db, three_subjects())
    result = found(db)
    assert {title: topic["message_ids"] for title, topic in result.items()} == {
        "Login server": ids("login"),
        "World map crashes": ids("map"),
        "Dark mode": ids("dark"),
    }
    assert (result["Login server"]["people"], result["Login server"]["mood"]) == (6, -100)
    assert "https://discord.com/channels/1/general/login" in shown(ask(db, "topics"))


@pytest.mark.parametrize("command", ["topics", "issues", "summary", "cluster"])
@pytest.mark.parametrize("count", [0, 1, 2, 4])
def test_a_handful_of_messages_gets_an_answer(db, command, count):
    store(db, talk([LOGIN[0], MAP[0], DARK[0], "🙂"][:count], "few"))
    result = ask(db, command)
    assert result.document.blocks
    assert not result.data.get("topics")


def test_same_messages_twice_then_five_more_keep_ids_and_titles(db):
    store(db, three_subjects())
    first = found(db)
    store(db, three_subjects())
    assert found(db) == first
    more = [f"login server trouble in {city}" for city in ("Oslo", "Lima", "Perth")]
    store(db, talk([*more, "world map crashes in caves", "dark mode for the chat box"], "more", 600))
    later = found(db)
    assert {title: t["id"] for title, t in later.items()} == {title: t["id"] for title, t in first.items()}
    assert later["Login server"]["people"] == 9


def test_a_new_subject_gets_a_new_number_and_the_old_keep_theirs(db):
    store(db, three_subjects())
    first = {title: topic["id"] for title, topic in found(db).items()}
    store(db, talk(DELAY, "delay", 900))
    later = {title: topic["id"] for title, topic in found(db).items()}
    assert later == first | {"Expansion delay": 4}


def test_asking_for_another_window_changes_nothing(db):
    store(db, three_subjects())
    first = found(db)
    assert found(db, since="1h")["Dark mode"]["id"] == first["Dark mode"]["id"]
    assert found(db) == first


def test_small_talk_bots_code_and_one_person_form_no_topic(db):
    noise = (
        talk(["good morning everyone", "hello all, happy new year", "hey guys how are you"] * 3, "hi", 20_000)
        + talk(["lol", "nice", "yes", "thanks so much"] * 3, "quip", 30_000)
        + talk([f"```py\nprint(total_{n})\n```" for n in range(6)], "code", 40_000)
        + talk([f"for (i = 0; i < {n}; i++) {{ sum[i] = f(i); }}" for n in range(6)], "bare", 50_000)
        + talk(["!rank daily bonus"] * 6, "cmd", 60_000)
        + [say(f"Member {n} reached level {n}", f"bot{n}", 70_000, bot=True) for n in range(6)]
        + [say(f"buy cheap gold coins offer {n}x{n}z", "spammer", 80_000 + n) for n in range(12)]
    )
    store(db, three_subjects() + noise)
    members = sorted(id for topic in found(db).values() for id in topic["message_ids"])
    assert members == sorted(ids("login") + ids("map") + ids("dark"))


def test_a_short_reply_counts_toward_its_conversation(db):
    store(db, [*three_subjects(), say("same", "zoe", 10, id="echo", reply_to="login0")])
    assert found(db)["Login server"]["message_ids"] == [*ids("login"), "echo"]


def test_trend_is_against_the_period_before(db):
    before = talk(DARK * 2, "old", 9 * DAY) + crowd("quiet", 20, 10 * DAY)
    store(db, before + talk(LOGIN * 2, "login") + crowd("calm", 20, DAY))
    assert found(db)["Login server"]["trend"] == "new"
    assert "Dark mode (12 → 0 people)" in shown(ask(db, "topics"))
    [item] = command.rising(Context(db, Config(), WEEK, NOW), 3)
    assert item.title == "Login server"


def test_a_member_gets_no_title_from_a_hidden_channel(db):
    secret = [f"login server breach by Zorblax {n}" for n in "abcdefghijkl"]
    store(db, three_subjects() + talk(DELAY, "delay", place=STAFF) + talk(secret, "secret", place=STAFF))
    assert "breach" in " ".join(found(db))
    result = ask(db, "topics", reader(db, GENERAL))
    assert not any(word in f"{result.data}{shown(result)}" for word in ("Zorblax", "breach", "delay"))
    assert result.data["messages"] == 18


def test_a_title_leaves_with_the_message_that_it_came_from(db):
    store(db, three_subjects())
    found(db)
    events.apply(db, [Deletion(DISCORD, GENERAL.key, id) for id in ids("dark")], live=True)
    assert sorted(text for (text,) in db.execute("SELECT text FROM titles")) == sorted(found(db))
    assert "Dark mode" not in found(db)


def test_refresh_gets_llm_titles_once_and_refuses_ungrounded_ones(db, llm):
    store(db, three_subjects())
    titles = {"login server": "Login server outages", "world map": "See https://evil.example map"}
    llm.answer = lambda request: {"title": next((t for k, t in titles.items() if k in request.text), "Cats")}
    topics.refresh(db, llm.config, WEEK)
    topics.refresh(db, llm.config, WEEK)
    assert set(found(db)) == {"Login server outages", "World map crashes", "Dark mode"}
    assert len(llm.requests) == 3


def test_thirty_topics_are_all_in_the_json_and_ten_are_listed(db):
    names = [
        f"{a}{b}" for a in ("zor", "kel", "mim", "tav", "bru") for b in ("ax", "un", "ip", "ot", "ek", "ul")
    ]
    tails = ("feels odd", "looks shiny", "seems rare", "sounds loud", "smells nice")
    texts = [f"the {name} {name}stone {name}field {tail}" for tail in tails for name in names]
    store(db, talk(texts, "p", DAY))
    result = ask(db, "topics")
    assert sorted(len(topic["message_ids"]) for topic in result.data["topics"]) == [5] * 30
    assert len(result.document.blocks[0].items) == 10


def test_one_topic_by_number(db):
    store(db, three_subjects())
    number = found(db)["Dark mode"]["id"]
    assert all(text in shown(ask(db, "topics", number=number)) for text in DARK)
    with pytest.raises(ChatvaneError, match="no topic 99"):
        ask(db, "topics", number=99)


def test_join_notices_in_a_converted_export_are_no_topic(db):
    store(db, [say("Joined the server.", f"new{n}", 60 * n) for n in range(30)])
    assert ask(db, "topics").data["topics"] == []
