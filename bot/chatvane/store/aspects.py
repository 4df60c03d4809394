"""The things that people judge, such as "matchmaking", as the LLM found them in ambiguous messages."""

from typing import NamedTuple

from chatvane.records import Post, Scope
from chatvane.store import posts
from chatvane.store.database import Database

_MOST_EXAMPLES = 8


class Aspect(NamedTuple):
    name: str
    people: int
    unhappy_people: int
    happy_people: int
    examples: list[Post]
    """The newest first."""


def read(db: Database, scope: Scope, limit: int = 5, least_people: int = 2) -> list[Aspect]:
    """Those that the most people judged. Empty unless an LLM is in use."""
    inside, bounds = posts.within(scope)
    rows = db.execute(
        f"""SELECT name, count(DISTINCT person), count(DISTINCT iif(mood = 'negative', person, NULL)),
            count(DISTINCT iif(mood = 'positive', person, NULL))
        FROM (
            SELECT name, aspects.label AS mood, {posts.PERSON} AS person
            FROM messages CROSS JOIN aspects ON message = pk
            WHERE EXISTS (SELECT 1 FROM aspects) AND {inside} AND mood != 'neutral'
        )
        GROUP BY name HAVING count(DISTINCT person) >= ? ORDER BY 2 DESC, 3 DESC, name LIMIT ?""",
        [*bounds, least_people, limit],
    ).fetchall()
    judging = "EXISTS (SELECT 1 FROM aspects a WHERE message = pk AND name = ? AND a.label != 'neutral')"
    return [
        Aspect._make((*row, posts.select(db, scope, judging, [row[0]], _MOST_EXAMPLES)[::-1])) for row in rows
    ]
