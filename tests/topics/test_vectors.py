import numpy as np
import pytest

from chat import NOW, PROBLEM, SERVER, Reader, ask, say, store
from chatvane.config import Config, Models
from chatvane.errors import ChatvaneError
from chatvane.pipeline import vectors
from chatvane.store import posts
from chatvane_analytics.topics.embedder import Embedder
from subjects import LOGIN, MAP, talk


def read(db):
    return posts.read(db, Reader(SERVER, None).scope)


def test_each_message_is_embedded_once_and_again_after_an_edit(db, with_model, monkeypatch):
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    store(db, [say("login woes", ago=9, id="a"), say("password woes", ago=8)])
    first = vectors.vectors(db, with_model, read(db))
    assert np.array_equal(vectors.vectors(db, with_model, read(db)), first)
    assert first[0] @ first[1] == pytest.approx(1)
    store(db, [say("audio woes", ago=9, id="a", edited=NOW)])
    edited = vectors.vectors(db, with_model, read(db))
    assert edited[0] @ edited[1] == pytest.approx(0, abs=0.01)
    assert embedded == ["login woes", "password woes", "audio woes"]
    assert vectors.health(db, with_model) is None


def test_issues_go_by_meaning_with_a_model(db, with_model):
    texts = [
        "my password bounces back",
        "signin hangs forever now",
        "the speakers crackle badly",
        "no audio in caves",
    ]
    store(db, talk(texts, "m", score=PROBLEM))
    found = ask(db, "issues", config=with_model).data["issues"]
    assert sorted(issue["message_ids"] for issue in found) == [["m0", "m1"], ["m2", "m3"]]


def test_without_a_model_words_serve_and_status_says_so(db):
    store(db, talk([LOGIN[0], LOGIN[1], MAP[0]], "m"))
    rows = vectors.vectors(db, Config(), read(db))
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert rows[0] @ rows[1] > 0.2 > abs(rows[0] @ rows[2])
    assert "TF-IDF" in vectors.health(db, Config())


@pytest.mark.parametrize(
    ("files", "message"),
    [([], "needs tokenizer.json"), (["model.onnx", "tokenizer.json"], "not an embedding model")],
)
def test_a_wrong_model_folder_is_named(db, tmp_path, files, message):
    for name in files:
        (tmp_path / name).write_text("oops")
    store(db, talk(LOGIN, "m"))
    with pytest.raises(ChatvaneError, match=message):
        ask(db, "topics", config=Config(models=Models(embeddings=tmp_path)))
