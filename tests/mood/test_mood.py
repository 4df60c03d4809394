from hypothesis import given
from hypothesis import strategies as st

from chat import COMPLAINT, GENERAL, GRUMPY, HAPPY, NEUTRAL, ask, channel, reader, say, shown, store
from chatvane.document import Timeline
from chatvane.records import DAY, HOUR
from chatvane_analytics.mood import Mood, Voice, change


def crowd(size, score, ago=HOUR, text="hello", prefix="p", **fields):
    return [say(f"{text} {n}", f"{prefix}{n}", ago + n, score, **fields) for n in range(size)]


def test_bots_do_not_count(db):
    store(db, crowd(20, HAPPY, prefix="bot", bot=True) + crowd(3, GRUMPY))
    result = ask(db, "mood")

    assert (result.data["people"], result.data["unhappy_people"], result.data["net"]) == (3, 3, -100)
    assert "Too few to give a mood: 3 messages from 3 people, 3 unhappy" in shown(result)


def test_one_ranter_has_one_vote(db):
    store(db, crowd(9, HAPPY) + [say(f"awful {n}", "ranter", 60 + n, GRUMPY) for n in range(200)])
    data = ask(db, "mood").data

    assert (data["positive"], data["negative"], data["messages"]) == (90, 10, 209)


def test_an_empty_window_says_so(db):
    assert "Nobody wrote anything" in shown(ask(db, "mood"))


def test_a_bad_week_is_worse_than_usual_and_names_its_channel_and_subject(db):
    bugs = channel("bugs")
    store(db, crowd(40, HAPPY, 10 * DAY, place=bugs) + crowd(40, NEUTRAL, 12 * DAY))
    store(db, crowd(12, COMPLAINT, text="the matchmaking queue is broken", place=bugs))
    store(db, crowd(40, NEUTRAL, 3 * DAY, text="fishing at the pier later"))
    result = ask(db, "mood")

    assert result.data["change"] == "worse"
    assert [(d["subject"], d["people"]) for d in result.data["drivers"]] == [("matchmaking queue", 12)]
    assert "| #bugs | 12 | −100 | +100, now worse |" in shown(result)
    assert bugs.url in shown(result)
    [chart] = [block for block in result.document.blocks if isinstance(block, Timeline)]
    assert [value for value in chart.series[0].values if value is not None] == [0, 100]


def test_hidden_channels_count_nowhere(db):
    staff = channel("staff")
    store(db, crowd(6, HAPPY) + crowd(9, GRUMPY, text="launch delay", place=staff))
    store(db, crowd(9, GRUMPY, 9 * DAY, place=staff))
    result = ask(db, "mood", reader(db, GENERAL))

    assert (result.data["net"], result.data["usual"]) == (100, None)
    assert "delay" not in shown(result)
    assert "staff" not in shown(result)


def test_a_small_difference_among_few_people_is_no_change():
    assert change(Mood(10, 10, 3, 2), Mood(100, 100, 15, 20)) == "same"
    assert change(Mood(1000, 1000, 300, 200), Mood(1000, 1000, 150, 200)) == "worse"
    assert change(Mood(4, 4, 4, 0), Mood(100, 100, 0, 100)) is None


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(1, 9))), st.integers(2, 50))
def test_writing_more_gives_no_more_say(said, times):
    def mood(factor):
        counts = [[count * (factor if n == 0 else 1) for count in one] for n, one in enumerate(said)]
        return Mood.of(Voice(0, 1, str(n), sum(c), c[0], c[1], 0) for n, c in enumerate(counts))

    assert -100 <= mood(times).net == mood(1).net <= 100
