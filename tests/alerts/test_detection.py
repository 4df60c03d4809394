import math
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat import COMPLAINT, GENERAL, GRUMPY, HAPPY, NEUTRAL, NOW, PROBLEM, ask, channel, store
from chatvane_analytics.spikes.scan import surprise
from crowds import DAYS, HOURS, LOGIN, PAYMENTS, crowd, everyday

CHANNELS = [channel(name) for name in ("help", "bugs", "pc", "console", "mobile", "trade")]


def raised(db, *said, **options):
    """The backtest's alerts, each with its minute."""
    store(db, [pair for part in said for pair in part], live=False)
    alerts = ask(db, "backtest", now=NOW + 30 * 86400, **options).data["alerts"]
    return [a | {"minute": (datetime.fromisoformat(a["time"]).timestamp() - NOW) / 60} for a in alerts]


@pytest.mark.parametrize("history", [0, 3 * HOURS, 14 * DAYS])
@pytest.mark.parametrize("an_hour", [1, 10])
def test_an_outage_is_one_quick_alert_with_any_history(db, history, an_hour):
    *others, alert = raised(db, everyday(an_hour, -history, 2 * HOURS), crowd(16))
    assert len(others) <= history // (7 * DAYS)
    assert 0 < alert["minute"] <= 8
    assert alert["channel"] == "general"


@pytest.mark.parametrize("score", [COMPLAINT, PROBLEM, NEUTRAL._replace(kind="problem", problem=0.9)])
def test_anger_and_calm_reports_both_count_without_a_shared_word(db, score):
    assert len(raised(db, everyday(10, -3 * DAYS, 0), crowd(11, texts=None, score=score))) == 1


@pytest.mark.parametrize(
    "said",
    [
        pytest.param(crowd(60, author="ranter"), id="one ranter"),
        pytest.param(crowd(40, author="one") + crowd(40, author="two"), id="two ranters"),
        pytest.param(crowd(200, bot=True), id="a bot flood"),
        pytest.param(crowd(20, staff=True), id="staff at work"),
        pytest.param(crowd(30, score=GRUMPY), id="a sad film"),
        pytest.param(crowd(300, score=HAPPY) + crowd(20, texts=None), id="a rush with the usual complaints"),
    ],
)
def test_no_spike(db, said):
    assert raised(db, everyday(10, -3 * DAYS, 0), said) == []


def test_trouble_spread_over_channels_is_one_alert(db):
    [alert] = raised(db, everyday(10, -3 * DAYS, 0), crowd(12, texts=None, places=CHANNELS))
    assert len(alert["channels"]) >= 3
    assert alert["people_in_all"] >= 11


def test_a_slow_burn_is_one_alert(db):
    [alert] = raised(db, everyday(2, -7 * DAYS, 9 * HOURS), crowd(16, minutes=6 * HOURS))
    assert HOURS < alert["minute"] < 5 * HOURS


def test_a_channel_for_problems_is_held_to_its_own_usual(db):
    bugs = CHANNELS[1]
    usual = everyday(6, -5 * DAYS, DAYS, complaining=0.8, place=bugs)
    alerts = raised(db, usual, crowd(20, places=[bugs]), since="2027-03-11")
    assert [0 < alert["minute"] < 12 for alert in alerts] == [True]


def test_a_quiet_channel_is_not_drowned_by_a_busy_one(db):
    [alert] = raised(db, everyday(1000, -2 * HOURS, 20), crowd(11, texts=None, places=CHANNELS[:1]))
    assert alert["channel"] == "help"


def test_in_a_huge_channel_a_shared_subject_stands_out_and_is_counted_alone(db):
    outage = crowd(30, texts=PAYMENTS)
    [alert] = raised(db, everyday(2000, -2 * HOURS, 70), outage)
    assert set(alert["message_ids"]) <= {message.id for message, _ in outage}
    assert alert["ended"]


def test_in_a_huge_channel_a_flood_needs_no_subject(db):
    [alert] = raised(db, everyday(2000, -2 * HOURS, 10), crowd(400, texts=None))
    assert 0 < alert["minute"] <= 6


def test_an_incident_does_not_become_the_usual(db):
    long = crowd(300, minutes=10 * HOURS)
    first, second = raised(db, everyday(10, -DAYS, 2 * DAYS), long, crowd(11, DAYS + HOURS))
    assert datetime.fromisoformat(first["ended"]).timestamp() > NOW + 10 * 3600
    assert second["minute"] <= DAYS + HOURS + 12


def test_what_happens_at_one_hour_every_day_becomes_the_usual_for_that_hour_alone(db):
    nightly = [pair for day in range(12) for pair in crowd(8, day * DAYS, 50, texts=None)]
    alerts = raised(db, everyday(3, -DAYS, 13 * DAYS), nightly, crowd(8, 11.5 * DAYS, 15, texts=None))
    assert alerts[0]["minute"] < HOURS
    assert [round(alert["minute"] / DAYS, 1) for alert in alerts if alert["minute"] > 7 * DAYS] == [11.5]


@pytest.mark.parametrize("places", [[GENERAL], CHANNELS[:1]])
def test_another_subject_is_another_alert(db, places):
    first, second = raised(db, crowd(16), crowd(16, 35, texts=PAYMENTS, places=places))
    assert "log" in first["title"].lower() or "4012" in first["title"]
    assert "card" in second["title"]
    assert not set(first["message_ids"]) & set(second["message_ids"])


def test_the_same_subject_elsewhere_is_not(db):
    [alert] = raised(db, crowd(16), crowd(16, 35, texts=LOGIN, places=CHANNELS[:1]))
    assert alert["people_in_all"] >= 26


def test_messages_without_authors_count_one_each(db):
    assert len(raised(db, crowd(11, author=None))) == 1


def test_surprise_by_hand():
    assert surprise(6, 1, 1e9) == pytest.approx(6 * math.log(6) - 5, abs=1e-4)
    assert surprise(6, 1, 2) == pytest.approx(6 * math.log(6) - 8 * math.log(8 / 3))


@given(st.floats(0, 1e4), st.floats(0, 100), st.floats(0.01, 1e4), st.floats(1, 50))
def test_more_people_are_never_less_surprising(seen, more, expected, firmness):
    assert -1e-6 <= surprise(seen, expected, firmness) <= surprise(seen + more, expected, firmness) + 1e-6
