import subprocess
import sys
from pathlib import Path

import pytest

from chat import PROBLEM, say, store
from chatvane.cli.main import cli
from chatvane.commands.registry import COMMANDS

ARGUMENTS = {"search": ["login"], "report": ["--output", "report.html"], "foryou": ["--member", "p0"]}
WINDOWED = [name for name, command in COMMANDS.items() if command.window and name != "cluster"]


@pytest.mark.parametrize("messages", [0, 1, 4])
@pytest.mark.parametrize("name", WINDOWED)
def test_every_answer_copes_with_next_to_nothing(db, chatvane, name, messages):
    store(db, [say("login is broken", f"p{n}", 60 * n, PROBLEM) for n in range(messages)])
    text, data = (
        chatvane(name, *ARGUMENTS.get(name, []), "--format", style) for style in ("markdown", "json")
    )

    assert (text.code, data.code) == (0, 0), text.err
    title, body = text.out.split("\n\n", 1)
    assert title.startswith("# ")
    assert "." in body
    assert data.json


def test_a_failure_is_one_message(chatvane):
    outcome = chatvane("mood", "--config", "missing.toml")

    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 0)
    assert "missing.toml" in outcome.err


def test_reading_creates_no_database(chatvane, tmp_path):
    assert "no database" in chatvane("mood").err
    assert not list(tmp_path.iterdir())


def test_help_loads_no_heavy_library():
    code = "import sys; from chatvane.cli.main import cli\n"
    code += "cli(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert not {"numpy", "pydantic", "discord", "sqlcipher3"} & set(loaded.split())


def test_the_manual_lists_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")

    assert [name for name in {*cli.list_commands(None), *COMMANDS} if f"`{name}" not in manual] == []
