import json
import random
from contextlib import closing

import pytest
from pydantic import BaseModel

from chat import GENERAL, NOW, PROBLEM, SERVER, ask, channel, on_disk, reader, say, shown, store
from chatvane.app.answers import Reader
from chatvane.document import Buttons, File
from chatvane.pipeline import assist, escalate, naming, retention
from chatvane.records import DAY, DISCORD, Deletion, Edit, Place
from chatvane.store import database, erasure, events, posts, subjects, vectors
from llm_server import reading

MEMBER = "770011223344556677"
# The search index stores a word without the start that it shares with the one before, so look for its end.
MARK = "xqzvkwjx"
EVERYTHING = Reader(SERVER, None).scope
FORUM = channel("help")

# Tables that hold neither a member's words nor their id, and why.
IMPERSONAL = {
    *("places", "untitled"),  # thread titles: tested below
    *("titles", "llm_cache", "alerts"),  # their words are deleted by triggers: tested below
    *("forgotten", "llm_spending"),  # digests
    *("subjects", "topic_runs", "totals"),  # numbers
    *("servers", "departures", "state", "marks", "glossary", "outbox", "troubles"),  # staff's and the bot's
}


class Title(BaseModel):
    title: str


def tables(db):
    rows = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
    return {name for (name,) in rows if "sqlite" not in name}


def cascading(db, parents):
    """The tables whose rows leave with those of the given ones."""
    sql = "SELECT \"table\" FROM pragma_foreign_key_list(?) WHERE on_delete = 'CASCADE'"
    more = {name for name in tables(db) if parents & {parent for (parent,) in db.execute(sql, [name])}}
    return parents if more <= parents else cascading(db, parents | more)


def with_column(db, column):
    sql = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    return {name for name in tables(db) if db.execute(sql, [name, column]).fetchone()}


def test_every_table_is_reached_by_forgetting_or_holds_nothing_personal(db):
    assert tables(db) - cascading(db, {"messages"} | with_column(db, "member")) - IMPERSONAL == set()


def test_every_table_is_reached_by_a_servers_removal_or_belongs_to_no_server(db):
    shared = {"forgotten", "untitled", "state", "llm_spending", "llm_cache"}
    assert tables(db) - cascading(db, with_column(db, "server")) == shared


@pytest.fixture
def lived_in(db, llm):
    """Months of chat, scored late and edited, with everything that is derived from the member's part."""
    chance = random.Random(1)
    for _ in range(12):
        authors = [MEMBER if chance.random() < 0.2 else f"a{chance.randrange(30)}" for _ in range(100)]
        words = (
            f"{'pad ' * chance.randrange(30)} {chance.randrange(999)}{MARK * (a == MEMBER)}" for a in authors
        )
        store(
            db, [say(w, a, chance.random() * 90 * DAY, PROBLEM) for w, a in zip(words, authors, strict=True)]
        )
    unsure = PROBLEM._replace(ambiguity=0.5)
    store(db, [say(f"bad b{MARK}", MEMBER, score=unsure, id="1"), say("same", "a1", 9, unsure, reply_to="1")])
    store(db, [say(f"c{MARK}", MEMBER, id="2"), say(f"d{MARK}", MEMBER, id="3")])
    store(db, [say(f"e{MARK}", MEMBER, place=channel("general", "2"))], live=False)
    gone = [
        Edit(GENERAL.source, GENERAL.key, "2", "reworded", NOW),
        Deletion(GENERAL.source, GENERAL.key, "3"),
    ]
    events.apply(db, gone, live=True)

    named = [{"name": f"b{MARK}", "mood": "negative"}]
    llm.answer = lambda request: reading(other_moods=["neutral"], aspects=named * (MARK in request.text))
    while escalate.step(db, llm.config, NOW):
        pass
    theirs = [post for post in posts.read(db, EVERYTHING) if post.person == MEMBER]
    llm.answer = {"title": f"f{MARK}"}
    assist.ask(db, llm.config, NOW, "Name it.", theirs, Title, deadline=30, member=MEMBER)
    vectors.save(db, "test", [(post, MARK.encode() * 48) for post in theirs])
    group = naming.Unnamed(subjects.add(db, SERVER, "issue"), theirs)
    naming.name(db, EVERYTHING, "issue", [group], lambda texts, people: texts[0].split()[-1])
    db.execute("INSERT INTO catch_ups VALUES (?, ?, ?)", [SERVER, MEMBER, NOW])
    columns = "server, watcher, raised, since, usual, told, title"
    alert = f"INSERT INTO alerts ({columns}) VALUES (?, 'staff', 0, 0, 0, 0, ?)"
    number = db.execute(alert, [SERVER, f"h{MARK}"]).lastrowid
    db.execute("INSERT INTO alert_messages SELECT pk, ? FROM messages", [number])
    for table in ("aspects", "llm_cache", "titles", "alerts"):
        assert MARK in str(db.execute(f"SELECT * FROM {table}").fetchall())
    return db


def test_forgetting_leaves_no_byte_in_any_file_while_the_bot_runs(lived_in, config, chatvane):
    others = lived_in.execute("SELECT * FROM messages WHERE author != ?", [MEMBER]).fetchall()
    assert MARK.encode() in on_disk(config) and MEMBER.encode() in on_disk(config)

    outcome = chatvane("privacy", "forget", "--member", MEMBER, "--yes")

    assert outcome.code == 0 and "backups" in outcome.out
    assert MARK.encode() not in on_disk(config)
    assert MEMBER.encode() not in on_disk(config)
    assert lived_in.execute("SELECT * FROM messages").fetchall() == others
    lived_in.execute("INSERT INTO messages_fts (messages_fts, rank) VALUES ('integrity-check', 1)")
    assert ask(lived_in, "search", query="pad").data["matches"]


def test_a_reader_in_the_way_delays_the_wiping_and_the_receipt_says_so(lived_in, config):
    lived_in.execute("PRAGMA busy_timeout = 10")
    with closing(database.connect(config.database)) as slow:
        slow.execute("BEGIN")
        slow.execute("SELECT count(*) FROM messages").fetchall()
        result = ask(lived_in, "privacy", action="forget", member=MEMBER, yes=True)
        assert not result.ok and "may still lie" in shown(result)
    retention.sweep(lived_in, config, NOW)
    assert MARK.encode() not in on_disk(config)


def test_asking_again_does_not_rewrite_the_file(db):
    retention.forget(db, MEMBER, NOW)
    assert retention.forget(db, MEMBER, NOW + 5)
    assert erasure.last_scrub(db) == NOW


def test_later_messages_backfill_and_import_do_not_bring_them_back(db, config, chatvane, tmp_path):
    rows = [
        {"text": f"Broken {MARK} after the update", "author": MEMBER, "thread": f"Broken {MARK}"},
        {"text": "for me too", "author": "a1", "thread": f"Broken {MARK}"},
        {"text": "alone here", "author": MEMBER, "thread": f"g{MARK}"},
    ]
    lines = [json.dumps(row | {"id": str(n), "time": "2027-03-01T10:00Z"}) for n, row in enumerate(rows)]
    (tmp_path / "chat.jsonl").write_text("\n".join(lines))
    old = say(MARK, MEMBER)
    store(db, [old])
    assert chatvane("import", "chat.jsonl").code == 0

    assert chatvane("privacy", "forget", "--member", f"<@{MEMBER}>", "--yes").code == 0
    assert chatvane("import", "chat.jsonl").code == 0
    events.apply(db, [old[0], say(f"new {MARK}", MEMBER)[0]], live=True)

    assert db.execute("SELECT text FROM messages").fetchall() == [("for me too",)]
    assert MARK.encode() not in on_disk(config)


@pytest.mark.parametrize("forgotten_first", [False, True])
@pytest.mark.parametrize("in_forum", [True, False])
def test_the_title_of_their_thread_goes_and_stays_gone(db, config, forgotten_first, in_forum):
    thread = Place(DISCORD, "500", f"Why {MARK}", SERVER, FORUM)
    opening = say(f"Why {MARK}", MEMBER, 99, id="500", place=thread if in_forum else FORUM)[0]
    if forgotten_first:
        retention.forget(db, MEMBER, NOW)
    events.apply(db, [opening], live=True)
    store(db, [say("try again", "a1", place=thread)])
    retention.forget(db, MEMBER, NOW)
    store(db, [say("or reinstall", "a2", place=thread)])
    assert [post.place.label for post in posts.read(db, EVERYTHING)] == ["#help › untitled thread"] * 2
    assert MARK.encode() not in on_disk(config)


def test_an_imported_thread_loses_its_title_with_whoever_wrote_first(db, config, chatvane, tmp_path):
    rows = [(MARK, MEMBER), (MARK, "a1"), ("Crash", "a1"), ("Crash", MEMBER)]
    lines = [f"2027-03-01 10:0{n},{thread},{author},hello\n" for n, (thread, author) in enumerate(rows)]
    (tmp_path / "chat.csv").write_text("time,thread,author,text\n" + "".join(lines))
    chatvane("import", "chat.csv")
    retention.forget(db, MEMBER, NOW)
    chatvane("import", "chat.csv")
    assert [post.place.thread for post in posts.read(db, EVERYTHING)] == ["untitled thread", "Crash"]
    assert MARK.encode() not in on_disk(config)


def test_an_issue_title_leaves_with_the_message_that_it_quotes(db):
    store(db, [say("sync fails, wallet", "a1", 99), say("my `wallet` sync fails", MEMBER)])
    group = naming.Unnamed(subjects.add(db, SERVER, "issue"), posts.read(db, EVERYTHING))
    naming.name(db, EVERYTHING, "issue", [group], lambda texts, people: "My wallet sync fails")
    assert db.execute("SELECT text FROM titles").fetchall() == [("My wallet sync fails",)]
    retention.forget(db, MEMBER, NOW)
    assert db.execute("SELECT text FROM titles").fetchall() == []


def test_an_author_is_forgotten_as_export_spells_them(db):
    store(db, [say("mine", "Ann <ann@example.org>")])
    assert ask(db, "privacy", action="forget", member="Ann <ann@example.org>", yes=True).data["deleted"] == 1


def test_a_thread_that_they_only_replied_in_keeps_its_title(db):
    thread = channel("Crash on start", parent=FORUM)
    store(db, [say("it crashes", "a1", 99, place=thread), say("same", MEMBER, place=thread)])
    retention.forget(db, MEMBER, NOW)
    assert posts.read(db, EVERYTHING)[0].place.thread == "Crash on start"


def test_in_chat_it_takes_two_presses_and_concerns_the_caller_alone(db):
    store(db, [say("mine", MEMBER), say("not mine", "a1")])
    me = reader(db, GENERAL, member=MEMBER)

    def press(result):
        button = next(block for block in result.document.blocks if isinstance(block, Buttons)).buttons[-1]
        return ask(db, button.command, me, member="a1", **button.arguments)

    question = press(ask(db, "privacy", me))
    assert len(posts.read(db, EVERYTHING)) == 2
    assert press(question).data["deleted"] == 1
    assert [post.text for post in posts.read(db, EVERYTHING)] == ["not mine"]
    assert "You were forgotten" in shown(ask(db, "privacy", me))


@pytest.mark.parametrize("arguments", [["--member", MEMBER], ["--yes"]])
def test_the_command_line_deletes_nothing_without_a_member_and_a_yes(db, chatvane, arguments):
    store(db, [say("mine", MEMBER)])
    assert chatvane("privacy", "forget", *arguments).code == 1
    assert len(posts.read(db, EVERYTHING)) == 1


def test_a_member_gets_their_own_messages_of_this_server_and_no_hidden_name(db):
    hidden, elsewhere = channel("secret-launch"), channel("general", "2")
    store(db, [say("one", MEMBER, 90, PROBLEM), say("two", MEMBER, place=hidden), say("theirs", "a1")])
    store(db, [say("three", MEMBER, place=elsewhere)])
    result = ask(db, "privacy", reader(db, GENERAL, member=MEMBER), action="download")
    [file] = [block for block in result.document.blocks if isinstance(block, File)]
    copy = [(m["text"], m["channel"], m["kind"]) for m in json.loads(file.content)["messages"]]
    assert copy == [("one", "general", "problem"), ("two", None, "other")]
    assert ask(db, "privacy", action="download", member=MEMBER).data["stored"] == 3


def test_it_says_how_long_messages_stay_and_where_they_go(db, config, llm):
    me, linked = (
        reader(db, member=MEMBER),
        config.model_copy(update={"privacy_policy": "https://example.org/p"}),
    )
    text = shown(ask(db, "privacy", me, config=linked))
    assert "180 days" in text and "no LLM" in text and "https://example.org/p" in text
    assert "LLM at 127.0.0.1" in shown(ask(db, "privacy", me, config=llm.config))
