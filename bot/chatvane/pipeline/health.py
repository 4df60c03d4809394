"""Blind is not calm: what the bot can't see or do now, and what it missed."""

from datetime import tzinfo

from chatvane import wording
from chatvane.config import Config
from chatvane.records import DISCORD, HOUR, MINUTE, Scope
from chatvane.store import outbox, places, state, troubles
from chatvane.store.database import Database, transaction
from chatvane.store.troubles import Kind, Spell, Trouble

# Shorter spells mend themselves (a reconnect, a feed's hiccup, an edit to permissions) and go unmentioned.
_GRACE: dict[Kind, float] = {
    "lost": MINUTE,
    "unread": 5 * MINUTE,
    "empty": 0,
    "mute": MINUTE,
    "behind": 2 * MINUTE,
    "offline": 5 * MINUTE,
    "disconnected": 5 * MINUTE,
    "source": 10 * MINUTE,
    "failing": 5 * MINUTE,
    "withheld": 5 * MINUTE,
}
_SCORED_WITHIN = 3 * MINUTE
_SILENT_HEART = 3 * MINUTE
_FEWEST_EMPTY = 5
_MOST_GAPS = 5

_INTENT = "Turn on the Message Content intent under Bot in Discord's developer portal."
_NOW: dict[Kind, str] = {
    "lost": "Chatvane can't read {label}. Give it View Channel and Read Message History there, or stop "
    "watching it with /setup.",
    "empty": f"Messages arrive without their text, so nothing is being scored. {_INTENT}",
    "unread": "Discord keeps failing to give message history, so some messages are missing for now.",
    "mute": "Chatvane can't post in the staff channel: {detail}.",
    "behind": "Scoring has fallen behind the chat, so alerts may be late.",
    "disconnected": "Chatvane has lost its connection to Discord and keeps trying.",
    "source": "{label} is failing: {detail}.",
    "failing": "{label} keeps failing: {detail}. The bot's log says where.",
    # Its name and the roles at fault are not for everyone who reads the notice.
    "withheld": "The staff channel gets no alerts or digests about a watched channel, as not everyone who "
    "sees the first may read the second. /status names it, and says why.",
}
_PAST: dict[Kind, str] = {
    "lost": "Chatvane couldn't read {label} {when}.",
    "empty": f"Messages arrived without their text {{when}}. {_INTENT}",
    "unread": "Message history could not be read {when}.",
    "mute": "Chatvane couldn't post in the staff channel {when}.",
    "behind": "Scoring was behind {when}, so alerts may have been late.",
    "offline": "Chatvane was down {when}, so it raised no alerts.",
    "disconnected": "Chatvane was cut off from Discord {when}, so it raised no alerts.",
    "source": "{label} was failing {when}.",
    "failing": "{label} was failing {when}.",
}


def beat(db: Database, now: float) -> None:
    """Records that the bot runs, how long it didn't, and whether scoring keeps up."""
    with transaction(db):
        last = float(state.get(db, "heartbeat") or now)
        if now - last >= _GRACE["offline"]:
            troubles.record(db, None, "offline", Trouble(), last, now)
        state.put(db, "heartbeat", str(now))
        late = troubles.unscored(db, now - HOUR, now - _SCORED_WITHIN)
        troubles.report(db, None, "behind", [Trouble()] * late, now)


def current(db: Database, scope: Scope, now: float) -> dict[int, str]:
    """What has been wrong for long enough to tell staff, by the spell's pk."""
    return {spell.pk: _describe(db, scope, spell, _NOW) for spell in _lasting(db, scope, now)}


def _lasting(db: Database, scope: Scope, now: float) -> list[Spell]:
    spells = troubles.during(db, scope.between(now, now))
    return [spell for spell in spells if spell.until is None and now - spell.since >= _GRACE[spell.kind]]


def problems(db: Database, config: Config, scope: Scope, now: float) -> list[str]:
    """What is wrong now. A database that `run` has never used has no bot to be wrong."""
    heartbeat = state.get(db, "heartbeat")
    if heartbeat and now - float(heartbeat) > _SILENT_HEART:
        silence = wording.duration(now - float(heartbeat))
        return [f"The bot has not run, or not been able to write its database, for {silence}."]
    stuck = [
        f"The {row.parcel.command} could not be delivered and will be tried again: {row.error}"
        for row in outbox.waiting(db)
        if row.error and (scope.places is None or row.parcel.server == scope.server)
    ]
    # Leaving a channel out may be just what staff want.
    faults = [spell for spell in _lasting(db, scope, now) if spell.kind != "withheld"]
    return list(dict.fromkeys([*(_describe(db, scope, spell, _NOW) for spell in faults), *stuck]))


def gaps(db: Database, scope: Scope, zone: tzinfo) -> list[str]:
    """What the bot missed in the scope's window, latest last."""
    spells = [
        spell
        for spell in troubles.during(db, scope)
        if spell.kind in _PAST and (spell.until or scope.until) - spell.since >= _GRACE[spell.kind]
    ]
    lines = [_describe(db, scope, spell, _PAST, _when(spell, zone)) for spell in spells[-_MOST_GAPS:]]
    if len(spells) > _MOST_GAPS:
        lines.insert(0, f"Coverage had {wording.count(len(spells) - _MOST_GAPS, 'earlier gap')}.")
    if troubles.all_empty(db, scope, _FEWEST_EMPTY) and all(spell.kind != "empty" for spell in spells):
        lines.append(f"No message in this period has any text. {_INTENT}")
    return lines


def left_out(db: Database, scope: Scope, now: float) -> list[str]:
    """The scope's channels that alerts and digests omit, because of who reads the staff channel."""
    return [
        f"{spell.trouble.label} is left out of alerts and digests: {spell.trouble.detail}."
        for spell in troubles.during(db, scope.between(now, now))
        if spell.kind == "withheld" and _may_name(db, scope, spell.trouble)
    ]


def _may_name(db: Database, scope: Scope, trouble: Trouble) -> bool:
    if scope.places is None or not trouble.private:
        return True
    return places.find(db, DISCORD, trouble.subject) in scope.places


def _describe(db: Database, scope: Scope, spell: Spell, templates: dict[Kind, str], when: str = "") -> str:
    label = spell.trouble.label if _may_name(db, scope, spell.trouble) else "one of the watched channels"
    return templates[spell.kind].format(label=label, detail=spell.trouble.detail.rstrip("."), when=when)


def _when(spell: Spell, zone: tzinfo) -> str:
    start = wording.moment(spell.since, zone)
    return f"from {start} to {wording.moment(spell.until, zone)}" if spell.until else f"from {start} on"
