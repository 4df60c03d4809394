"""Finding a table's columns by their usual names."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import time
from functools import lru_cache

from chatvane.sources.files import times
from chatvane.sources.files.reading import DateOrder, Fault, Record

# Best first. Names are compared without case, spaces or punctuation.
_USUAL = {
    "text": """text fulltext messagetext message content contents body messagecontent messagebody commenttext
        commentbody comment reviewtext reviewbody review tweettext tweetcontent rawcontent tweet posttext
        post feedback textoriginal textdisplay msg comments description response caption selftext
        nachricht kommentar inhalt texte commentaire mensaje comentario texto mensagem testo bericht""",
    "time": """time timestamp createdat created datetime date createdutc createdtime createddate datecreated
        createdon creationdate creationtime timestampcreated timecreated tweetcreated postedat posted
        dateposted sentat sent datesent publishedat published pubdate submittedat submitted ts timestampms
        epoch unixtime at when day zeitstempel datum zeit uhrzeit horodateur heure fecha hora data""",
    "id": "id messageid msgid commentid reviewid tweetid postid idstr recommendationid uuid",
    "author": """author authorid userid user username authorname screenname handle senderid sender
        sendername fromid from userscreenname authorusername authordisplayname authorsteamid userlogin
        authorlogin authorhandle commenterid commentername reviewer reviewername customerid customer requester
        member nick nickname poster name autor auteur benutzer usuario""",
    "channel": "channel channelname room roomname chat chatname forum subreddit channelid kanal canal",
    "thread": "thread threadname threadtitle",
    "reply_to": """replyto replytoid inreplyto inreplytoid replytomessageid inreplytostatusid parentid
        messagereferencemessageid""",
    "reactions": "reactions reactioncount likes likecount upvotes favoritecount thumbsupcount votesup",
    "bot": "bot isbot authorbot authorisbot",
    "url": "url permalink messageurl commenturl reviewurl reviewlink posturl tweeturl",
}
FIELDS = tuple(_USUAL)
_NAMES = {field: names.split() for field, names in _USUAL.items()}

# Failing those, a name with one of these words will do, unless it also has one that points elsewhere.
_WORDS = {
    "text": {"text", "message", "comment", "comments", "feedback", "review", "body", "content"},
    "time": {"time", "date", "datetime", "timestamp", "created", "posted", "published", "submitted"},
}
_ELSEWHERE = {
    "id", "url", "link", "count", "type", "zone", "user", "author", "account", "birth", "language", "title",
    "updated", "update", "edited", "modified", "reply", "by", "due", "closed", "resolved", "joined",
}  # fmt: skip
_ABOUT_THE_MESSAGE = {"text": _WORDS["time"] | {"rating", "score", "status"}, "time": set()}

ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
"""A long id after a spreadsheet has cut it to a few digits."""
_CLOCK_ALONE = re.compile(
    r"\s*\d\d?(?:(?::\d\d)+(?:[.,]\d+)?|\.\d\d|(?= ?[aApP]))[ .a-zA-Z]{0,10}(?:[+-][\d:]+)?"
)
_ORDERS: tuple[Callable[[], DateOrder], ...] = (lambda: "dmy", lambda: "mdy", lambda: "ymd")
_NUMBER = re.compile(r"[\d\s.,-]*")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def candidates(field: str, names: Collection[str], chosen: Mapping[str, str]) -> list[str]:
    """The names that may hold the field, best first."""
    if field in chosen:
        return [name for name in names if plain(name) == plain(chosen[field])]
    free = {plain(name): name for name in names if plain(name) not in map(plain, chosen.values())}
    usual = [free[name] for name in _NAMES[field] if name in free]
    if field not in _WORDS:
        return usual
    barred = _ELSEWHERE | _ABOUT_THE_MESSAGE[field]
    likely = [name for name in free.values() if words(name) & _WORDS[field] and not words(name) & barred]
    return list(dict.fromkeys(usual + likely))


def is_usual(field: str, name: str) -> bool:
    return plain(name) in _NAMES[field]


def filled(sample: Sequence[Record], name: str) -> list[object]:
    return [value for row in sample if (value := row.get(plain(name))) not in (None, "")]


def mostly(test: Callable[[object], bool], values: Sequence[object]) -> bool:
    return bool(values) and 2 * sum(map(test, values)) >= len(values)


def is_prose(value: object) -> bool:
    return isinstance(value, str) and not _NUMBER.fullmatch(value)


def is_clock(value: object) -> bool:
    """Whether it is a time of day without a date."""
    return isinstance(value, str) and bool(_CLOCK_ALONE.fullmatch(value))


def is_time(value: object) -> bool:
    return _time_of_day(value) is not None


def has_clock(value: object) -> bool:
    """Whether a time says more than its day."""
    return _time_of_day(value) not in (None, time())


def _time_of_day(value: object) -> time | None:
    for order in _ORDERS:
        try:
            return times.parse(value, order).time()
        except times.UnknownZone:
            return time.max
        except Fault:
            continue
    return None
