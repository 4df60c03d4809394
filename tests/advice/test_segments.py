from chat import GENERAL, GRUMPY, HAPPY, NEUTRAL, ask, channel, reader, say, shown, store
from chatvane.records import DAY


def members(name, count, days, score=NEUTRAL, **fields):
    return [
        say("hello", f"{name}-{n}", (day + n / 10) * DAY, score, **fields)
        for n in range(count)
        for day in days
    ]


def community(champions=8, place=GENERAL):
    return [
        *members("core", champions, range(1, 125, 4), HAPPY, reactions=3),
        *members("fresh", 12, [2]),
        *members("drifting", 7, range(34, 90, 5), GRUMPY, reactions=1, place=place),
        *members("gone", 15, [70]),
        *members("mod", 6, range(1, 125, 10), staff=True),
    ]


def segments(db, who=None):
    return {found["name"]: found for found in ask(db, "segments", who).data["segments"]}


def test_groups_are_named_with_their_size_mood_and_movement(db):
    store(db, community())
    found = segments(db)
    assert {name: (group["people"], group["mood"]) for name, group in found.items()} == {
        "champions": (8, 100),
        "new": (12, 0),
        "at risk": (7, -100),
        "hibernating": (15, 0),
    }
    assert found["champions"]["people_before"] == 8
    [move] = ask(db, "segments").data["moves"]
    assert (move["to"], move["people"]) == ("at risk", 7)


def test_small_groups_are_hidden_and_nobody_is_named(db):
    store(db, community(champions=4))
    result = ask(db, "segments")
    assert min(group["people"] for group in result.data["segments"]) >= 5
    assert sum(group["people"] for group in result.data["segments"]) == 34
    assert "fresh-" not in shown(result) + str(result.data)


def test_replies_from_others_count_as_value(db):
    asked = store(db, community())
    fresh = [message for message in asked if message.author.startswith("fresh")]
    for message in fresh:
        store(db, [say("hi", who, DAY, reply_to=message.id) for who in ("core-1", "core-2", message.author)])
    assert segments(db)["new"]["value"] == 2


def test_hidden_channels_are_not_counted(db):
    store(db, community(place=channel("private")))
    assert "at risk" not in segments(db, reader(db, GENERAL))
