import pytest

from chat import GENERAL, GRUMPY, NEUTRAL, NOW, ask, channel, reader, say, shown, store
from chatvane.errors import ChatvaneError
from chatvane.pipeline import escalate
from chatvane.pipeline.score import score_all
from chatvane.records import Edit
from chatvane.store import events, scores
from llm_server import error, reading

STAFF_ROOM = channel("staff")
FOREIGN = "это обновление ужасно"


def stored(db, message="7"):
    return db.execute("SELECT label, kind, scored_by FROM messages WHERE id = ?", [message]).fetchone()


def test_explain_shows_each_reader_and_the_words_that_count(chatvane, tmp_path):
    data = chatvane("explain", "the new patch is terrible", "--format", "json").json
    assert (data["label"], data["vader"], data["words"][0]["word"]) == ("negative", -0.4767, "terrible")
    text = chatvane("explain", "the new patch is terrible").out
    assert "VADER" in text and "Local model" in text
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("arguments", [[], ["  "], ["--message", "404"], ["hm", "--llm"]])
def test_explain_says_what_is_missing(chatvane, arguments):
    outcome = chatvane("explain", *arguments)
    assert outcome.code == 1 and "Unexpected" not in outcome.err


def test_explain_asks_the_llm_for_the_operator_but_in_chat_only_when_told(db, llm):
    member = reader(db, member="a1")
    assert ask(db, "explain", member, config=llm.config, text=FOREIGN).data["label"] == "neutral"
    assert llm.requests == []
    assert ask(db, "explain", member, config=llm.config, text=FOREIGN, llm=True).data["label"] == "negative"
    assert ask(db, "explain", config=llm.config, text=FOREIGN).data["scored_by"] == "llm:fake"
    assert db.execute("SELECT * FROM llm_cache").fetchall() == []


def test_explain_says_why_the_llm_gave_nothing(db, llm):
    store(db, [say("fine", score=GRUMPY, id="7")])
    llm.answer = error(401)
    for _ in range(2):
        result = ask(db, "explain", config=llm.config, message="7", llm=True)
        assert "check OPENAI_API_KEY" in shown(result)
        assert result.data["scored_by"] == "local:test"


@pytest.mark.parametrize(("command", "options"), [("explain", {}), ("correct", {"label": "positive"})])
def test_a_hidden_message_is_like_one_that_does_not_exist(db, command, options):
    store(db, [say("hello"), say("the launch slips", id="7", place=STAFF_ROOM)])
    errors = set()
    for message in ("7", "8"):
        with pytest.raises(ChatvaneError) as raised:
            ask(db, command, reader(db, GENERAL, member="a1"), message=message, **options)
        errors.add(str(raised.value))
    assert len(errors) == 1
    assert stored(db)[2] == "local:test"


def test_an_id_that_two_channels_use_needs_a_channel(db):
    store(db, [say("one", id="7"), say("two", id="7", place=STAFF_ROOM)])
    with pytest.raises(ChatvaneError, match="#general, #staff"):
        ask(db, "explain", message="7")
    assert (
        ask(db, "explain", message="https://discord.com/channels/1/2/7", channel="staff").data["text"]
        == "two"
    )


def test_a_correction_changes_one_message_and_outlasts_the_llm_and_a_new_model(db, llm):
    unsure = GRUMPY._replace(ambiguity=0.5)
    store(db, [say("sick boss", id="7", score=unsure), say("sick boss", id="8", score=GRUMPY)])

    def corrected_meanwhile(request):
        ask(db, "correct", message="7", label="positive")
        return reading()

    llm.answer = corrected_meanwhile
    escalate.step(db, llm.config, NOW)
    assert stored(db, "8") == ("negative", "other", "local:test")
    scores.requeue_outdated(db, "newer")
    scores.save(db, "newer", [(waiting, NEUTRAL) for waiting in scores.waiting(db, 9)])
    ask(db, "correct", message="7", kind="request")
    assert stored(db) == ("positive", "request", "staff")
    assert "set by staff" in shown(ask(db, "explain", message="7"))


def test_a_correction_ends_when_undone_or_when_the_text_changes(db):
    store(db, [say("this patch is terrible", id="7")])
    [undo] = ask(db, "correct", message="7", label="positive").document.blocks[-1].buttons
    assert ask(db, undo.command, **undo.arguments).data["label"] == "negative"
    assert stored(db)[2].startswith("local:")
    ask(db, "correct", message="7", label="positive")
    events.apply(db, [Edit(GENERAL.source, GENERAL.key, "7", "other words", NOW)], live=True)
    assert stored(db) == (None, None, None)


def test_a_glossary_term_rescores_its_servers_messages_until_it_is_removed(db, config):
    text, elsewhere = "playing Awful Horrible Mess", channel("general", "2")
    store(db, [say(text, id="7", score=None), say(text, id="8", score=None, place=elsewhere)])
    store(db, [say(text, id="9", score=None)])
    score_all(db, config)
    ask(db, "correct", message="9", label="positive")
    staff = reader(db, GENERAL, member="a1")

    result = ask(db, "glossary", staff, term=" awful  HORRIBLE mess")
    score_all(db, config)
    assert result.data["terms"] == [{"term": "awful horrible mess", "mood": "neutral"}]
    assert [stored(db, message)[0] for message in "789"] == ["neutral", "negative", "positive"]
    assert ask(db, "explain", staff, text=text).data["glossary"] == {"awful horrible mess": "neutral"}
    assert ask(db, "glossary", reader(db, elsewhere, server="2")).data["terms"] == []

    ask(db, "glossary", staff, term="Awful Horrible Mess", mood="remove")
    score_all(db, config)
    assert stored(db)[0] == "negative"


def test_the_operators_terms_apply_everywhere_at_once(db, chatvane):
    store(db, [say("so cracked", id="7", score=GRUMPY)])
    assert chatvane("glossary", "cracked", "positive").code == 0
    assert stored(db)[0] == "positive"
    staff = reader(db, GENERAL, member="a1")
    with pytest.raises(ChatvaneError, match="whoever runs the bot"):
        ask(db, "glossary", staff, term="cracked", mood="remove")
    assert ask(db, "glossary", staff, term="cracked", mood="negative").data["terms"][0]["mood"] == "negative"


@pytest.mark.parametrize("arguments", [[" "], ["x" * 61], ["unknown", "remove"]])
def test_a_bad_term_is_refused(chatvane, arguments):
    outcome = chatvane("glossary", *arguments)
    assert outcome.code == 1 and "Unexpected" not in outcome.err
