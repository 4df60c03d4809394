"""Asking the LLM about a group of messages, for titles, summaries and alerts."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from chatvane import wording
from chatvane.config import Config
from chatvane.llm.client import Prompt
from chatvane.llm.redact import redact
from chatvane.pipeline import llm_calls
from chatvane.records import Post
from chatvane.store.database import Database

Answer = TypeVar("Answer", bound=BaseModel)

MOST_POSTS = 60
# All the texts of one prompt: about 2,500 tokens, which fits a local server's usual context of 4,096.
_MOST_CHARACTERS = 9000
_LONGEST_TEXT = 500


def ask(
    db: Database,
    config: Config,
    now: float,
    instructions: str,
    posts: Sequence[Post],
    schema: type[Answer],
    *,
    deadline: float,
    member: str | None = None,
    reply_tokens: int = 600,
) -> Answer | None:
    """The LLM's answer, or None when it is off, over budget, failing, or slower than `deadline` seconds.

    It sees the first MOST_POSTS posts, redacted, as `{"messages": [{"number": 1, "text": ...}]}`. The
    instructions are sent as they are, so they must hold nothing that a member wrote. `member` is who
    asked. The answer is the model's own text: check what it cites, and show it as plain text.
    """
    if not config.llm.model or not posts:
        return None
    posts = posts[:MOST_POSTS]
    names = llm_calls.names_around(db, posts)
    length = min(_LONGEST_TEXT, _MOST_CHARACTERS // len(posts))
    messages = [
        {"number": number, "text": wording.shorten(redact(post.text, names), length)}
        for number, post in enumerate(posts, 1)
    ]
    prompt = Prompt(instructions, {"messages": messages}, schema, reply_tokens)
    call = llm_calls.Call(prompt, posts, "commands" if member else "scheduled", member)
    [reply] = llm_calls.send(db, config.llm, now, [call], min(deadline, config.llm.timeout_seconds))
    return reply.answer if isinstance(reply.answer, schema) else None
