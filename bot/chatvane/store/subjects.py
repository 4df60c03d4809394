"""The numbers and titles of topics and issues, and the last runs that found topics."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from chatvane.records import Post, Scope
from chatvane.store.database import Database, as_list, transaction
from chatvane.store.llm import unchanged

Family = Literal["topic", "issue"]
Origin = Literal["words", "llm", "staff"]

# Enough for each window and audience that is asked for regularly to find its own again.
_RUNS_KEPT = 12


class Title(NamedTuple):
    text: str
    origin: Origin
    sources: frozenset[int]
    """The pks of the messages that it came from."""


def add(db: Database, server: str, family: Family) -> int:
    """The number of a new topic or issue."""
    [(number,)] = db.execute(
        """INSERT INTO subjects (server, family, number)
        SELECT ?1, ?2, coalesce(max(number), 0) + 1 FROM subjects WHERE server = ?1 AND family = ?2
        RETURNING number""",
        [server, family],
    ).fetchall()
    return int(number)


def titles(db: Database, scope: Scope, family: Family, numbers: Iterable[int]) -> dict[int, list[Title]]:
    """By number, the titles whose every source is in a visible place.

    Staff's come first, the latest leading; then the LLM's and the rest, the oldest leading.
    """
    rows = db.execute(
        """SELECT number, t.text, origin, group_concat(message) FROM subjects s
        JOIN titles t ON t.subject = s.pk JOIN title_sources ON title = t.pk JOIN messages m ON m.pk = message
        WHERE server = ?1 AND family = ?2 AND number IN (SELECT value FROM json_each(?3))
        GROUP BY t.pk HAVING ?4 IS NULL OR min(place IN (SELECT value FROM json_each(?4)))
        ORDER BY origin != 'staff', origin != 'llm', iif(origin = 'staff', -t.pk, t.pk)""",
        [scope.server, family, as_list(numbers), None if scope.places is None else as_list(scope.places)],
    )
    found = defaultdict(list)
    for number, text, origin, sources in rows:
        found[number].append(Title(text, origin, frozenset(map(int, sources.split(",")))))
    return found


def save_title(
    db: Database, server: str, subject: tuple[Family, int], text: str, origin: Origin, sources: Sequence[Post]
) -> None:
    """Saves nothing if a source was edited or deleted while the title was being made."""
    with transaction(db):
        if not sources or not unchanged(db, [(post.pk, post.text) for post in sources]):
            return
        for (title,) in db.execute(
            """INSERT INTO titles SELECT NULL, pk, ?, ? FROM subjects
            WHERE server = ? AND family = ? AND number = ? RETURNING pk""",
            [origin, text, server, *subject],
        ).fetchall():
            db.executemany(
                "INSERT OR IGNORE INTO title_sources VALUES (?, ?)", [(p.pk, title) for p in sources]
            )


def runs(db: Database, server: str) -> dict[int, dict[int, int]]:
    """By the run's pk, the latest first: each clustered message's topic number."""
    found = {}
    for pk, pairs in db.execute(
        "SELECT pk, pairs FROM topic_runs WHERE server = ? ORDER BY pk DESC", [server]
    ):
        numbers = array("q", pairs)
        found[pk] = dict(zip(numbers[::2], numbers[1::2], strict=True))
    return found


def save_run(db: Database, server: str, topics: Mapping[int, int], replaces: int | None) -> None:
    pairs = array("q", chain.from_iterable(topics.items())).tobytes()
    with transaction(db):
        db.execute("INSERT INTO topic_runs VALUES (NULL, ?, ?)", [server, pairs])
        db.execute("DELETE FROM topic_runs WHERE pk = ?", [replaces])
        db.execute(
            """DELETE FROM topic_runs WHERE pk IN
            (SELECT pk FROM topic_runs WHERE server = ? ORDER BY pk DESC LIMIT -1 OFFSET ?)""",
            [server, _RUNS_KEPT],
        )
