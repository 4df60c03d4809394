import sqlite3
from contextlib import closing

import pytest

from chat import NOW, on_disk, say, store
from chatvane.pipeline import retention
from chatvane.store import database, schema

KEY = "ab" * 32


def create(config, key=None):
    with closing(database.connect(config.database, key)) as db:
        store(db, [say("the launch slips", "a1"), say("hello", "a2")])
    return on_disk(config)


def test_without_a_key_it_is_plain_sqlite_for_its_owner_only(db, config):
    store(db, [say("the launch slips")])
    assert {path.stat().st_mode & 0o777 for path in config.database.parent.iterdir()} == {0o600}
    retention.forget(db, "nobody", NOW)
    db.close()
    assert config.database.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(config.database)) as plain:
        assert plain.execute("SELECT text FROM messages_fts('launch')").fetchall() == [("the launch slips",)]


@pytest.mark.parametrize("key", [KEY, "it's a passphrase"])
def test_with_a_key_no_file_shows_any_text_even_after_a_rewrite(config, key, chatvane, monkeypatch):
    with closing(database.connect(config.database, key)) as db:
        store(db, [say("the launch slips", "a1"), say("hello", "a2")])
        assert b"launch" not in on_disk(config) and b"SQLite" not in on_disk(config)
        assert retention.forget(db, "a2", NOW)
        assert b"launch" not in on_disk(config) and b"SQLite" not in on_disk(config)
    monkeypatch.setenv("CHATVANE_DB_KEY", key)
    assert chatvane("privacy", "--member", "a1", "--format", "json").json["stored"] == 1


@pytest.mark.parametrize("saved", [f"{KEY}\n", f"\ufeff{KEY}\r\n", f" {KEY.upper()} "])
def test_the_key_file_opens_it_however_an_editor_saved_it(config, chatvane, tmp_path, saved):
    create(config, KEY)
    (tmp_path / "config.toml").write_text('key_file = "k"')
    (tmp_path / "k").write_text(saved, encoding="utf-8")
    assert chatvane("privacy", "--member", "a1", "--format", "json").json["stored"] == 1


@pytest.mark.parametrize(
    ("made_with", "opened_with", "message"),
    [(KEY, None, "Set CHATVANE_DB_KEY"), (KEY, "cd" * 32, "key does not open"), (None, KEY, "not encrypted")],
)
def test_a_missing_or_wrong_key_is_an_error_and_changes_nothing(
    config, chatvane, monkeypatch, made_with, opened_with, message
):
    before = create(config, made_with)
    monkeypatch.setenv("CHATVANE_DB_KEY", opened_with or "")
    outcome = chatvane("glossary", "word")
    assert outcome.code == 1 and message in outcome.err and KEY not in outcome.err
    assert on_disk(config) == before


def test_a_lost_key_file_never_makes_a_new_database(config, chatvane, tmp_path):
    (tmp_path / "config.toml").write_text('key_file = "lost.key"')
    outcome = chatvane("glossary", "word")
    assert outcome.code == 1 and "lost.key" in outcome.err
    assert not config.database.exists()


@pytest.mark.parametrize("key", [None, KEY])
def test_a_newer_database_is_refused_untouched(config, chatvane, monkeypatch, key):
    with closing(database.connect(config.database, key)) as db:
        db.execute(f"PRAGMA user_version = {schema.VERSION + 1}")
    before = on_disk(config)
    monkeypatch.setenv("CHATVANE_DB_KEY", key or "")
    outcome = chatvane("glossary", "word")
    assert outcome.code == 1 and "newer Chatvane" in outcome.err
    assert on_disk(config) == before


def test_another_programs_database_is_refused_untouched(config, chatvane):
    with closing(sqlite3.connect(config.database)) as other:
        other.execute("CREATE TABLE recipes (name)")
    before = on_disk(config)
    assert "another program's" in chatvane("glossary", "word").err
    assert on_disk(config) == before
