import pytest

from chat import GRUMPY, HAPPY, NOW, PROBLEM, ask, say, shown, store
from chatvane.document import Timeline
from chatvane.errors import ChatvaneError
from chatvane.records import DAY, Mark
from chatvane_analytics.topics.change import Share, of_shares
from subjects import LOGIN, MAP, crowd, talk


def test_marks_are_listed_moved_and_removed(db):
    ask(db, "mark", name=" Patch  1.4", at="2d")
    with pytest.raises(ChatvaneError, match="already marked"):
        ask(db, "mark", name="patch 1.4")
    ask(db, "mark", name="patch 1.4", at="2027-03-01T09:00")
    assert ask(db, "mark").data["marks"] == [{"name": "Patch 1.4", "time": "2027-03-01T09:00:00+00:00"}]
    ask(db, "mark", name="PATCH 1.4", remove=True)
    assert ask(db, "mark").data["marks"] == []


def test_a_patch_that_fixed_one_thing_and_broke_another(db):
    store(db, crowd("long ago", 30, 20 * DAY, HAPPY))
    store(db, crowd("before", 20, 3 * DAY, GRUMPY) + talk(LOGIN * 2, "login", 3 * DAY, PROBLEM))
    store(db, crowd("after", 24, 24, HAPPY) + talk(MAP + MAP[:2], "map", DAY, PROBLEM))
    ask(db, "mark", name="Patch 1.4", at="2d")
    result = ask(db, "compare")
    mood = result.data["mood"]
    assert result.data["seconds"] == pytest.approx(2 * DAY, abs=2)
    assert (mood["before"]["people"], mood["after"]["people"]) == (32, 32)
    assert (mood["verdict"], mood["change"]) == ("better", 150)
    assert 100 < mood["interval"][0] < 150 < mood["interval"][1]
    changes = [(issue["before"], issue["after"], issue["verdict"]) for issue in result.data["issues"]]
    assert changes == [(12, 0, "fewer"), (0, 8, "more")]
    [chart] = [block for block in result.document.blocks if isinstance(block, Timeline)]
    assert chart.marks == [Mark(NOW - 2 * DAY, "Patch 1.4")]


def test_one_loud_person_changes_nothing(db):
    store(db, crowd("before", 30, 4 * DAY) + crowd("after", 30, 30))
    store(db, [say(f"awful {n}", "loud", 100 + n, GRUMPY) for n in range(200)])
    assert ask(db, "compare", name="2d").data["mood"]["verdict"] == "no clear change"


@pytest.mark.parametrize("said", [[], crowd("before", 3, 4 * DAY, GRUMPY) + crowd("after", 3, 10, HAPPY)])
def test_too_little_to_tell(db, said):
    store(db, said)
    ask(db, "mark", name="Patch", at="2d")
    assert "too little to tell" in shown(ask(db, "compare"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Nothing is marked"),
        ({"name": "Patch 9"}, "neither a mark"),
        ({"name": "1d", "span": "x"}, "not a span"),
    ],
)
def test_mistakes_are_named(db, options, message):
    with pytest.raises(ChatvaneError, match=message):
        ask(db, "compare", **options)


def test_the_interval_is_newcombes():
    # By hand: Wilson gives 0.4905 to 0.7004 for 48 of 80, and 0.6918 to 0.8770 for 56 of 70.
    assert of_shares(Share(48, 80), Share(56, 70)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
