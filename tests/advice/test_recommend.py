import pytest

from chat import GENERAL, NOW, PROBLEM, QUESTION, REQUEST, SERVER, ask, channel, reader, say, shown, store
from chatvane.records import DAY, HOUR, MINUTE, Mark
from chatvane.store import marks

BUGS, HELP, IDEAS = channel("bugs"), channel("help"), channel("ideas")


def crashes(people, ago, gap=HOUR):
    text = "The launcher crashes when I open the shop"
    return [say(text, f"crash{ago}-{n}", ago - n * gap, PROBLEM, BUGS) for n in range(people)]


def wishes(people):
    text = "Please add a dark theme to the editor"
    return [say(text, f"wish{n}", 3 * DAY - n * HOUR, REQUEST, IDEAS) for n in range(people)]


def repeats(people):
    for n in range(people):
        yield say(
            "Is there crossplay with consoles?", f"ask{n}", (2 * n + 1) * DAY, QUESTION, HELP, id=f"x{n}"
        )
        yield say("Yes, under Settings", "bob", (2 * n + 1) * DAY - MINUTE, place=HELP, reply_to=f"x{n}")


def actions(db, who=None):
    return [(found["action"], found["people"]) for found in ask(db, "recommend", who).data["actions"]]


def test_actions_rank_by_people_and_link_their_messages(db):
    waiting = say("How do I export my saved routes?", "ann", DAY, QUESTION)
    stored = store(db, [*crashes(5, DAY), *wishes(4), *repeats(7), waiting])
    assert actions(db) == [("pin", 7), ("reply", 5), ("decide", 4), ("answer", 1)]
    text = shown(ask(db, "recommend"))
    assert "Pin an answer to “Is there crossplay with consoles?”" in text
    assert "no staff member has replied" in text
    assert BUGS.url + stored[0].id in text


def test_without_evidence_there_is_nothing_to_do(db):
    store(db, [say("Lovely weather for a walk", f"p{n}", n * HOUR) for n in range(1, 20)])
    assert actions(db) == []
    assert "Nothing to do" in shown(ask(db, "recommend"))


def test_staff_are_not_blamed_where_they_cannot_be_told(db):
    store(db, crashes(5, DAY), live=False)
    assert actions(db) == [("fix", 5)]
    assert "staff" not in shown(ask(db, "recommend"))


@pytest.mark.parametrize(
    ("text", "place"), [("Noted, thanks", BUGS), ("We are aware of the launcher crashes", GENERAL)]
)
def test_staff_have_replied(db, text, place):
    store(db, [*crashes(5, DAY), say(text, "mod", 19 * HOUR, place=place, staff=True)])
    assert actions(db) == [("fix", 5)]


def test_doubtful_reports_make_no_issue_to_act_on(db):
    store(db, [(message, score._replace(problem=0.45)) for message, score in crashes(3, DAY)])
    assert actions(db) == []


def test_a_fix_is_announced_once_it_has_held(db):
    store(db, crashes(6, 3 * DAY, 10 * MINUTE))
    marks.save(db, SERVER, Mark(NOW - 3 * DAY + 2 * HOUR, "Hotfix"))
    assert actions(db)[0] == ("announce", 6)
    assert "since “Hotfix”" in shown(ask(db, "recommend"))
    assert "announce" not in str(ask(db, "recommend", until="69h").data)
    store(db, crashes(2, 5 * HOUR))
    assert "announce" not in dict(actions(db))


def test_a_fix_that_failed_is_reopened_and_a_muted_issue_is_left_alone(db):
    store(db, crashes(4, 3 * DAY))
    [issue] = ask(db, "issues").data["issues"]
    ask(db, "issues", action="fixed", number=issue["id"], until="2d")
    assert actions(db) == [("announce", 4)]
    store(db, crashes(2, DAY))
    assert actions(db) == [("reopen", 2)]
    ask(db, "issues", action="mute", number=issue["id"])
    assert actions(db) == []


@pytest.mark.parametrize(("returning", "expected"), [(0, [("welcome", 12)]), (10, [])])
def test_a_channel_that_loses_its_newcomers(db, returning, expected):
    said = [say("The server is open", "founder", 90 * DAY)]
    for n in range(12):
        for place, back in ((GENERAL, True), (HELP, n < returning)):
            said.append(say("Just bought a wooden kayak", f"{place.name}{n}", (10 + n) * DAY, place=place))
            said += [say("Back again", f"{place.name}{n}", (8 + n) * DAY)] if back else []
    store(db, said)
    assert actions(db) == expected


def test_hidden_channels_give_no_action(db):
    store(db, [*crashes(5, DAY), *wishes(4), *repeats(5)])
    assert actions(db, reader(db, IDEAS)) == [("decide", 4)]
