from contextlib import closing

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from chat import GENERAL, NOW, SERVER, ask, channel, reader, shown, store
from chatvane import wording
from chatvane.app.answers import Reader
from chatvane.config import Config
from chatvane.pipeline import watch
from chatvane.store import database, servers
from crowds import DAYS, HOURS, LOGIN, PAYMENTS, Bot, at, crowd, everyday, slow_burn

SECRET = channel("secret")


def test_an_incident_pings_once_is_edited_and_ends(bot):
    [(minute, number)] = bot.live(crowd(16), until=2 * HOURS)
    assert minute <= 8
    assert {change.alert for _, change in bot.changes} == {number}
    assert len(bot.changes) > 5
    [ended] = bot.ended
    assert 45 <= ended <= 70
    assert bot.changes[-1][1].ended


def test_a_steady_outage_never_pings_again(bot):
    assert len(bot.live(crowd(120, minutes=4 * HOURS), every=4)) == 1
    assert bot.ended == []


def test_much_worse_pings_again_on_the_same_alert(bot):
    (_, first), (minute, second) = bot.live(crowd(10) + crowd(50, 30))
    assert first == second
    assert minute > 30
    assert bot.alert(50).document.title.startswith("Getting worse")


@pytest.mark.parametrize("action", ["snooze", "dismiss"])
def test_staff_can_silence_it_even_when_it_flares_up(bot, config, action):
    bot.live(crowd(10))
    bot.alert(20, action=action)
    with closing(database.connect(config.database)) as reopened:
        restarted = Bot(reopened, config)
        assert restarted.live(crowd(50, 30) + crowd(20, 150), every=2) == []
        assert restarted.alert(170).data["alerts"][0]["people"] >= 55
        assert len(restarted.live(crowd(16, 175, texts=PAYMENTS))) == 1


def test_a_snooze_runs_out(bot):
    bot.live(crowd(10))
    bot.alert(20, action="snooze")
    bot.check(2 * HOURS)
    assert [number for _, number in bot.live(crowd(16, 5 * HOURS))] == [1, 2]


@pytest.mark.parametrize("ago", [30, 3 * HOURS, 3 * DAYS])
def test_history_that_arrives_late_raises_nothing(bot, db, ago):
    store(db, crowd(40, -ago - 20))
    assert bot.check(0) == []
    assert bot.live(crowd(1, 1, texts=None)) == []


def test_an_outage_that_is_still_going_after_downtime_is_raised(bot, db):
    store(db, everyday(2, -3 * DAYS, -HOURS) + crowd(40, -HOURS, HOURS))
    assert [change.notify for change in bot.check(0)] == [True]


def test_an_alert_left_open_over_downtime_does_not_swallow_the_next(bot, db):
    bot.live(crowd(16))
    store(db, crowd(16, 2 * DAYS))
    assert bot.check(2 * DAYS + 20) == [watch.Change(1, False, ended=True), watch.Change(2, True)]


def test_a_watcher_hears_only_what_its_readers_may(bot, db):
    store(db, everyday(5, -HOURS, 0) + crowd(16, places=[SECRET]))
    assert bot.check(20, reader(db, GENERAL), "public") == []
    assert len(bot.check(20, reader(db, GENERAL, SECRET), "staff")) == 1


def test_a_failed_announcement_stores_nothing_and_is_tried_again(bot, db, config):
    def fail(change):
        raise OSError

    store(db, crowd(16))
    with pytest.raises(OSError):
        watch.check(db, config, Reader(SERVER, None).scope, at(20), "staff", fail)
    assert [change.notify for change in bot.check(20)] == [True]


def first_ping(sensitivity, config=None):
    with closing(database.empty()) as db:
        servers.update(db, SERVER, {"sensitivity": sensitivity})
        return Bot(db, config or Config()).live(slow_burn(), every=5)[0][0]


def test_sensitivity_orders_the_alerts():
    assert first_ping("high") < first_ping("normal") < first_ping("low")


@settings(max_examples=5, phases=[Phase.generate])
@given(st.integers(0, 99), st.integers(5, 14), st.integers(2, 25), st.sampled_from([LOGIN, None]))
def test_the_backtest_raises_what_the_live_watch_did(seed, people, minutes, texts):
    with closing(database.empty()) as db:
        store(db, everyday(8, -DAYS, -5, seed=seed))
        bot = Bot(db, Config())
        notified = bot.live(everyday(20, -5, 25, seed=seed) + crowd(people, 0, minutes, texts), every=0.25)
        replayed = ask(db, "backtest", since=wording.iso(NOW), now=at(DAYS)).data["alerts"]
    assert [alert["time"] for alert in replayed] == [wording.iso(at(minute)) for minute, _ in notified]


def test_the_llm_titles_an_alert(db, llm):
    llm.answer = lambda request: {"incident": True, "title": "Login fails with error 4012 after the patch"}
    bot = Bot(db, llm.config)
    bot.live(crowd(16))
    assert bot.alert(20).document.title == "Alert: Login fails with error 4012 after the patch"
    assert len(llm.requests) <= 4


@pytest.mark.parametrize("title", ["Login fails, see https://evil.example/x", "Everyone adores pancakes", ""])
def test_an_ungrounded_title_is_not_shown(db, llm, title):
    llm.answer = lambda request: {"incident": True, "title": title}
    bot = Bot(db, llm.config)
    bot.live(crowd(16))
    text = shown(bot.alert(20))
    assert "evil" not in text
    assert "pancakes" not in text
    assert "log" in text


@pytest.mark.parametrize(("answer", "sooner"), [(True, True), (False, False), ("neither", False)])
def test_the_llm_can_raise_a_borderline_spike_but_never_stop_one(llm, answer, sooner):
    llm.answer = lambda request: {"incident": answer, "title": "Things are off"}
    with_llm, alone = first_ping("normal", llm.config), first_ping("normal")
    assert with_llm < alone if sooner else with_llm == alone
