import json

import pytest

from chat import GENERAL, SERVER, ask, channel, reader, shown, store
from chatvane.app.answers import Reader
from chatvane.commands import alert
from chatvane.commands.context import Context
from chatvane.document import Buttons, Quotes, Timeline
from chatvane.records import Deletion, Edit, Mark
from chatvane.render import embeds
from chatvane.store import alerts, events, marks, troubles
from crowds import DAYS, HOURS, PAYMENTS, at, crowd, everyday

SECRET = channel("secret")


def block(result, kind):
    [found] = [block for block in result.document.blocks if isinstance(block, kind)]
    return found


def labels(result):
    return [button.label for button in block(result, Buttons).buttons]


def context(bot, who=None):
    scope = (who or Reader(SERVER, None)).scope.between(at(-DAYS), at(DAYS))
    return Context(bot.db, bot.config, scope, at(DAYS))


def test_it_says_what_how_many_since_when_where_and_after_what(bot, db):
    marks.save(db, SERVER, Mark(at(-9), "Patch 1.4"))
    outage = crowd(16)
    bot.live(outage)
    result = bot.alert(20)
    text = shown(result)
    for fact in ("log", "16 people", "usually fewer than 1", "15 Mar 12:00", "#general"):
        assert fact in text
    assert "9 minutes after Patch 1.4" in text
    assert "person-" not in text
    real = {(message.text, message.place.url + message.id) for message, _ in outage}
    quotes = block(result, Quotes).quotes
    assert len({(quote.text, quote.url) for quote in quotes} & real) == 3
    assert "same here" not in [quote.text for quote in quotes]
    assert sum(block(result, Timeline).series[0].values) == 16
    assert list(embeds.render(result.document).files) == ["chart-1.png"]


def test_buttons(bot):
    bot.live(crowd(16))
    assert labels(bot.alert(20)) == ["Acknowledge", "Snooze", "Not a problem"]
    for button in block(bot.alert(20), Buttons).buttons:
        assert len(json.dumps(dict(button.arguments))) < 80
    assert "Acknowledged at 15 Mar 12:21" in shown(bot.alert(21, action="acknowledge"))
    assert "Snoozed until 15 Mar 16:22" in shown(bot.alert(22, action="snooze"))
    assert labels(bot.alert(23)) == ["Not a problem", "Undo"]
    assert bot.alert(24, action="dismiss").document.title.startswith("Not a problem")
    assert alert.past(context(bot)) == []
    assert labels(bot.alert(25, action="undo")) == ["Acknowledge", "Snooze", "Not a problem"]


def test_two_destinations_make_one_entry_and_share_a_response(bot, db):
    store(db, crowd(16))
    bot.check(20, watcher="discord")
    bot.check(20, watcher="slack")
    assert len(alert.past(context(bot))) == 1
    assert [mark.time for mark in alert.marks(context(bot))] == [at(20)]
    bot.alert(21, action="dismiss")
    assert alerts.find(db, SERVER, 2).dismissed


def test_the_recovery_note_owns_up_to_blindness(bot, db):
    bot.live(crowd(16), until=2 * HOURS, every=2)
    result = bot.alert(2 * HOURS)
    assert result.document.tone == "good"
    assert "died down after 19 minutes" in shown(result)
    troubles.record(db, None, "offline", troubles.Trouble(), at(25), at(55))
    result = bot.alert(2 * HOURS)
    assert result.document.tone == "warning"
    assert "Chatvane was down" in shown(result)


def test_a_reader_gets_nothing_from_a_channel_that_they_cannot_see(bot, db):
    bot.live(crowd(8) + crowd(20, texts=["the zeppelin login is down"], places=[SECRET]))
    alerts.save_title(db, 1, "Zeppelin login is down", [])
    assert "Zeppelin" in shown(bot.alert(20))
    result = bot.alert(20, reader(db, GENERAL))
    for hidden in ("zeppelin", "secret", "usually"):
        assert hidden not in f"{shown(result)} {result.data}".lower()
    assert result.data["alerts"][0]["people"] == sum(block(result, Timeline).series[0].values) <= 8


@pytest.mark.parametrize("server", [SERVER, "2"])
def test_an_outsider_cannot_see_or_answer_it(bot, db, server):
    bot.live(crowd(16, places=[SECRET]) + everyday(5, 0, 20, complaining=0))
    outsider = reader(db, GENERAL, server=server)
    assert shown(bot.alert(20, outsider, action="dismiss")) == shown(bot.alert(20, outsider, number=1))
    assert not bot.alert(20, outsider).ok
    assert not alerts.find(db, SERVER, 1).dismissed
    assert alert.past(context(bot, outsider)) == []


@pytest.mark.parametrize("edit", [False, True])
def test_a_stored_title_leaves_with_any_of_its_messages(bot, db, edit):
    said = crowd(16)
    bot.live(said)
    alerts.save_title(db, 1, "Zeppelin login is down", [])
    where = (GENERAL.source, GENERAL.key, said[0][0].id)
    events.apply(db, [Edit(*where, "never mind", at(21)) if edit else Deletion(*where)], live=True)
    assert "Zeppelin" not in shown(bot.alert(22))


def test_it_ends_when_all_its_messages_are_deleted(bot, db):
    bot.live(crowd(16))
    events.apply(db, [Deletion(GENERAL.source, GENERAL.key)], live=True)
    assert [change.notify for change in bot.check(HOURS)] == [False]
    assert bot.check(2 * HOURS) == []
    assert "log" not in shown(bot.alert(HOURS))


def test_the_list(bot, db):
    assert "No alert was raised" in shown(ask(db, "alert"))
    bot.live(crowd(16) + crowd(16, 2 * HOURS, texts=PAYMENTS), every=2)
    listed = ask(db, "alert", now=at(3 * HOURS))
    assert [(entry["id"], bool(entry["ended"])) for entry in listed.data["alerts"]] == [(2, False), (1, True)]
    assert not bot.alert(0, number=10**30).ok
