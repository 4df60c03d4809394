from chat import (
    GENERAL,
    HAPPY,
    NEUTRAL,
    NOW,
    PROBLEM,
    QUESTION,
    ask,
    channel,
    reader,
    say,
    shown,
    store,
)
from chatvane.document import File, Heatmap
from chatvane.pipeline import health
from chatvane.records import DAY, HOUR
from chatvane.render import files
from chatvane.store import servers

STAFF = channel("staff")


def busy_week():
    return [
        *(say(f"login fails with error 4012, try {n}", f"a{n}", DAY + n * HOUR, PROBLEM) for n in range(8)),
        *(say(f"the marsh soundtrack is lovely {n}", f"b{n}", 3 * DAY + n * HOUR, HAPPY) for n in range(6)),
        *(say(f"fishing at pier {n} tonight", f"c{n}", 5 * DAY + n * HOUR, NEUTRAL) for n in range(20)),
        say("how do I transfer my character to another account?", "d", 5 * HOUR, QUESTION),
        *(say(f"the launch delay is broken news {n}", f"s{n}", DAY, PROBLEM, STAFF) for n in range(9)),
    ]


def test_every_claim_has_messages_from_the_scope_behind_it(db):
    messages = store(db, busy_week())
    result = ask(db, "digest", reader(db, GENERAL))
    sections = result.data["sections"]

    assert result.document.title == "Weekly digest"
    assert "4012" in sections["Top issues"][0]["messages"][0]["text"]
    assert "soundtrack" in sections["What people loved"][0]["messages"][0]["text"]
    assert sections["Do next"]
    public = {message.place.url + message.id for message in messages if message.place == GENERAL}
    for item in (item for items in sections.values() for item in items):
        assert {message["url"] for message in item["messages"]} & public
    assert "delay" not in shown(result)
    assert "Covers 35 messages from 35 people in 1 channel." in shown(result)


def test_a_quiet_period_gets_one_line(db):
    store(db, [say("morning"), say("hi", "bob")])
    document = ask(db, "digest", since="24h").document

    assert (document.title, [block.line for block in document.blocks]) == (
        "Daily digest",
        ["All quiet: 2 messages from 2 people."],
    )


def test_a_period_that_the_bot_missed_is_not_called_quiet(db):
    health.beat(db, NOW - 20 * HOUR)
    health.beat(db, NOW)
    text = shown(ask(db, "digest", since="24h"))

    assert "Chatvane was down" in text
    assert "quiet" not in text


def test_the_attached_report_keeps_to_the_scope(db):
    store(db, busy_week())
    blocks = ask(db, "digest", reader(db, GENERAL), report=True).document.blocks
    [page] = [files.content(block).decode() for block in blocks if isinstance(block, File)]

    assert "4012" in page
    assert "delay" not in page
    assert "#staff" not in page


def test_the_report_maps_people_to_local_hours(db):
    servers.update(db, "1", {"timezone": "Asia/Kolkata"})
    store(db, [say(f"hello {n}", f"p{n}", DAY + n) for n in range(6)])  # Sunday, just before 17:30 there.
    [week] = [block for block in ask(db, "report", since="14d").document.blocks if isinstance(block, Heatmap)]

    assert week.values[6][17] == 3
    assert sum(map(sum, week.values)) == 3


def test_an_archive_that_trails_off_points_to_its_earlier_messages(db):
    store(db, [say("bye"), *(say(f"hello {n}", f"p{n}", 200 * DAY) for n in range(25))])

    assert "25 earlier messages" in shown(ask(db, "digest"))
    assert "earlier" not in shown(ask(db, "digest", since="7d"))
