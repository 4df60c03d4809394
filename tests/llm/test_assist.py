from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pydantic import BaseModel

from chat import GENERAL, NOW, SERVER, say, store
from chatvane import config as configuration
from chatvane.app.answers import Reader
from chatvane.errors import ChatvaneError
from chatvane.pipeline import assist, retention
from chatvane.records import DAY, Deletion
from chatvane.store import database, events, posts
from llm_server import HANG


class Title(BaseModel):
    title: str


@pytest.fixture
def chat(db, llm):
    llm.answer = {"title": "Login trouble"}
    store(db, [say(f"login fails {n}, mail me@example.org", f"a{n}", id=str(n)) for n in range(3)])
    return posts.read(db, Reader(SERVER, None).scope)


def title(db, config, chat, instructions="Name these.", now=NOW, **options):
    answer = assist.ask(db, config, now, instructions, chat, Title, **{"deadline": 30} | options)
    return answer and answer.title


def test_it_sends_numbered_redacted_texts_and_caches_the_answer(db, llm, chat):
    assert title(db, llm.config, chat) == title(db, llm.config, chat, member="a9") == "Login trouble"
    [request] = llm.requests
    assert request.data["messages"][2] == {"number": 3, "text": "login fails 2, mail [email]"}


def test_it_gives_none_when_off_wrong_or_slow(db, config, llm, chat):
    assert title(db, config, chat) is None
    assert llm.requests == []
    llm.answer = {"headline": "x"}
    assert title(db, llm.config, chat) is None
    llm.answer = HANG
    assert title(db, llm.config, chat, deadline=0.2) is None


def test_the_cached_answer_leaves_with_any_of_its_messages(db, llm, chat):
    title(db, llm.config, chat)
    title(db, llm.config, chat[:1])
    events.apply(db, [Deletion(GENERAL.source, GENERAL.key, "2")], live=True)
    assert db.execute("SELECT count(*) FROM llm_cache").fetchone() == (1,)
    retention.sweep(db, llm.config, NOW + 31 * DAY)
    assert db.execute("SELECT count(*) FROM llm_cache").fetchone() == (0,)


def test_one_member_cannot_use_up_the_budget_even_by_being_forgotten(db, llm, chat):
    config = llm.configured(daily_tokens=20_000)
    answers = [title(db, config, chat, f"Try {n}.", member="a9") for n in range(10)]
    assert answers == ["Login trouble"] * 2 + [None] * 8
    retention.forget(db, "a9", NOW)
    assert title(db, config, chat, "Again.", member="a9") is None
    assert title(db, config, chat, "Again.", member="a8")
    assert title(db, config, chat, "Tomorrow.", NOW + DAY, member="a9")


def test_all_members_together_leave_room_for_alerts(db, llm, chat):
    config = llm.configured(daily_tokens=20_000)

    def as_member(n):
        with closing(database.connect(config.database)) as own:
            return title(own, config, chat, f"Try {n}.", member=f"m{n}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(as_member, range(30)))
    assert 0 < 500 * len(llm.requests) <= 6000
    assert title(db, config, chat, "An alert.")


def test_a_prompt_is_bounded_however_much_it_is_given(db, llm):
    store(db, [say("long story " * 300, f"a{n}") for n in range(80)])
    title(db, llm.config, posts.read(db, Reader(SERVER, None).scope))
    assert len(llm.requests[0].data["messages"]) == assist.MOST_POSTS
    assert len(llm.requests[0].text) < 12_000


def test_an_address_without_a_scheme_is_refused_with_an_example(tmp_path):
    (tmp_path / "config.toml").write_text('[llm]\nmodel = "m"\nbase_url = "localhost:11434"')
    with pytest.raises(ChatvaneError, match=r"llm\.base_url.*http://localhost"):
        configuration.load(tmp_path / "config.toml")
