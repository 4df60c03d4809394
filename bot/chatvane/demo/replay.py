"""Playing the story to the bot's own steps, on a simulated clock."""

from collections import deque
from collections.abc import Callable
from contextlib import closing

from chatvane.app import steps
from chatvane.app.answers import Reader, Request, answer
from chatvane.app.delivery import Destination, Posting
from chatvane.config import Config, Models, Server
from chatvane.demo import story
from chatvane.document import Document
from chatvane.pipeline.score import score_all
from chatvane.records import DAY, HOUR, MINUTE
from chatvane.store import database, events, marks

_SERVER = "1"
_END = story.START + 18 * DAY + 9 * HOUR + MINUTE
# Nothing is downloaded, so that the demo works offline. An embedding model that is already here is used.
_CONFIG = Config(servers={_SERVER: Server(digest="weekly mon 09:00")}, models=Models(download=False))


def replay(post: Callable[[float, Posting], None]) -> Document:
    """Calls `post` with whatever the bot would post, and when. Returns the last week's report."""
    told = story.read(_SERVER)
    messages, events_marked = deque(told.messages), deque(told.marks)
    reader, now = Reader(_SERVER, None), story.START

    def send(posting: Posting) -> str:
        post(now, posting)
        return posting.replaces or posting.reference

    with closing(database.empty()) as db:
        while now < _END:
            # The clock runs to the next message, but stops twice an hour for what is due without one.
            now += min(
                max(messages[0].time - now, MINUTE) if messages else DAY, 30 * MINUTE - now % (30 * MINUTE)
            )
            while events_marked and events_marked[0].time <= now:
                marks.save(db, _SERVER, events_marked.popleft())
            while messages and messages[0].time <= now:
                events.apply(db, [messages.popleft()], live=True)
            score_all(db, _CONFIG)
            steps.serve(db, _CONFIG, Destination("staff", reader, send), now)
        return answer(db, _CONFIG, reader, Request("report", since="7d"), now).document
