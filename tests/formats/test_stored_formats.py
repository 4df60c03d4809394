"""A database of every format opens whole. `make.py` stores one when a format is new."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from chatvane.store import database, schema

KEY = "0123456789abcdef" * 4
SHAPE = "SELECT name, sql FROM sqlite_master ORDER BY name"


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_it_opens_whole(version, chatvane, tmp_path, monkeypatch):
    stored = Path(__file__).with_name(f"{version}.sqlite")
    expected = json.loads(stored.with_suffix(".json").read_text(encoding="utf-8"))
    shutil.copy(stored, tmp_path / "chatvane.db")
    monkeypatch.setenv("CHATVANE_DB_KEY", KEY)

    with closing(database.connect(tmp_path / "chatvane.db", KEY)) as db:
        counts = {
            name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in expected["counts"]
        }
        assert counts == expected["counts"]
        # A migration that was edited after its release would leave the two with different shapes.
        assert db.execute(SHAPE).fetchall() == database.empty().execute(SHAPE).fetchall()
    exported = map(json.loads, chatvane("export").out.splitlines())

    assert [[row["id"], row["text"], row["label"]] for row in exported] == expected["messages"]
    assert chatvane("search", "4012", "--format", "json").json["people"] > 5
    assert "Patch 1.4" in chatvane("mark").out
    assert "Renamed by staff" in chatvane("issues", "all").out
