import re
import tomllib
from pathlib import Path

import pytest

from chatvane.config import Config, load
from chatvane.errors import ChatvaneError
from chatvane.store import servers


def loaded(tmp_path, content):
    (tmp_path / "config.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return load(tmp_path / "config.toml")


def test_a_file_saved_by_notepad_reads_like_a_clean_one(tmp_path):
    config = loaded(
        tmp_path, b'\xef\xbb\xbfdatabase = "a.db"\r\n[defaults]\r\ntimezone = "europe/berlin"\r\n'
    )

    assert (config.database, config.defaults.timezone) == (tmp_path / "a.db", "Europe/Berlin")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[defaults]\ntimezon = 'UTC'", "defaults.timezon is not a setting"),
        ("[defaults]\ntimezone = 'Mars'", "'Mars' is not a time zone"),
        ("[servers.1]\nchannels = ['#general']", "must be a Discord id"),
        ("database = chatvane.db", "not valid TOML.*line 1"),
        ("database = 'é'".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_file_says_what_to_change(tmp_path, content, cause):
    with pytest.raises(ChatvaneError, match=cause):
        loaded(tmp_path, content)


def test_setup_overrides_the_server_which_overrides_the_defaults(tmp_path, db):
    config = loaded(
        tmp_path,
        "[defaults]\ntimezone='Asia/Tokyo'\nsensitivity='low'\n[servers.1]\nsensitivity='high'\nalert_role=5",
    )
    servers.update(db, "1", {"alert_role": "6"})
    settings = servers.settings(db, config, "1")

    assert (settings.timezone, settings.sensitivity, settings.alert_role) == ("Asia/Tokyo", "high", "6")


def test_the_example_holds_every_section_and_is_valid_when_uncommented():
    example = (Path(__file__).parents[2] / "config.example.toml").read_text(encoding="utf-8")
    settings = tomllib.loads(re.sub(r"(?m)^# (?=\[+[\w.]+\]|\w+ = )", "", example))

    assert Config.model_validate(settings).model_fields_set == set(Config.model_fields)
