from dataclasses import replace

import pytest

from chat import GENERAL, HAPPY, PROBLEM, QUESTION, ask, channel, reader, say, shown, store
from chatvane.document import Buttons
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, HOUR, MINUTE

ASKED = "How do I export my saved routes to a spreadsheet?"
CRASH = "The launcher crashes when I open the shop"
FORUM = channel("support")


def question(**fields):
    return say(ASKED, "ann", 5 * HOUR, QUESTION, **{"id": "q"} | fields)


def later(text, author, minutes, *score, **fields):
    return say(text, author, 5 * HOUR - minutes * MINUTE, *score, **fields)


def waiting(db, key="questions", **options):
    return [found["message_id"] for found in ask(db, "unanswered", **options).data[key]]


@pytest.mark.parametrize(
    "after",
    [
        [],
        [later("anyone?", "ann", 60, QUESTION)],
        [later("bump, thanks in advance", "ann", 60, reply_to="q")],
        [later("still not solved", "ann", 60)],
        [later("Thanks for asking! Read the FAQ.", "helper", 1, bot=True, reply_to="q")],
        [later("good morning all", "bob", 5)],
        [later("!rank", "bob", 5)],
        [later("same here", "bob", 5, reply_to="q")],
        [later("It is under File", "bob", 5, place=FORUM)],
    ],
)
def test_these_are_no_answer(db, after):
    store(db, [question(), *after])
    assert waiting(db) == ["q"]


@pytest.mark.parametrize(
    "after",
    [
        [later("File menu", "bob", 200, reply_to="q")],
        [later("It is under File, then Download", "bob", 5)],
        [later("", "bob", 5, None)],
        [later("I had the same issue and fixed it with a restart", "bob", 5, reply_to="q")],
        [later("Which version?", "bob", 5, QUESTION)],
        [later("on Windows, I mean", "ann", 1, id="more"), later("File menu", "bob", 9, reply_to="more")],
        [later("never mind, found it", "ann", 20)],
        [later("thanks!", "ann", 20, HAPPY)],
        [later("File menu", "bob", 5, place=replace(channel("routes", parent=GENERAL), key="q"))],
    ],
)
def test_these_clear_it(db, after):
    store(db, [question(), *after])
    assert waiting(db) == []


def test_an_answer_to_the_next_question_leaves_the_first_waiting(db):
    second = later("Does anyone know which cable the charger takes?", "bob", 5, QUESTION)
    store(db, [question(), second, later("Any USB cable will do", "cat", 8)])
    assert waiting(db) == ["q"]


def test_a_reply_to_an_older_message_is_no_answer(db):
    store(
        db, [later("Lovely sunset", "bob", -9, id="sun"), question(), later("Wow", "cat", 1, reply_to="sun")]
    )
    assert waiting(db) == ["q"]


def test_a_query_within_a_conversation_is_not_listed(db):
    store(
        db, [later("I painted the fence", "bob", 0), later("Which colour did you pick?", "cat", 2, QUESTION)]
    )
    assert waiting(db) == []


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        (CRASH, True),
        ("Hi all. My order never got a confirmation and I can't log in", True),
        ("When I had the old launcher it was awful at finding games", False),
    ],
)
def test_a_statement_must_say_what_is_wrong(db, text, listed):
    store(db, [later("Lovely sunset", "bob", -9), say(text, "ann", 5 * HOUR, PROBLEM, id="q")])
    assert waiting(db) == ["q"] * listed


def test_two_files_that_share_an_id_do_not_answer_each_other(db):
    other = [later("hello", "bob", 1, id="q", place=FORUM), later("hi", "cat", 2, reply_to="q", place=FORUM)]
    store(db, [question(), *other])
    assert waiting(db) == ["q"]


def test_a_question_gets_half_an_hour(db):
    store(db, [say(ASKED, "ann", 5 * MINUTE, QUESTION)])
    assert waiting(db) == []


def test_an_answer_after_the_window_counts(db):
    store(db, [question(), later("File menu", "bob", 200, reply_to="q")])
    assert waiting(db, until="4h") == []


def test_oldest_first_with_repeats_grouped(db):
    again = say("Can I export saved routes as a spreadsheet?", "bob", HOUR, QUESTION, FORUM, id="again")
    store(db, [question(), again, say(CRASH, "cat", 2 * DAY, PROBLEM, channel("bugs"), id="crash")])
    found = ask(db, "unanswered").data["questions"]
    assert [(q["message_ids"], q["people"], q["channel"]) for q in found] == [
        (["crash"], 1, "bugs"),
        (["q", "again"], 2, "general"),
    ]
    assert found[1]["time"] == "2027-03-15T07:00:00+00:00"


def test_forum_posts_wait_until_answered_or_tagged_solved(db):
    def post(name, text, **fields):
        return say(
            text, name, 3 * DAY, PROBLEM, channel(name, parent=FORUM, forum_post=True, **fields), id=name
        )

    answered = post("sound", "No sound on my headset")
    store(db, [post("shop", CRASH), post("maps", "Maps stay blank offline", solved=True), answered])
    store(db, [say("Reinstall the driver", "bob", HOUR, place=answered[0].place)])
    assert waiting(db) == ["shop"]


def test_dismiss_button_clears_a_group_and_restore_brings_it_back(db):
    store(db, [question(), say(ASKED, "bob", HOUR, QUESTION, FORUM)])
    [buttons] = (block for block in ask(db, "unanswered").document.blocks if isinstance(block, Buttons))
    assert waiting(db, **buttons.buttons[0].arguments) == waiting(db) == []
    assert waiting(db, restore="q") == ["q"]


def test_no_staff_reply_is_told_apart_only_where_staff_are_known(db):
    report = [say(CRASH, "ann", 5 * HOUR, PROBLEM, id="q"), later("try a restart", "bob", 5)]
    store(db, report, live=False)
    assert ask(db, "unanswered").data["no_staff_reply"] is None
    assert "no staff reply" not in shown(ask(db, "unanswered"))
    store(db, [say("Welcome", "mod", 3 * DAY, place=FORUM, staff=True)], live=False)
    assert (waiting(db), waiting(db, "no_staff_reply")) == ([], ["q"])
    store(db, [later("Noted", "mod", 30, staff=True, reply_to="q")], live=False)
    assert waiting(db, "no_staff_reply") == []


def test_an_announcement_answers_every_report_of_its_fault(db):
    store(db, [later(CRASH, f"p{n}", n, PROBLEM) for n in range(4)])
    assert len(waiting(db)) == 1
    store(db, [later("We are working on the launcher crashes", "mod", 30, place=FORUM, staff=True)])
    assert waiting(db) == []


def test_a_hidden_channel_is_neither_listed_nor_dismissed(db):
    store(db, [question(place=FORUM), later("hello", "bob", 0)])
    assert waiting(db, who=reader(db, GENERAL)) == []
    with pytest.raises(ChatvaneError):
        waiting(db, who=reader(db, GENERAL), dismiss="q")
    assert waiting(db) == ["q"]


def test_whoever_ends_a_long_silence_is_taken_to_answer(db):
    store(db, [say(ASKED, "ann", 20 * DAY, QUESTION, id="q")])
    assert waiting(db, since="30d") == ["q"]
    store(db, [say("File menu, then Download", "bob", DAY)])
    assert waiting(db, since="30d") == []
