import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from chat import GENERAL, ask, channel, reader, say, shown, store
from chatvane.records import DAY, HOUR
from chatvane_analytics.recommend.history import History
from chatvane_analytics.recommend.neighbours import Likeness

FORUM = channel("forum")


def thread(name, people, ago=DAY, **fields):
    place = channel(name, parent=FORUM, **fields)
    return [say("hello", person, ago, place=place) for person in people.split()]


def suggested(db, member="ann", **options):
    found = ask(db, "foryou", member=(member,), **options).data["members"][member]
    return [one["thread"] or one["channel"] for one in found]


def test_threads_of_like_members_lead_and_joined_ones_are_left_out(db):
    store(
        db, thread("Kayaks", "ann bob cat") + thread("Chess", "dan eve fay") + thread("Tents", "bob cat gil")
    )
    assert suggested(db) == ["Tents", "Chess"]
    text = shown(ask(db, "foryou", member=("ann",)))
    assert "People from your conversations" in text
    assert "bob" not in text


def test_a_similar_title_leads(db):
    store(db, thread("Solar panels", "ann") + thread("Chess", "bob") + thread("Solar batteries", "cat"))
    [first, _] = ask(db, "foryou", member=("ann",)).data["members"]["ann"]
    assert (first["channel"], first["thread"]) == ("forum", "Solar batteries")
    assert first["reason"] == "Like “Solar panels”, where you have written. 1 person wrote here this week."


def test_a_newcomer_gets_what_is_lively(db):
    dead = thread("Old", "a b c d e", 40 * DAY) + thread("Done", "a b c", solved=True)
    store(db, [*thread("Quiet", "a"), *thread("Busy", "a b c"), *dead, say("hi", "a")])
    assert suggested(db, "stranger") == ["Busy", "Quiet", "general"]
    assert ask(db, "foryou").data["popular"][0]["thread"] == "Busy"


def test_only_messages_before_until_count(db):
    store(db, thread("Kayaks", "ann", 3 * DAY) + thread("Tents", "bob", 3 * DAY))
    store(db, thread("Tents", "ann", HOUR) + thread("Future", "bob", HOUR))
    assert suggested(db, until="2d") == ["Tents"]


def test_a_thread_joined_before_the_window_or_with_a_picture_stays_joined(db):
    picture = say("", "ann", DAY, None, channel("Pets", parent=FORUM))
    store(db, [*thread("Kayaks", "ann", 20 * DAY), *thread("Kayaks", "bob"), *thread("Pets", "bob"), picture])
    assert suggested(db, since="7d") == []


def test_hidden_places_are_neither_suggested_nor_reasons(db):
    hidden = thread("Secret launch delay", "ann bob") + thread("Secret budget", "bob")
    public = thread("Launch party", "cat")
    store(db, [*hidden, *public, say("hi", "ann")])
    text = shown(ask(db, "foryou", reader(db, GENERAL, public[0][0].place, member="ann")))
    assert "Launch party" in text
    assert "Secret" not in text


def test_the_command_line_takes_several_members(db, chatvane):
    store(db, thread("Kayaks", "ann") + thread("Chess", "bob"))
    found = chatvane("foryou", "--member", "ann", "--member", "bob", "--format", "json").json["members"]
    assert {name: [one["thread"] for one in ones] for name, ones in found.items()} == {
        "ann": ["Chess"],
        "bob": ["Kayaks"],
    }


@pytest.mark.parametrize(
    ("measure", "metric"), [("jaccard", "jaccard"), ("cosine", "cosine"), ("pearson", "correlation")]
)
@given(st.lists(st.lists(st.integers(0, 3), min_size=5, max_size=5), min_size=2, max_size=6))
def test_likeness_equals_scipys_where_rows_overlap(measure, metric, rows):
    matrix = np.array([[*row, 0] for row in rows], float)
    compared = (matrix @ matrix.T > 0) & ~np.eye(len(rows), dtype=bool)
    values = matrix > 0 if measure == "jaccard" else matrix
    found = Likeness(csr_array(matrix), measure).of(np.arange(len(rows))).toarray()
    expected = np.where(compared, 1 - cdist(values, values, metric), 0).clip(min=0)
    assert found == pytest.approx(expected, abs=1e-9)


def test_cut_off_and_centring():
    history = History([(0, 7, "ann")] * 3 + [(0, 9, "ann")], DAY)
    assert history.ratings("cut-off").toarray().tolist() == [[1, 0]]
    assert history.ratings("centred").toarray()[0] == pytest.approx([np.log(2) / 2, -np.log(2) / 2])
