from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from chat import GENERAL, GRUMPY, NOW, channel, say, store
from chatvane.records import DISCORD, Deletion, Reaction, Scope
from chatvane.store import database, events, posts, scores, search

EVERYTHING = Scope("1", None, 0, NOW)


def texts(db):
    return [text for (text,) in db.execute("SELECT text FROM messages ORDER BY pk")]


def test_an_edit_is_scored_again_once_and_a_link_preview_is_not(db):
    [message] = store(db, [say("it works")])
    edited = replace(message, text="it broke", edited=NOW)
    events.apply(db, [edited], live=True)
    [waiting] = scores.waiting(db, 10)
    scores.save(db, "test", [(waiting, GRUMPY)])
    events.apply(db, [edited], live=True)

    assert scores.backlog(db) == 0
    assert [(post.text, post.label) for post in posts.read(db, EVERYTHING)] == [("it broke", "negative")]


def test_a_score_for_text_that_was_edited_meanwhile_is_dropped(db):
    [message] = store(db, [say("first", score=None)])
    [waiting] = scores.waiting(db, 10)
    events.apply(db, [replace(message, text="second", edited=NOW)], live=True)
    scores.save(db, "test", [(waiting, GRUMPY)])

    assert [message.text for message in scores.waiting(db, 10)] == ["second"]


def test_an_old_export_does_not_undo_a_live_edit(db):
    [message] = store(db, [say("first")])
    events.apply(db, [replace(message, text="second", edited=NOW)], live=True)
    tally = events.apply(db, [message], live=False)

    assert (tally.added, tally.known, texts(db)) == (0, 1, ["second"])


def test_a_deleted_channel_takes_its_threads_and_their_words_along(db):
    other = channel("other")
    store(
        db, [say("walrus"), say("walrus", place=channel("tusks", parent=GENERAL)), say("seal", place=other)]
    )
    events.apply(db, [Deletion(DISCORD, GENERAL.key)], live=True)

    assert texts(db) == ["seal"]
    assert search.matching(db, EVERYTHING, "walrus", 10) == []


def test_reactions_never_go_below_zero(db):
    [message] = store(db, [say("hello", reactions=1)])
    events.apply(
        db, [Reaction(DISCORD, GENERAL.key, message.id, change) for change in (-1, -1, 1)], live=True
    )

    assert posts.read(db, EVERYTHING)[0].reactions == 1


def test_a_new_model_rescores_while_the_old_scores_stand(db):
    store(db, [say("hello", score=GRUMPY), say("beep", bot=True)])
    scores.requeue_outdated(db, "newer")

    assert scores.backlog(db) == 1
    assert posts.read(db, EVERYTHING)[0].label == "negative"


@given(st.lists(st.tuples(st.integers(0, 5), st.text(min_size=1, max_size=20)), max_size=12), st.booleans())
def test_applying_the_same_events_again_changes_nothing(said, live):
    db = database.empty()
    messages = [say(text, id=str(number), ago=number)[0] for number, text in dict(said).items()]
    first = events.apply(db, messages, live=live)
    stored = db.execute("SELECT * FROM messages").fetchall()
    again = events.apply(db, messages, live=live)

    assert (first.added, again.added) == (len(messages), 0)
    assert db.execute("SELECT * FROM messages").fetchall() == stored
