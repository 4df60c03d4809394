import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from chatvane.config import Config
from chatvane.store import database

# No test downloads a model, finds one that was downloaded, or sees the developer's secrets.
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=f"{tempfile.gettempdir()}/chatvane-tests-no-models")
for secret in ("DISCORD_TOKEN", "OPENAI_API_KEY", "OPENAI_BASE_URL", "CHATVANE_DB_KEY"):
    os.environ.pop(secret, None)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def config(tmp_path):
    return Config(database=tmp_path / "chatvane.db")


@pytest.fixture
def db(config):
    connection = database.connect(config.database)
    yield connection
    connection.close()


@pytest.fixture
def chatvane(tmp_path, monkeypatch, capsysbinary):
    """Runs the command line in this process, in the folder that holds the `db` fixture's file."""
    from chat import Outcome
    from chatvane.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsysbinary.readouterr()
        monkeypatch.setattr("sys.argv", ["chatvane", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = (stream.decode() for stream in capsysbinary.readouterr())
        code = stop.value.code
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code or 0, out, err)

    return run


@pytest.fixture
def llm(config):
    """A fake LLM on loopback. Its `config` is the `config` fixture with that LLM turned on."""
    from llm_server import LlmServer

    with LlmServer(config) as server:
        yield server
