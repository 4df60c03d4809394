import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatvane.llm.redact import known_names, redact


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("<@123456789012345678> and <@&4> and @kit.cat", "[name] and [name] and [name]"),
        ("ask Wumpus#0001 or u/wumpus", "ask [name] or [name]"),
        ("my name is Oyelaran Adeyemi and it broke", "my name is [name] and it broke"),
        ("thanks Thessaly, fixed", "thanks [name], fixed"),
        ("like Sarah Connor's node, says mike", "like [name]'s node, says [name]"),
        ("my id is 123456789012345678", "my id is [number]"),
        ("mail a.b+c@mail.example.org.", "mail [email]."),
        ("mail ｋｉｔ＠example.org or kit\u200b@example.org", "mail [email] or [email]"),
        ("mail _kit_cat_@example.org", "mail [email]"),
        ("call +1 (555) 010-9999 or 020 7946 0958", "call [number] or [number]"),
        ("phone-5550109999", "phone-[number]"),
        ("card 4111 1111 1111 1111", "card [number]"),
        (
            "from 192.0.2.7 and 2001:db8:0:1::5 and fe80::1ff:fe23",
            "from [address] and [address] and [address]",
        ),
        ("see https://kit:pw@example.org/u/kit?t=1 now", "see [link] now"),
        ("join discord.gg/abcdef", "join [link]"),
        (r"in C:\Users\kit\save and /home/kit/save", r"in C:\Users\[name]\save and /home/[name]/save"),
        ("password: hunter", "password: [secret]"),
        ("my password is hunter2", "my password is [secret]"),
        ("my password is swordfish", "my password is [secret]"),
        ('DB_PASSWORD="two words"', "DB_PASSWORD=[secret]"),
        ("key sk-abcdefghijklmnop fails", "key [secret] fails"),
        ("`" + "MTA1" * 6 + ".GabCde." + "x1_y" * 9 + "`", "[secret]"),
        ("-----BEGIN PRIVATE KEY-----\nabc\ndef\n-----END PRIVATE KEY----- oops", "[secret] oops"),
        ("seed phrase: " + "apple " * 11 + "pear.", "seed phrase: [secret]."),
    ],
)
def test_what_identifies_or_unlocks_is_taken_out(text, sent):
    assert redact(text) == sent


@pytest.mark.parametrize(
    "text",
    [
        "my password is wrong and the token is expired",
        "the token is going to the moon",
        "v1.14.2 gives error 503 since 2027-01-04 at 12:30:05",
        "War Zone is 🔥, I'm done with Steam",
        "I'm SO tired of 869.525 MHz",
        "die Karte ist toll",
        "ik ben boos, dan stop ik",
        "это не работает",
    ],
)
def test_meaning_is_kept(text):
    assert redact(text) == text


def test_authors_are_names_unless_they_are_everyday_words():
    names = known_names(["Kit Marlowe", "xX_sniper_Xx", "the", "123"])
    assert redact("the marlowe map, xx_SNIPER_xx: 123", names) == "the [name] map, [name]: 123"


@given(st.text(max_size=60), st.emails(), st.integers(10**9, 10**19), st.text(max_size=60))
def test_no_address_or_id_survives_in_any_text(before, email, number, after):
    sent = redact(f"{before} {email} or {number} {after}")
    assert email not in sent and str(number) not in sent
