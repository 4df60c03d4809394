import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat import GENERAL, GRUMPY, HAPPY, NEUTRAL, NOW, SERVER, ask, channel, on_disk, reader, say, store
from chatvane.app.answers import Reader
from chatvane.config import Config, Server
from chatvane.pipeline import retention
from chatvane.records import DAY, HOUR, Cursor, Deletion, Mark
from chatvane.store import counts, database, events, glossary, marks, servers, state, totals
from chatvane_analytics.mood import Mood

EVERYTHING = Reader(SERVER, None).scope
OTHER = channel("general", "2")
MARK = "xqzvkwjx"


def texts(db):
    return {text for (text,) in db.execute("SELECT text FROM messages")}


def test_live_messages_expire_by_their_servers_setting_and_imports_only_when_told(db, config):
    servers.update(db, "2", {"retention_days": 30})
    store(
        db,
        [say("old", ago=180 * DAY + 1), say("bot", ago=200 * DAY, bot=True), say("kept", ago=180 * DAY - 1)],
    )
    store(db, [say("old there", ago=31 * DAY, place=OTHER), say("kept there", ago=29 * DAY, place=OTHER)])
    store(db, [say("archive", ago=900 * DAY), say("newer archive", ago=200 * DAY)], live=False)
    retention.sweep(db, config, NOW)
    assert texts(db) == {"kept", "kept there", "archive", "newer archive"}
    retention.sweep(db, Config(defaults=Server(import_retention_days=365)), NOW)
    assert texts(db) == {"kept", "kept there", "newer archive"}


_SAID = st.tuples(st.sampled_from("abc"), st.integers(0, 71), st.sampled_from([HAPPY, GRUMPY, NEUTRAL]))


@given(st.lists(_SAID, min_size=1, max_size=25), st.lists(st.integers(0, 72), max_size=4))
def test_totals_equal_the_mood_of_the_messages_however_often_the_sweep_runs(said, sweeps):
    db = database.empty()
    chat = [say("words", author, 180 * DAY - hour * HOUR, score) for author, hour, score in said]
    store(db, chat)
    before = Mood.of(counts.voices(db, EVERYTHING, 0, DAY))
    for hour in [*sorted(sweeps), 73]:
        retention.sweep(db, Config(), NOW + hour * HOUR)
    store(db, chat[:1])  # As a backfill might.
    retention.sweep(db, Config(), NOW + 74 * HOUR)

    assert texts(db) == set()
    kept = [sum(column) for column in zip(*totals.read(db, EVERYTHING), strict=True)][2:]
    assert kept == pytest.approx(
        [before.messages, before.voices, before.negative_votes, before.positive_votes]
    )


def test_totals_keep_to_the_scope_and_give_way_to_a_reimport(db, config):
    private = channel(f"plan {MARK}", parent=GENERAL)
    old = say("open", ago=200 * DAY)
    store(db, [old, say("private", ago=200 * DAY, place=private)])
    retention.sweep(db, config, NOW)
    assert len(totals.read(db, EVERYTHING)) == 2
    assert len(totals.read(db, reader(db, GENERAL).scope)) == 1
    assert totals.read(db, EVERYTHING.between(NOW - 190 * DAY, NOW)) == []
    assert MARK not in str(db.execute("SELECT name FROM places").fetchall())
    store(db, [old], live=False)
    assert totals.read(db, reader(db, GENERAL).scope) == []


def test_mood_still_shows_the_long_trend(db, config):
    store(db, [say("bad", f"a{n}", (200 + n % 3) * DAY, GRUMPY) for n in range(30)])
    store(db, [say("good", f"a{n}", DAY, HAPPY) for n in range(10)])
    before = ask(db, "mood", since="365d").data
    retention.sweep(db, config, NOW)
    after = ask(db, "mood", since="365d").data
    assert (after["messages"], after["net"]) == (before["messages"], before["net"])


def test_what_expired_or_was_deleted_leaves_the_file_within_a_week(db, config):
    store(db, [say(f"a{MARK}", ago=200 * DAY), say(f"b{MARK}", id="7"), say("kept")])
    events.apply(db, [Deletion(GENERAL.source, GENERAL.key, "7")], live=True)
    retention.sweep(db, config, NOW)
    retention.sweep(db, config, NOW + 7 * DAY)
    assert MARK.encode() not in on_disk(config)


@pytest.fixture
def two_servers(db):
    for server, place, word in ((SERVER, GENERAL, MARK), ("2", OTHER, "stays")):
        store(db, [say(f"a{word}", place=place), say(f"b{word}", ago=200 * DAY, place=place)])
        servers.update(db, server, {"digest": "daily 10:00"})
        glossary.save(db, server, f"c{word}", "neutral")
        marks.save(db, server, Mark(NOW, f"d{word}"))
        events.apply(db, [Cursor(f"discord {server}", f"e{word}")], live=True)
    return db


def test_a_servers_data_goes_a_week_after_the_bot_is_removed(two_servers, config):
    db = two_servers
    retention.server_left(db, SERVER, NOW)
    retention.server_left(db, SERVER, NOW + 3 * DAY)  # Noticed again at a restart.
    retention.sweep(db, config, NOW + 7 * DAY - 1)
    assert f"a{MARK}" in texts(db)
    retention.sweep(db, config, NOW + 7 * DAY)
    assert MARK.encode() not in on_disk(config)
    assert (texts(db), servers.known(db, config), state.get(db, "discord 2")) == ({"astays"}, ["2"], "estays")
    assert len(totals.read(db, EVERYTHING)) == 1


def test_adding_the_bot_again_in_time_keeps_everything(two_servers, config):
    retention.server_left(two_servers, SERVER, NOW)
    retention.server_returned(two_servers, SERVER)
    retention.sweep(two_servers, config, NOW + 30 * DAY)
    assert f"a{MARK}" in texts(two_servers)


def test_an_archive_from_a_server_that_the_bot_never_joined_is_safe(db, config):
    store(db, [say("archive")], live=False)
    retention.server_left(db, SERVER, NOW)
    retention.sweep(db, config, NOW + 30 * DAY)
    assert texts(db) == {"archive"}
