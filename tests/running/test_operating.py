"""`init`, `backup`, the log, and what `run` says when it can't start."""

import logging
import stat
import sys
from contextlib import closing

import discord
import pytest

from chat import say, store
from chatvane.app import logs
from chatvane.cli.init import PERMISSIONS
from chatvane.errors import ChatvaneError
from chatvane.store import database
from discord_wire import TOKEN


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_init_makes_a_private_key_and_an_invite_with_the_least_permissions(chatvane, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    outcome = chatvane("init", "--timezone", "europe/berlin")
    key = (tmp_path / "chatvane.key").read_text().strip()
    assert f"client_id=11&scope=bot+applications.commands&permissions={PERMISSIONS}" in outcome.out
    assert "Keep a copy" in outcome.out and key not in outcome.out and TOKEN not in outcome.out
    assert mode(tmp_path / "chatvane.key") == mode(tmp_path / "config.toml") == 0o600
    asked = {name for name, held in discord.Permissions(PERMISSIONS) if held}
    assert asked == {"read_messages", "send_messages", "embed_links", "attach_files", "read_message_history"}
    assert chatvane("mark", "Patch").code == 0 and not database.is_plain(tmp_path / "chatvane.db")


def test_init_overwrites_nothing(chatvane, tmp_path):
    chatvane("init")
    key = (tmp_path / "chatvane.key").read_text()
    (tmp_path / "config.toml").write_text("# mine")
    assert "already there" in chatvane("init").out and (tmp_path / "config.toml").read_text() == "# mine"
    (tmp_path / "config.toml").unlink()
    assert chatvane("init").code == 0 and (tmp_path / "chatvane.key").read_text() == key


def test_init_encrypts_what_was_imported_before_but_not_while_it_is_open(chatvane, config, tmp_path):
    with closing(database.connect(config.database)) as db:
        store(db, [say("a secret recipe")], live=False)
        assert "in use" in chatvane("init").err and not (tmp_path / "config.toml").exists()
    assert "Encrypted" in chatvane("init").out
    assert not [file for file in tmp_path.iterdir() if b"secret recipe" in file.read_bytes()]
    assert "a secret recipe" in chatvane("search", "recipe").out and mode(config.database) == 0o600


def test_init_makes_no_new_key_for_an_encrypted_database(chatvane, config, tmp_path):
    database.connect(config.database, "ab" * 32).close()
    assert "Put its key in" in chatvane("init").err and not (tmp_path / "chatvane.key").exists()


def test_a_backup_restores_and_overwrites_nothing(chatvane, config, tmp_path):
    with closing(database.connect(config.database)) as db:
        store(db, [say("still in the write-ahead log")])
        assert chatvane("backup", "copy.db").code == 0
        assert "already there" in chatvane("backup", "chatvane.db").err
    assert mode(tmp_path / "copy.db") == 0o600
    (tmp_path / "copy.db").replace(config.database)
    assert "write-ahead log" in chatvane("search", "log").out


def test_a_backup_makes_the_folder_that_it_is_given(chatvane, db, tmp_path):
    assert chatvane("backup", "backups/").code == 0
    assert len(list((tmp_path / "backups").glob("chatvane-*.db"))) == 1


def test_there_is_no_backup_of_nothing(chatvane, tmp_path):
    assert "no database" in chatvane("backup", "copy.db").err and not list(tmp_path.iterdir())


def test_run_needs_a_token_or_a_source(chatvane, tmp_path):
    assert "Set DISCORD_TOKEN" in chatvane("run").err and not list(tmp_path.iterdir())


async def test_a_bad_token_says_what_to_change(world, fake):
    fake.fail("GET users", 401)
    with pytest.raises(ChatvaneError, match="Reset Token"):
        async with world.bot():
            pass


@pytest.mark.parametrize(("code", "advice"), [(4014, "Message Content intent"), (4004, "Reset Token")])
async def test_a_refusal_by_the_gateway_says_what_to_change(world, fake, code, advice):
    fake.close_code = code
    with pytest.raises(ChatvaneError, match=advice):
        async with world.bot():
            pass


def test_the_log_shows_where_a_failure_was_but_not_its_text():
    said = "what a member wrote"
    try:
        int(said)
    except ValueError:
        line = logs.Formatter().format(logging.makeLogRecord({"msg": "Failed", "exc_info": sys.exc_info()}))
    assert "ValueError" in line and "test_operating.py" in line and said not in line
