import json

import pytest

from chat import ask, channel, shown, store
from chatvane import wording
from crowds import DAYS, HOURS, LOGIN, PAYMENTS, at, crowd, everyday, slow_burn


def backtest(db, **options):
    return ask(db, "backtest", now=at(9 * DAYS), **options)


@pytest.mark.parametrize("messages", [0, 1, 2])
def test_next_to_nothing(db, messages):
    store(db, crowd(messages))
    result = backtest(db)
    assert result.data["alerts"] == []
    assert ("None." if messages else "no messages") in shown(result)


def test_later_messages_change_no_earlier_alert(db):
    said = everyday(20, -2 * DAYS, DAYS) + crowd(16) + crowd(40, 10 * HOURS, texts=PAYMENTS)
    cut = at(9)
    store(db, [pair for pair in said if pair[0].time <= cut])
    [early] = backtest(db).data["alerts"]
    store(db, [pair for pair in said if pair[0].time > cut])
    first, _ = backtest(db).data["alerts"]
    for key in ("time", "channel", "title", "people", "message_ids"):
        assert first[key] == early[key]


def test_a_window_lists_the_same_alerts_as_the_whole(db):
    store(db, everyday(20, -2 * DAYS, 2 * DAYS) + crowd(16) + crowd(16, DAYS))
    whole = backtest(db).data["alerts"]
    assert len(whole) == 2
    assert backtest(db, since=wording.iso(at(HOURS))).data["alerts"] == whole[1:]
    assert backtest(db, until=wording.iso(at(5 * HOURS))).data["alerts"] == whole[:1]


def test_an_incident_over_midnight_and_before_a_silence_is_one_alert_that_ends(db):
    store(db, crowd(16, 12 * HOURS - 5) + crowd(1, 3 * DAYS))
    [alert] = backtest(db).data["alerts"]
    assert alert["people_in_all"] == 16
    assert alert["ended"].startswith("2027-03-16T0")


def test_servers_are_not_added_together(db):
    store(db, crowd(12, places=[channel("general", server=str(number)) for number in range(6)]))
    assert backtest(db).data["alerts"] == []


def test_it_shows_each_sensitivity_and_stores_no_alert(db):
    store(db, slow_burn())
    data = backtest(db, sensitivity="high").data
    low, normal, high = (alerts[0]["time"] for alerts in data["sensitivities"].values())
    assert data["alerts"][0]["time"] == high < normal < low
    assert ask(db, "alert", now=at(DAYS)).data["alerts"] == []


def test_from_a_file_with_the_real_model(chatvane, tmp_path):
    texts = [*LOGIN, "login is not working"] * 2
    rows = [
        {"id": f"m{n}", "time": wording.iso(at(n)), "channel": "help", "author": f"a{n}", "text": text}
        for n, text in enumerate(texts)
    ]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert chatvane("import", "chat.jsonl").code == 0
    [alert] = chatvane("backtest", "--format", "json").json["alerts"]
    assert alert["channel"] == "help"
    assert alert["people"] == len(alert["message_ids"])
    assert set(alert["message_ids"]) <= {row["id"] for row in rows}
