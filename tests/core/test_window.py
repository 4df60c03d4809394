from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from chat import GENERAL, NOW, ask, channel, reader, say, store
from chatvane.commands import window
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, HOUR, Scope

ANY = Scope("1", None, 0, 0)


def choose(since, until=None, zone=UTC):
    scope = window.choose(ANY, since, until, (NOW - 100 * DAY, NOW), zone)
    return round(scope.since), round(scope.until)


@pytest.mark.parametrize(
    ("since", "length"),
    [("90m", 1.5 * HOUR), ("24h", DAY), (" 7 Days", 7 * DAY), ("2w", 14 * DAY), ("ALL", 100 * DAY)],
)
def test_spans_end_at_the_end(since, length):
    assert choose(since) == (NOW - length, NOW)


def test_dates_are_whole_local_days():
    since, until = choose("2027-03-01", "2027-03-01", ZoneInfo("Europe/Berlin"))

    assert (since, until - since) == (datetime(2027, 2, 28, 23, tzinfo=UTC).timestamp(), DAY)


@pytest.mark.parametrize(("since", "cause"), [("last week", "is not a time"), ("2030-01-01", "starts after")])
def test_a_wrong_window_names_its_cause(since, cause):
    with pytest.raises(ChatvaneError, match=cause):
        choose(since)


def test_a_channel_brings_its_threads(db):
    thread = channel("help me", parent=GENERAL)
    store(db, [say("a"), say("b", place=thread), say("c", place=channel("other"))])

    assert ask(db, "mood", channel="#General").data["messages"] == 2
    assert ask(db, "mood", channel="help me").data["messages"] == 1


def test_a_hidden_channel_is_as_unknown_as_a_missing_one(db):
    store(db, [say("a"), say("b", place=channel("staff"))])

    with pytest.raises(ChatvaneError, match=r"Channels with messages: general\.$"):
        ask(db, "mood", reader(db, GENERAL), channel="staff")
