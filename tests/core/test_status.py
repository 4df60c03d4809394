import time

from chat import GENERAL, NOW, ask, channel, reader, say, store
from chatvane.pipeline import health
from chatvane.records import HOUR, NO_SERVER, Place
from chatvane.store import troubles


def test_it_counts_what_the_reader_may_see(db):
    store(db, [say("a"), say("beep", bot=True), say("b", score=None), say("c", place=channel("staff"))])
    health.beat(db, NOW)
    data = ask(db, "status", reader(db, GENERAL)).data

    assert [data[key] for key in ("ok", "messages", "from_bots", "waiting", "places")] == [True, 3, 1, 1, 1]
    assert data["next_digest"] == "2027-03-16T09:00:00+00:00"


def test_the_exit_code_says_whether_the_bot_runs(db, chatvane):
    assert chatvane("status").code == 0
    health.beat(db, time.time() - HOUR)
    stopped = chatvane("status")
    health.beat(db, time.time())
    restarted = chatvane("status")

    assert (stopped.code, restarted.code) == (1, 0)
    assert "has not run" in stopped.out
    assert "Chatvane was down" in restarted.out


def test_a_failing_source_without_a_server_is_no_server_s_business(db):
    loose = Place("feed", "news", "news")
    store(db, [say("a"), say("b", place=loose)])
    troubles.report(db, NO_SERVER, "source", [troubles.Trouble("news", "news", "it is down")], NOW - HOUR)

    assert ask(db, "status", reader(db, GENERAL)).data["problems"] == []
    assert ask(db, "status", reader(db, GENERAL, loose)).data["problems"] == ["news is failing: it is down."]
