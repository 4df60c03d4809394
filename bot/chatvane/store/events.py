"""Writing what sources report. Applying the same events again changes nothing, reactions aside."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from chatvane.records import DISCORD, Cursor, Deletion, Edit, Event, Message, Place, Reaction
from chatvane.store import places, stand_ins, state, untitled
from chatvane.store.database import Database, transaction

_COLUMNS = """
    place, id, time, author, reply_to, reactions, bot, staff, forwarded, edited, live, url, text, variant
"""
_INSERT = f"INSERT OR IGNORE INTO messages ({_COLUMNS}) VALUES "
_ROW = f"({', '.join('?' * 14)})"
# SQLite takes 32,766 parameters in a statement.
_ROWS_AT_ONCE = 1000
# What the bot sees now is current. A file's text wins only if it was edited later.
_REFRESH = """
    UPDATE messages SET text = ?13, edited = coalesce(?10, edited), reactions = ?6
    WHERE place = ?1 AND id = ?2 AND variant = ?14
        AND (text != ?13 OR reactions != ?6) AND coalesce(?10 >= edited, true)
"""
_MERGE = """
    UPDATE messages SET
        text = iif(?10 > coalesce(edited, 0) OR text = '', ?13, text),
        edited = iif(?10 > coalesce(edited, 0), ?10, edited), reactions = max(reactions, ?6), live = 0
    WHERE place = ?1 AND id = ?2 AND CAST(time AS INTEGER) = CAST(?3 AS INTEGER) AND variant = ?14
        AND (?10 > coalesce(edited, 0) OR (text = '' AND ?13 != '') OR ?6 > reactions OR live)
"""


@dataclass
class Tally:
    added: int = 0
    known: int = 0
    forgotten: int = 0


def member_digest(author: str) -> str:
    return hashlib.sha256(author.encode()).hexdigest()


def apply(db: Database, events: Iterable[Event], *, live: bool) -> Tally:
    """Writes the events, in order, in one transaction. `live` is false for imported files."""
    tally = Tally()
    with transaction(db):
        for kind, run in groupby(events, type):
            if kind is Message:
                _save(db, [event for event in run if isinstance(event, Message)], live, tally)
                continue
            for event in run:
                match event:
                    case Place():
                        places.save(db, event, live=live)
                    case Edit():
                        _edit(db, event)
                    case Deletion():
                        _delete(db, event)
                    case Reaction():
                        _react(db, event)
                    case Cursor():
                        state.put(db, event.name, event.value)
    return tally


def _save(db: Database, messages: list[Message], live: bool, tally: Tally) -> None:
    barred = {digest for (digest,) in db.execute("SELECT digest FROM forgotten")}
    kept = [m for m in messages if not (barred and m.author and member_digest(m.author) in barred)]
    if len(kept) < len(messages):
        for m in set(messages).difference(kept):
            untitled.hide_titles_from(db, m.place, m.id, m.text)
    pks = {place: places.save(db, place, live=live) for place in dict.fromkeys(m.place for m in kept)}
    rows = [
        (
            pks[m.place], m.id, m.time, m.author, m.reply_to, m.reactions,
            m.bot, m.staff, m.forwarded, m.edited, live, m.url, m.text, m.variant,
        )
        for m in kept
    ]  # fmt: skip
    new = _unseen(db, rows) if live else rows
    added = sum(_insert(db, new[at : at + _ROWS_AT_ONCE]) for at in range(0, len(new), _ROWS_AT_ONCE))
    if added < len(rows):
        db.executemany(_REFRESH if live else _MERGE, rows)
    if added and (discord := [m for m in kept if m.place.source == DISCORD]):
        span = min(m.time for m in discord), max(m.time for m in discord)
        replaced = sum(stand_ins.drop(db, pk, *span) for place, pk in pks.items() if place.source == DISCORD)
        added = max(added - replaced, 0)
    tally.added += added
    tally.known += len(rows) - added
    tally.forgotten += len(messages) - len(kept)


def _insert(db: Database, rows: Sequence[tuple[object, ...]]) -> int:
    """In one statement, because the search index writes out what it holds after each."""
    return db.execute(_INSERT + ", ".join([_ROW] * len(rows)), list(chain.from_iterable(rows))).rowcount


def _unseen(db: Database, rows: Iterable[tuple[object, ...]]) -> list[tuple[object, ...]]:
    """A live source's ids are unique, even where it restates a message's time."""
    first: dict[tuple[object, ...], tuple[object, ...]] = {}
    for row in rows:
        first.setdefault(row[:2], row)
    known = "SELECT 1 FROM messages WHERE place = ? AND id = ?"
    return [row for key, row in first.items() if not db.execute(known, key).fetchone()]


def _edit(db: Database, edit: Edit) -> None:
    db.execute(
        "UPDATE messages SET text = ?, edited = coalesce(?, edited) WHERE place = ? AND id = ?",
        [edit.text, edit.edited, places.find(db, edit.source, edit.place_key), edit.id],
    )


def _delete(db: Database, deletion: Deletion) -> None:
    place = places.find(db, deletion.source, deletion.place_key)
    if deletion.id is not None:
        db.execute("DELETE FROM messages WHERE place = ? AND id = ?", [place, deletion.id])
    elif deletion.author is not None:
        db.execute("DELETE FROM messages WHERE place = ? AND author = ?", [place, deletion.author])
    else:
        db.execute("DELETE FROM places WHERE pk = ?", [place])


def _react(db: Database, reaction: Reaction) -> None:
    db.execute(
        "UPDATE messages SET reactions = coalesce(max(reactions + ?, 0), 0) WHERE place = ? AND id = ?",
        [reaction.change, places.find(db, reaction.source, reaction.place_key), reaction.id],
    )
