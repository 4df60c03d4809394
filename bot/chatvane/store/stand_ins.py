"""Messages from a Discord CSV, which has no ids. Each gives way to the same message with its real id."""

from chatvane.store.database import Database

# Exports spell out mentions, so the texts can differ. Old ones give times only to the minute.
_DROP = """
    DELETE FROM messages AS stand_in INDEXED BY messages_stand_ins
    WHERE id GLOB '*#*' AND place = ? AND time BETWEEN ? - 60 AND ? + 1 AND EXISTS (
        SELECT 1 FROM messages INDEXED BY messages_time
        WHERE time BETWEEN stand_in.time - 1 AND stand_in.time + 60
            AND place = stand_in.place AND author = stand_in.author AND id NOT GLOB '*#*'
            AND (
                CAST(time AS INTEGER) = CAST(stand_in.time AS INTEGER)
                OR (text = stand_in.text AND stand_in.time % 60 = 0)
            )
    )
"""


def drop(db: Database, place: int, since: float, until: float) -> int:
    """Deletes those that the place now holds twice, and says how many."""
    return db.execute(_DROP, [place, since, until]).rowcount
