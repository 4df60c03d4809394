import pytest

from chat import QUESTION, ask, say, shown, store
from chatvane.records import DAY


@pytest.mark.parametrize("command", ["segments", "related", "recommend", "unanswered", "foryou"])
@pytest.mark.parametrize("count", [0, 1, 4])
@pytest.mark.parametrize("author", [None, "ann"])
def test_every_command_copes_with_little_data(db, command, count, author):
    store(db, [say(f"How do I reset router {n}?", author, (n + 1) * DAY, QUESTION) for n in range(count)])
    text = shown(ask(db, command)).lower()
    assert any(words in text for words in ("too little", "waiting", "liveliest"))
