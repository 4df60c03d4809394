"""Draw results of `unanswered` to be judged in context: `python benchmarks/unanswered.py DATABASE`.

The database is one that `chatvane import` made.
"""

import argparse
import math
import random
from pathlib import Path

from chatvane.app.answers import Reader, Request, answer
from chatvane.config import Config
from chatvane.records import HOUR, NO_SERVER, Post
from chatvane.store import database, posts
from chatvane.wording import shorten


def show(post: Post, around: list[Post], after: int) -> None:
    """The asker is A. A reply gives the line that it answers, or a question mark if that is not shown."""
    at = around.index(post)
    shown = around[max(at - 2, 0) : at + after + 1]
    people, lines = {post.person: "A"}, {other.id: number for number, other in enumerate(shown)}
    for number, other in enumerate(shown):
        who = people.setdefault(other.person, chr(ord("A") + len(people)))
        to = f">{lines.get(other.reply_to, '?')}" if other.reply_to else ""
        text = shorten(other.text, 400 if other == post else 120)
        hours = (other.time - post.time) / HOUR
        print(f"{'*' if other == post else ' '}{number} {hours:+.0f}h {who}{to}: {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draw", type=int, default=100, help="how many results")
    parser.add_argument("--after", type=int, default=8, help="how many later messages to show")
    options = parser.parse_args()
    db, reader = database.connect(options.database), Reader(NO_SERVER, None)
    request = Request("unanswered", since="all", archive=True)
    data = answer(db, Config(), reader, request, math.inf).data
    listed = [question["message_id"] for question in data["questions"]]
    print(f"{len(listed):,} results from {data['asked']:,} questions and problem reports")
    everything = posts.read(db, reader.scope)
    by_id = {post.id: post for post in everything}
    for number, message in enumerate(
        random.Random(options.seed).sample(listed, min(options.draw, len(listed)))
    ):
        post = by_id[message]
        print(f"\n[{number}] {post.place.label}")
        show(post, [other for other in everything if other.place.pk == post.place.pk], options.after)


if __name__ == "__main__":
    main()
