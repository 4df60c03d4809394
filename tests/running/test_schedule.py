from datetime import datetime

import pytest

from chat import NOW, SERVER, say, store
from chatvane import schedule
from chatvane.app import steps
from chatvane.app.answers import Reader
from chatvane.app.delivery import Destination
from chatvane.config import Config, Server
from chatvane.records import HOUR, MINUTE
from chatvane.store import database, outbox
from chatvane.wording import iso

STAFF = Destination("staff", Reader(SERVER, None), print)


def at(text):
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


def windows(db):
    return [tuple(time[5:16] for time in row.parcel.arguments.values()) for row in outbox.waiting(db)]


def live_through(db, start, end, step=HOUR / 2, **settings):
    for now in range(int(at(start)), int(at(end)) + 1, int(step)):
        steps.queue_digests(db, Config(defaults=Server(**settings)), STAFF, now)


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("daily", ["0 9 * * *"]),
        (" Daily  at 7:30 ", ["30 7 * * *"]),
        ("daily 5pm", ["0 17 * * *"]),
        ("weekly", ["0 9 * * mon"]),
        ("weekly at 10:00", ["0 10 * * mon"]),
        ("weekly on Friday at 17:00", ["0 17 * * fri"]),
        ("daily 09:00; weekly sun 18:00", ["0 9 * * *", "0 18 * * sun"]),
        ("cron 0 9 * * 1-5", ["0 9 * * 1-5"]),
        ("OFF", []),
    ],
)
def test_schedules_as_people_type_them(typed, rules):
    assert schedule.rules(typed) == rules


@pytest.mark.parametrize(
    "typed", ["", "hourly", "daily 25:00", "weekly someday", "0 9 * *", "0 9 31 2 *", "* * * * * *"]
)
def test_a_wrong_schedule_says_what_is_right(typed, tmp_path, chatvane):
    (tmp_path / "config.toml").write_text(f'[defaults]\ndigest = "{typed}"')
    outcome = chatvane("mood")
    assert outcome.code and "defaults.digest" in outcome.err and "daily 09:00" in outcome.err


@pytest.mark.parametrize(("day", "date"), [("0", "03-21"), ("7", "03-21"), ("1", "03-22")])
def test_cron_numbers_its_days_from_sunday(day, date):
    assert iso(schedule.next_after(f"0 9 * * {day}", NOW, Server().zone))[5:10] == date


def test_berlin_across_the_clock_change_with_restarts(config):
    berlin = Config(defaults=Server(timezone="Europe/Berlin"))
    times = ["26T12:00", "27T07:59", "27T08:00", "27T08:01", "28T06:59", "28T07:00", "28T07:01", "28T08:00"]
    for time in times:
        db = database.connect(config.database)
        steps.queue_digests(db, berlin, STAFF, at(f"2027-03-{time}"))
        queued = [iso(row.queued)[8:16] for row in outbox.waiting(db)]
        db.close()
    assert queued == ["27T08:00", "28T07:00"]


@pytest.mark.parametrize(
    ("digest", "start", "end", "ends"),
    [
        ("daily 01:30", "2027-11-06T12:00", "2027-11-08T12:00", ["11-07T05:30", "11-08T06:30"]),
        ("daily 02:30", "2027-03-13T12:00", "2027-03-15T12:00", ["03-14T07:00", "03-15T06:30"]),
    ],
)
def test_a_repeated_or_skipped_time_is_due_once(db, digest, start, end, ends):
    live_through(db, start, end, digest=digest, timezone="America/New_York")
    first, second = windows(db)
    assert [first[1], second[1]] == ends and second[0] == first[1]


def test_missed_digests_come_late_as_one(db):
    live_through(db, "2027-03-01T10:00", "2027-03-01T10:00")
    live_through(db, "2027-03-04T15:00", "2027-03-04T23:00")
    assert windows(db) == [("03-01T09:00", "03-04T09:00")]


def test_a_clock_set_back_repeats_nothing(db):
    for _ in range(2):
        live_through(db, "2027-03-01T08:00", "2027-03-01T10:00")
    assert len(windows(db)) == 1


def test_a_clock_that_was_years_ahead_stops_nothing(db):
    live_through(db, "2031-03-01T10:00", "2031-03-01T10:00")
    live_through(db, "2027-03-01T08:00", "2027-03-01T10:00")
    assert windows(db) == [("02-28T09:00", "03-01T09:00")]


def test_a_new_schedule_starts_from_now(db):
    live_through(db, "2027-03-01T10:00", "2027-03-04T15:00", digest="weekly mon 09:00")
    live_through(db, "2027-03-04T15:00", "2027-03-05T10:00", digest="daily 09:00; weekly fri 09:30")
    assert windows(db) == [("03-04T09:00", "03-05T09:00"), ("02-26T09:30", "03-05T09:30")]


def test_a_digest_waits_a_while_for_its_messages_to_be_scored(db):
    noon = Config(defaults=Server(digest="daily 12:00"))
    store(db, [say("unscored", score=None)])
    for now, queued in ((NOW - HOUR, 0), (NOW + MINUTE, 0), (NOW + 16 * MINUTE, 1)):
        steps.queue_digests(db, noon, STAFF, now)
        assert len(windows(db)) == queued
