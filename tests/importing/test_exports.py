"""Other tools' exports, written here in their shapes."""

import json
import shutil

import zstandard

from chat import ask, reader, shown
from chatvane.records import DISCORD, Message, Place
from chatvane.store import events, places

TIME, SECONDS = "2027-03-14T21:05:00.25+00:00", 1805058300.25
CHANNEL = "900000000000000001"


def discord_entry(key, text, **fields):
    author = {"id": "42", "name": "ann", "isBot": False}
    return {"id": key, "type": "Default", "timestamp": TIME, "content": text, "author": author} | fields


def discord_export(*entries, **channel):
    channel = {"id": CHANNEL, "type": "GuildTextChat", "name": "general"} | channel
    return {"messages": entries, "guild": {"id": "1", "name": "Harbor"}, "channel": channel}


def live(db, text="<@7> it broke"):
    events.apply(db, [Message(Place(DISCORD, CHANNEL, "general", "1"), "10", SECONDS, text, "42")], live=True)


def test_discord_json(chatvane, write, stored):
    export = discord_export(
        discord_entry("10", "it broke", reactions=[{"count": 2}, {"count": 1}]),
        discord_entry("11", "same", type="Reply", reference={"messageId": "10"}),
        discord_entry("12", "Pinned a message.", type="ChannelPinnedMessage"),
        discord_entry("13", "", forwardedMessage={"content": "elsewhere"}, reference={"messageId": "5"}),
        discord_entry("14", "Welcome!", author={"id": "9", "isBot": True}),
        {"id": "15"},
    )
    assert "6 read, 4 added, 2 skipped" in chatvane("import", write("general.json", export)).out
    assert stored("id", "text", "reply_to", "reactions", "bot") == [
        ("10", "it broke", None, 3, False),
        ("11", "same", "10", 0, False),
        ("13", "elsewhere", None, 0, False),
        ("14", "Welcome!", None, 0, True),
    ]
    assert stored("url")[0] == f"https://discord.com/channels/1/{CHANNEL}/10"
    assert "(forwarded)" in chatvane("search", "elsewhere").out


def test_a_discord_thread_counts_its_starter_once(chatvane, write, stored):
    pointer = discord_entry("20", "", type="21", reference={"messageId": "10"})
    thread = {
        "id": "10",
        "type": "GuildPublicThread",
        "name": "Crash",
        "categoryId": CHANNEL,
        "category": "general",
    }
    write("all/1.json", discord_export(discord_entry("10", "it broke")))
    write(
        "all/2.json",
        discord_export(discord_entry("10", "it broke"), pointer, discord_entry("21", "yes"), **thread),
    )
    write("all/1.json_Files/upload.csv", "time,text\n2027-01-01,a member's attachment\n")
    chatvane("import", "all")
    assert stored("channel", "thread", "text") == [("general", None, "it broke"), ("general", "Crash", "yes")]


def test_a_forum_post_starts_with_its_title_as_it_does_live(chatvane, write, stored):
    post = {
        "id": "10",
        "type": "GuildPublicThread",
        "name": "No login",
        "categoryId": "5",
        "category": "help",
    }
    export = discord_export(discord_entry("10", "since today"), discord_entry("11", "same"), **post)
    chatvane("import", write("post.json", export))
    assert stored("text") == ["No login\nsince today", "same"]


def test_discord_json_merges_with_what_the_bot_stored(chatvane, write, stored, db):
    live(db)
    export = discord_export(discord_entry("10", "@bo it broke"), discord_entry("11", "older"))
    assert "1 added" in chatvane("import", write("general.json", export)).out
    edit = discord_entry("11", "corrected", timestampEdited="2027-03-15T00:00:00Z")
    chatvane("import", write("general.json", discord_export(edit)))
    assert stored("id", "text") == [("10", "<@7> it broke"), ("11", "corrected")]
    assert all(stored("label"))


def test_an_export_without_any_text_names_the_intent_and_a_better_one_fills_it_in(chatvane, write, stored):
    def export(text):
        return write("general.json", discord_export(*(discord_entry(str(n), text) for n in range(9))))

    assert "Message Content intent" in chatvane("import", export("")).out
    assert "intent" not in chatvane("import", export("hello")).out
    assert stored("text") == ["hello"] * 9


DISCORD_CSV = f"""AuthorID,Author,Date,Content,Attachments,Reactions
"42","ann","{TIME}","@bo it broke","","👍 (2),x1 (1)"
"42","ann","2027-03-14T21:06:01.0000000+00:00","Pinned a message.","",""
"43","bo","2027-03-14T21:07:01.0000000+00:00","","a.png",""
"""


def test_discord_csv_gives_way_to_the_real_messages_in_either_order(chatvane, write, stored, db):
    name = write(f"Harbor - Text - general [{CHANNEL}].csv", DISCORD_CSV)
    chatvane("import", name)
    assert stored("channel", "author", "reactions") == [("general", "42", 3), ("general", "43", 0)]
    live(db)
    assert "0 added" in chatvane("import", name).out
    assert stored("text") == ["<@7> it broke", ""]


def test_a_discord_csv_neither_moves_a_channel_nor_hides_a_crosspost(chatvane, write, stored, db):
    live(db)
    names = [write(f"general [{key}].csv", DISCORD_CSV) for key in (CHANNEL, "900000000000000002")]
    chatvane("import", *names, "--server", "2")
    assert [place.key for place in places.of_server(db, "1")] == [CHANNEL]
    assert stored("text").count("") == 2


def test_old_discord_csv(chatvane, write, stored):
    old = 'Author;Date;Content;Attachments;\n"ann#1234";"05-Dec-19 12:20 AM";"a;b";"";\n'
    assert "DiscordChatExporter CSV" in chatvane("import", write("help.csv", old)).out
    assert stored("channel", "time", "text") == [("help", "2019-12-05T00:20:00+00:00", "a;b")]


def slack_workspace(write):
    def said(stamp, text, **fields):
        return {"type": "message", "ts": stamp, "user": "U1", "text": text} | fields

    write("slack/channels.json", [{"id": "C1", "name": "général"}])
    write("slack/groups.json", [{"id": "G1", "name": "staff"}])
    write("slack/users.json", [{"id": "U1", "name": "ann", "is_bot": False}, {"id": "U2", "is_bot": True}])
    write("slack/canvases.json", [{"created": 1805058300, "description": "a document"}])
    write("slack/staff/2027-03-14.json", [said("1805058400.000100", "the launch slips")])
    day = [
        said("1805058300.000100", "<@U1> see <#C1|général> &amp; <https://example.com|this> <!here>"),
        said("1805058301.000200", "a &lt; b", thread_ts="1805058300.000100", reactions=[{"count": 4}]),
        said("1805058302.000000", "<@U1> has joined", subtype="channel_join"),
        said("1805058303.000000", "Build passed", user="U2"),
    ]
    write("slack/général/2027-03-14.json", day)


def test_slack_as_a_folder_and_as_a_zip(chatvane, write, stored, tmp_path):
    slack_workspace(write)
    shutil.make_archive(tmp_path / "export", "zip", tmp_path, "slack")
    assert "5 read, 4 added" in chatvane("import", "export.zip").out
    assert "5 read, 0 added" in chatvane("import", "slack").out
    assert stored("channel", "text", "reply_to", "reactions", "bot") == [
        ("général", "@ann see #général & this (https://example.com) @here", None, 0, False),
        ("général", "a < b", "1805058300.000100", 4, False),
        ("général", "Build passed", None, 0, True),
        ("staff", "the launch slips", None, 0, False),
    ]


def test_attaching_moves_public_channels_to_the_server_and_leaves_private_ones(chatvane, write, stored, db):
    slack_workspace(write)
    chatvane("import", "slack")
    assert places.of_server(db, "1") == []
    assert "Private chats were not attached" in chatvane("import", "slack", "--server", "1").out
    assert "0 added" in chatvane("import", "slack").out
    assert len(stored()) == 4
    assert set(stored("channel", options=["--server", "1"])) == {"général"}


def test_channels_of_one_name_stay_apart_between_servers(chatvane, write_lines, db):
    for server, text in (("1", "apples"), ("2", "pears"), (None, "plums")):
        name = write_lines(
            "chat.jsonl", [{"id": "1", "time": TIME, "channel": "general", "text": f"ripe {text}"}]
        )
        chatvane("import", name, *(["--server", server] if server else []))
    found = shown(ask(db, "search", reader(db, *places.of_server(db, "1")), query="ripe", since="all"))
    assert "apples" in found and "pears" not in found and "plums" not in found


def telegram_entry(number, text, **fields):
    entry = {"id": number, "type": "message", "date": "2027-03-14T23:05:00", "date_unixtime": "1805058300"}
    return entry | {"from": "Ann", "from_id": "user1", "text": text} | fields


def test_a_whole_telegram_account(chatvane, write, stored):
    forum = [
        telegram_entry(1, "", type="service", action="topic_created", title="Bugs"),
        telegram_entry(2, ["it ", {"type": "bold", "text": "broke"}], reply_to_message_id=1),
        telegram_entry(3, "same", reply_to_message_id=2),
    ]
    chats = [
        {"messages": forum, "name": "Harbor", "type": "public_supergroup", "id": 70},
        {"type": "saved_messages", "id": 71, "messages": [telegram_entry(3, "same")]},
    ]
    left = [{"name": "Old", "type": "private_group", "id": 72, "messages": [telegram_entry(3, "bye")]}]
    account = {"about": "", "contacts": {"list": [{"date": TIME}]}, "chats": {"list": chats}}
    write("export/result.json", account | {"left_chats": {"list": left}})
    write("export/files/shared.csv", "time,text\n2027-01-01,an attachment\n")
    chatvane("import", "export")
    assert stored("channel", "thread", "text", "reply_to", "url") == [
        ("Harbor", "Bugs", "it broke", None, "https://t.me/c/70/2"),
        ("Harbor", "Bugs", "same", "2", "https://t.me/c/70/3"),
        ("saved messages", None, "same", None, None),
        ("Old", None, "bye", None, None),
    ]
    assert set(stored("time")) == {"2027-03-14T21:05:00+00:00"}


def test_an_old_telegram_export_has_local_times(chatvane, write, stored):
    entry = {"id": 1, "type": "message", "date": "2019-07-01T12:00:00", "edited": "1970-01-01T03:00:00"}
    chat = {
        "name": "Ann",
        "type": "personal_chat",
        "id": 5,
        "messages": [entry | {"from_id": 1, "text": "hi"}],
    }
    chatvane("import", write("result.json", chat), "--timezone", "Europe/Berlin")
    assert stored("time", "author") == [("2019-07-01T10:00:00+00:00", "1")]


def test_an_x_archive_gives_its_posts_and_nothing_private(chatvane, write, stored):
    def part(name, items):
        write(
            f"x/data/{name}.js", f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(items, indent=2)}"
        )

    when = "Sun Mar 14 21:05:00 +0000 2027"
    post = {"id_str": "5", "full_text": "fish &amp; chips", "created_at": when, "favorite_count": "3"}
    part("tweets", [{"tweet": post}])
    part("deleted-tweets", [{"tweet": post | {"id_str": "6"}}])
    part("direct-messages", [{"text": "private", "createdAt": TIME}])
    part("account", [{"account": {"accountId": "77"}}])
    write("x/assets/app.js", "time,text\nfunction(){},1\n")
    write("x/data/tweets_media/5.jpg", b"\xff\xd8\xff\xe0")
    assert chatvane("import", "x").code == 0
    assert stored("text", "author", "reactions", "url") == [
        ("fish & chips", "77", 3, "https://x.com/i/status/5")
    ]


def test_pages_from_the_x_api(chatvane, write_lines, stored):
    def post(key, text, **fields):
        return {"id": key, "text": text, "author_id": "1", "created_at": TIME} | fields

    data = [
        post("1", "typo", edit_history_tweet_ids=["1", "2"]),
        post(
            "2",
            "cut…",
            note_tweet={"text": "all of it"},
            referenced_tweets=[{"type": "replied_to", "id": "8"}],
        ),
        post("3", "RT @bo: the sta…", referenced_tweets=[{"type": "retweeted", "id": "9"}]),
    ]
    bare = {"data": {"id": "1445880548472328192", "text": "streamed"}, "matching_rules": []}
    pages = [
        {"meta": {"result_count": 0}},
        {"data": data, "includes": {"tweets": [post("9", "the start")]}},
        bare,
    ]
    chatvane("import", write_lines("pages.jsonl", pages))
    assert stored("text", "reply_to") == [("streamed", None), ("all of it", "8"), ("RT @bo: the start", None)]
    assert stored("time")[0].startswith("2021-10-06T22:36")


def test_direct_messages_in_a_saved_mastodon_timeline_are_not_attached(chatvane, write, stored):
    status = {"id": "1", "created_at": TIME, "account": {"acct": "ann"}}
    home = [status | {"uri": kind, "visibility": kind, "content": kind} for kind in ("public", "direct")]
    assert "2 added" in chatvane("import", write("home.json", home), "--server", "1").out
    assert stored("text", options=["--server", "1"]) == ["public"]


def test_a_reddit_dump(chatvane, write, stored):
    base = {"subreddit": "Harbor", "created_utc": "1805058300", "author": "ann", "edited": False}
    posts = [
        base | {"id": "s", "title": "Crash", "selftext": "on start &gt; menu", "score": 5},
        base | {"id": "c", "body": "same", "link_id": "t3_s", "parent_id": "t3_s", "author": "[deleted]"},
        base | {"id": "d", "body": "[removed]", "link_id": "t3_s"},
        base
        | {"id": "e", "body": "Read the rules", "link_id": "t3_s", "author": "AutoModerator", "score": -2},
    ]
    chatvane("import", write("RC.zst", zstandard.compress("\n".join(map(json.dumps, posts)).encode())))
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": posts[0]}]}}
    assert "1 read, 0 added" in chatvane("import", write("new.json", listing)).out
    assert stored("channel", "text", "author", "reply_to", "reactions", "bot") == [
        ("r/Harbor", "Crash\n\non start > menu", "ann", None, 5, False),
        ("r/Harbor", "same", None, "s", 0, False),
        ("r/Harbor", "Read the rules", "AutoModerator", "s", 0, True),
    ]
