import pytest

from chat import GENERAL, NOW, PROBLEM, REQUEST, ask, channel, reader, say, shown, store
from chatvane import wording
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, DISCORD, HOUR, Deletion
from chatvane.store import events
from subjects import DARK, DELAY, LOGIN, MAP, crowd, ids, talk

STAFF = channel("staff")


def listed(db, who=None, **options):
    return ask(db, "issues", who, **options).data["issues"]


@pytest.fixture
def numbers(db):
    """Six reports of the login, four of the map and three requests; their issues' numbers."""
    store(db, talk(LOGIN, "login", 3 * DAY, PROBLEM) + talk(MAP[:4], "map", 2 * DAY, PROBLEM))
    store(db, talk(DARK[:3], "dark", DAY, REQUEST))
    return [issue["id"] for issue in listed(db)]


def test_ranks_by_people_not_messages(db, numbers):
    store(db, [say(f"{text}!", "map0", 500 + n, PROBLEM) for n, text in enumerate(MAP)])
    login, crash, dark = listed(db)
    assert [(i["people"], i["kind"]) for i in (login, crash, dark)] == [
        (6, "problem"),
        (4, "problem"),
        (3, "request"),
    ]
    assert (login["message_ids"], login["status"]) == (ids("login"), "new")
    assert login["first_seen"] == wording.iso(NOW - 3 * DAY)
    assert "login server" in login["title"].lower()
    assert shown(ask(db, "issues")).count("general/login") == 3


def test_numbers_and_titles_survive_new_reports_and_a_new_order(db, numbers):
    before = {issue["id"]: issue["title"] for issue in listed(db)}
    store(db, talk(MAP, "later", HOUR, PROBLEM))
    after = listed(db)
    assert {issue["id"]: issue["title"] for issue in after} == before
    assert (after[0]["id"], after[0]["people"]) == (numbers[1], 10)


def test_me_toos_and_reactions_count(db):
    elsewhere = channel("help")
    store(db, [
        say(LOGIN[0], "ann", 900, PROBLEM, id="report"),
        say("same here", "bob", 880),
        say("still broken for me", "cat", 870, PROBLEM),
        say("nice weather too", "dan", 860),
        say("+1", "eve", 10, reply_to="report"),
        say("me too", "fay", 5, place=elsewhere),
        say(MAP[0], "gus", 5000, PROBLEM, reactions=12),
        say("my hat clips through the cape", "hal", 9000, PROBLEM, id="lone"),
    ])  # fmt: skip
    result = ask(db, "issues").data
    assert [(issue["people"], issue["reactions"]) for issue in result["issues"]] == [(1, 12), (4, 0)]
    assert result["lone_message_ids"] == ["lone"]


def test_one_person_repeating_a_report_makes_no_issue(db):
    store(db, [say(text, "ann", 100 * n + 1, PROBLEM) for n, text in enumerate(LOGIN)])
    assert listed(db) == []


def test_rising_and_fading(db):
    store(db, crowd("then", 30, 10 * DAY) + crowd("now", 30, DAY))
    store(db, talk(LOGIN[:1], "a", 9 * DAY, PROBLEM) + talk(LOGIN * 2, "b", 2 * DAY, PROBLEM))
    store(db, talk(MAP * 2, "c", 8 * DAY, PROBLEM) + talk(MAP[:1], "d", HOUR, PROBLEM))
    assert [(i["status"], i["people_before"], i["people"]) for i in listed(db)] == [
        ("rising", 1, 12),
        ("fading", 12, 1),
    ]


def test_merge_keeps_later_reports_together_until_undone(db, numbers):
    login, crash, dark = numbers
    ask(db, "issues", action="merge", number=crash, into=login)
    store(db, talk(MAP[4:], "later", HOUR, PROBLEM))
    assert [(issue["id"], issue["people"]) for issue in listed(db)] == [(login, 12), (dark, 3)]
    with pytest.raises(ChatvaneError, match=f"merged into issue {login}"):
        ask(db, "issues", action="mute", number=crash)
    ask(db, "issues", action="reopen", number=login)
    assert len(listed(db)) == 2
    ask(db, "issues", action="reopen", number=crash)
    assert [(issue["id"], issue["people"]) for issue in listed(db)] == [(login, 6), (crash, 6), (dark, 3)]


def test_a_new_name_lasts_until_its_last_report_goes(db, numbers):
    ask(db, "issues", action="rename", number=numbers[0], title="Auth  outage")
    events.apply(db, [Deletion(DISCORD, GENERAL.key, "login0")], live=True)
    assert listed(db)[0]["title"] == "Auth outage"
    events.apply(db, [Deletion(DISCORD, GENERAL.key, id) for id in ids("login")], live=True)
    assert not db.execute("SELECT 1 FROM titles WHERE text = 'Auth outage'").fetchall()


def test_mute_hides_later_reports_until_reopened(db, numbers):
    ask(db, "issues", action="mute", number=numbers[0])
    store(db, talk(LOGIN, "later", HOUR, PROBLEM))
    assert [issue["id"] for issue in listed(db)] == numbers[1:]
    assert listed(db, action="all")[-1]["status"] == "muted"
    ask(db, "issues", action="reopen", number=numbers[0])
    assert listed(db)[0]["people"] == 12


def test_a_fixed_issue_that_returns_months_later_is_flagged(db, numbers):
    ask(db, "issues", action="fixed", number=numbers[0])
    assert numbers[0] not in [issue["id"] for issue in listed(db)]
    later = NOW + 100 * DAY
    store(db, talk(LOGIN[:1], "straggler", -99 * DAY, PROBLEM))
    assert listed(db, now=later) == []
    store(db, talk(LOGIN[1:3], "again", -99.5 * DAY, PROBLEM))
    assert [(issue["id"], issue["status"]) for issue in listed(db, now=later)] == [(numbers[0], "returned")]
    assert "back since it was marked fixed" in shown(ask(db, "issues", now=later))


def test_hidden_channels_give_no_title_count_or_handle(db, numbers):
    store(db, talk(DELAY, "delay", HOUR, PROBLEM, STAFF) + talk(LOGIN, "inside", 9 * DAY, PROBLEM, STAFF))
    secret = next(issue["id"] for issue in listed(db) if "delay" in issue["title"])
    ask(db, "issues", action="rename", number=numbers[0], title="Caused by the Zorblax breach")
    member = reader(db, GENERAL)
    result = ask(db, "issues", member)
    assert not any(word in f"{result.data}{shown(result)}" for word in ("Zorblax", "delay", "inside"))
    login = result.data["issues"][0]
    assert (login["id"], login["people_before"], login["status"]) == (numbers[0], 0, "new")
    with pytest.raises(ChatvaneError, match="There is no issue"):
        ask(db, "issues", member, action="show", number=secret)


def test_an_edited_report_is_filed_again(db, numbers):
    store(db, [say(MAP[5], "login0", 3 * DAY, PROBLEM, id="login0", edited=NOW)])
    assert [issue["people"] for issue in listed(db)] == [5, 5, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mute"], "Which issue?"),
        (["fixed", 99], "There is no issue 99"),
        (["show", 10**30], "There is no issue"),
        (["merge", 1], "another issue"),
        (["merge", 1, "--into", 1], "another issue"),
        (["rename", 1, " "], "Give the new title"),
    ],
)
def test_mistakes_are_named(numbers, chatvane, arguments, message):
    chatvane("issues")
    outcome = chatvane("issues", *arguments)
    assert outcome.code
    assert message in outcome.err


def test_a_report_whose_likes_are_hidden_counts_as_lone(db):
    [public] = store(db, [say(LOGIN[0], "outsider", HOUR, PROBLEM)])
    store(db, talk(LOGIN, "inside", 2 * HOUR, PROBLEM, STAFF))
    data = ask(db, "issues", reader(db, GENERAL)).data

    assert (data["issues"], data["lone_message_ids"]) == ([], [public.id])
