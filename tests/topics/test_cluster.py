import csv
import io

import pytest

from chat import GRUMPY, HAPPY, PROBLEM, ask, say, store
from chatvane.commands import cluster
from chatvane.document import File
from chatvane.errors import ChatvaneError
from subjects import DARK, LOGIN, MAP, ids, talk

TRUE_GROUPS = sorted([ids("dark"), ids("login"), ids("map")])


@pytest.fixture
def chat(db):
    store(
        db,
        talk(LOGIN, "login", 9000, PROBLEM)
        + talk(MAP, "map", 6000, GRUMPY)
        + talk(DARK, "dark", 3000, HAPPY),
    )


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of the time, and one test covers it."""
    monkeypatch.setattr(cluster, "pictures", lambda *_: [])


def groups(result):
    rows = result.data["assignments"]
    return sorted([r["message_id"] for r in rows if r["cluster"] == n] for n in {r["cluster"] for r in rows})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"choose": "silhouette"},
        {"vectors": "chars", "distance": "euclidean"},
        {"method": "ward", "vectors": "count"},
        {"method": "average", "choose": "silhouette"},
        {"method": "average", "distance": "hamming", "choose": "silhouette"},
        {"method": "divisive"},
        {"method": "divisive", "distance": "manhattan", "vectors": "count", "k": 3},
        {"method": "dbscan", "eps": 0.8},
        {"method": "dbscan", "vectors": "labels"},
        {"method": "gmm", "vectors": "count", "k": 3},
    ],
    ids=str,
)
def test_each_method_finds_three_clear_groups(db, chat, undrawn, options):
    assert groups(ask(db, "cluster", **options)) == TRUE_GROUPS


def test_lda_gives_each_messages_mixture(db, chat, undrawn):
    for row in ask(db, "cluster", method="lda", k=3).data["assignments"]:
        assert sum(row["mixture"]) == pytest.approx(1, abs=1e-3)
        assert row["mixture"][row["cluster"] - 1] == max(row["mixture"])


def test_embeddings_group_by_meaning(db, undrawn, with_model):
    words = ["login", "signin", "password", "audio", "sound", "volume"]
    store(db, talk([f"odd {word} behaviour" for word in words], "m"))
    result = ask(db, "cluster", config=with_model, vectors="embedding", k=2)
    assert groups(result) == [["m0", "m1", "m2"], ["m3", "m4", "m5"]]


@pytest.mark.parametrize("method", ["kmeans", "ward", "average", "divisive", "dbscan", "gmm"])
def test_identical_messages_are_no_crash(db, undrawn, method):
    store(db, talk([LOGIN[0]] * 8, "same"))
    assert len(ask(db, "cluster", method=method).data["assignments"]) == 8


def test_pictures_and_a_table_that_is_safe_in_a_spreadsheet(db, chat):
    store(db, [say("=1+1 login server formula", ago=1)])
    files = {
        b.name: b.content for b in ask(db, "cluster", method="ward").document.blocks if isinstance(b, File)
    }
    rows = list(csv.DictReader(io.StringIO(files.pop("assignments.csv").decode("utf-8-sig"))))
    assert (len(rows), rows[-1]["text"]) == (19, "'=1+1 login server formula")
    assert sorted(files) == ["dendrogram.png", "elbow.png", "map.png", "silhouette.png"]
    assert all(content.startswith(b"\x89PNG") for content in files.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ward", "distance": "manhattan"}, "use --method average"),
        ({"distance": "hamming"}, "works with means"),
        ({"method": "average", "distance": "hamming", "vectors": "tfidf"}, "--vectors labels"),
        ({"method": "lda", "vectors": "embedding"}, "counts of words"),
        ({"method": "dbscan", "k": 3}, "its own number"),
        ({"eps": 0.5}, "for --method dbscan"),
        ({"k": 1}, "from 2 to"),
        ({"k": 18}, "less than the 18"),
        ({"vectors": "embedding"}, "could not be fetched"),
    ],
)
def test_refusals_say_what_would_work(db, chat, options, message):
    with pytest.raises(ChatvaneError, match=message):
        ask(db, "cluster", **options)
