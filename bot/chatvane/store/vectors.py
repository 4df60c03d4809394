"""Each message's embedding, as one signed byte a dimension."""

from collections.abc import Iterable, Sequence

from chatvane.records import Post
from chatvane.store import state
from chatvane.store.database import Database, as_list, transaction


def read(db: Database, model: str, posts: Sequence[Post]) -> dict[int, bytes]:
    """The vectors that this model made for the posts, by pk."""
    if state.get(db, "embedding model") != model:
        return {}
    sql = "SELECT message, vector FROM vectors WHERE message IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [as_list(post.pk for post in posts)]))


def save(db: Database, model: str, made: Iterable[tuple[Post, bytes]]) -> None:
    """Drops another model's vectors, and those of messages edited or deleted in the meantime."""
    with transaction(db):
        if state.get(db, "embedding model") != model:
            db.execute("DELETE FROM vectors")
            state.put(db, "embedding model", model)
        db.executemany(
            "INSERT OR REPLACE INTO vectors SELECT pk, ? FROM messages WHERE pk = ? AND text = ?",
            [(vector, post.pk, post.text) for post, vector in made],
        )
