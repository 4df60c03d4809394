"""What is held on a member, a copy of it, and forgetting them."""

import gzip
import json
from typing import Any, Literal

from chatvane import wording
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Button, Buttons, File, Link, Strong, Text
from chatvane.errors import ChatvaneError
from chatvane.pipeline import retention
from chatvane.store import erasure, personal, places
from chatvane.store.personal import Holding

# Discord takes attachments of up to 10 MiB.
_LARGEST_PLAIN_COPY = 8 << 20

_OUT_OF_REACH = (
    "The messages in Discord itself; what others wrote, even where it quotes, forwards or mentions you; "
    "messages imported under another name; alerts and digests that were already posted; backups, exports "
    "and reports saved earlier; anything that an LLM provider was sent and kept; and daily totals, which "
    "name nobody."
)
_BARRED = "Only one-way hashes of ids remain, so that your messages are never stored again."


def run(
    ctx: Context,
    action: Literal["show", "download", "forget"] = "show",
    member: str | None = None,
    yes: bool = False,
) -> Result:
    # In chat, nobody can ask about anybody else.
    member = ctx.caller or _author(ctx, member or "")
    if not member:
        raise ChatvaneError("Say who with --member: a Discord user id, or an author as `export` gives it.")
    held = personal.holding(ctx.db, ctx.scope, member)
    if action == "download":
        return _download(ctx, member, held)
    if action == "forget":
        return _forget(ctx, member, held) if yes else _confirm(ctx, member, held)
    return _show(ctx, member, held)


def _author(ctx: Context, typed: str) -> str:
    """As typed if a file gave it so, else without the spaces or mention marks that pasting adds."""
    if personal.holding(ctx.db, ctx.scope, typed).messages:
        return typed
    return typed.strip().removeprefix("<@").removesuffix(">")


def _show(ctx: Context, member: str, held: Holding) -> Result:
    settings, llm = ctx.settings, ctx.config.llm
    forgotten = erasure.is_forgotten(ctx.db, member)
    days = settings.import_retention_days
    archives = f"for {wording.count(days, 'day')}" if days else "until the operator deletes them"
    sharing = "Your messages are scored on the bot's own machine, and no LLM is sent any."
    if llm.model:
        sharing = (
            f"Some messages go to an LLM at {llm.host}, to be scored or summarised, without their author. "
            "The names, contact details and secrets that the bot recognises are taken out first."
        )
    blocks: list[Block] = [
        Text(f"You were forgotten, and nothing is held. {_BARRED}") if forgotten else _amount(ctx, held),
        _part(
            "What",
            "Messages in the channels that staff chose: their text, time, place and reaction count, your "
            "user id, scores for mood and kind, and what they are about. Also when you last asked for "
            "a summary.",
        ),
        _part(
            "Why",
            "To tell staff how the community feels and what is broken, and to give you summaries and "
            "suggestions when you ask. Reports count people and quote messages with a link. None names or "
            "ranks a member, and no model is trained on your messages.",
        ),
        _part(
            "How long",
            f"{wording.count(settings.retention_days, 'day')}, or until you delete the message. "
            f"Imported archives stay {archives}.",
        ),
        _part("Who else", f"{sharing} Alerts and digests may be sent on to the staff's other tools."),
    ]
    if policy := ctx.config.privacy_policy:
        blocks.append(Text([Link("Privacy policy and contact", policy)]))
    if not forgotten:
        copy = Button("Download my data", "privacy", {"action": "download"})
        blocks.append(Buttons([copy, Button("Forget me", "privacy", {"action": "forget"})]))
    data = _as_json(member, held) | {
        "forgotten": forgotten,
        "retention_days": settings.retention_days,
        "llm_host": llm.host if llm.model else None,
    }
    return Result(data, ctx.document("What is held on you", blocks, dated=False))


def _download(ctx: Context, member: str, held: Holding) -> Result:
    visible = places.visible(ctx.db, ctx.scope)
    messages = personal.messages(ctx.db, ctx.scope, member)
    for message in messages:
        # A channel that they can no longer read may have been renamed since.
        place = visible.get(message.pop("place"))
        message.update(channel=place and place.channel, thread=place and place.thread)
        message.update(time=wording.iso(message["time"]), edited=_iso(message["edited"]))
        message.update(aspects=json.loads(message["aspects"]))
    data = _as_json(member, held) | {"messages": messages}
    content = json.dumps(data, ensure_ascii=False, indent=1).encode()
    file = File("my-data.json", content)
    if len(content) > _LARGEST_PLAIN_COPY:
        file = File("my-data.json.gz", gzip.compress(content))
    blocks: list[Block] = [_amount(ctx, held), file]
    if ctx.caller is None:
        blocks.append(Text("--output FOLDER saves the copy, and --format json prints it.", "small"))
    return Result(data, ctx.document("Your data", blocks, dated=False))


def _confirm(ctx: Context, member: str, held: Holding) -> Result:
    warning = (
        "Forgetting deletes all that the bot holds on you, in every server that it serves, and it will store "
        "no message of yours again. Your messages stay in Discord. This can't be undone."
    )
    go_on: Block = Buttons([Button("Yes, forget me", "privacy", {"action": "forget", "yes": True})])
    if ctx.caller is None:
        go_on = Text("Nothing was deleted. Add --yes to go ahead.", "warning")
    document = ctx.document("Forget you?", [_amount(ctx, held), Text(warning), go_on], "warning", dated=False)
    return Result(_as_json(member, held) | {"forgotten": False}, document, ok=ctx.caller is not None)


def _forget(ctx: Context, member: str, held: Holding) -> Result:
    wiped = retention.forget(ctx.db, member, ctx.now)
    gone = (
        f"{wording.count(held.messages, 'message')} here and any in other servers, with their scores, "
        "vectors, search entries, cached LLM replies, and the titles and quotes taken from them."
    )
    blocks: list[Block] = [
        _part("Deleted", gone),
        _part("Kept", _BARRED),
        _part("Out of reach", _OUT_OF_REACH),
    ]
    if not held.messages and ctx.caller is None:
        blocks.append(Text("No message was stored under this id. Check it against `export`.", "warning"))
    if not wiped:
        pending = (
            "The database was busy or the disk is full, so deleted bytes may still lie in its file. "
            "The running bot wipes them when it can, and so does asking again."
        )
        blocks.append(Text(pending, "warning"))
    data = {"member": member, "forgotten": True, "deleted": held.messages, "wiped": wiped}
    return Result(data, ctx.document("You are forgotten", blocks, "good", dated=False), ok=wiped)


def _amount(ctx: Context, held: Holding) -> Text:
    if held.oldest is None or held.newest is None:
        return Text("No message of yours is stored here.")
    amount = Strong(f"{wording.count(held.messages, 'message')} of yours")
    return Text([amount, f" stored here ({wording.period(held.oldest, held.newest, ctx.zone)})."])


def _part(title: str, text: str) -> Text:
    return Text([Strong(f"{title}:"), f" {text}"])


def _as_json(member: str, held: Holding) -> dict[str, Any]:
    times = {"oldest": held.oldest, "newest": held.newest, "last_summary": held.last_summary}
    return {"member": member, "stored": held.messages} | {name: _iso(time) for name, time in times.items()}


def _iso(time: float | None) -> str | None:
    return None if time is None else wording.iso(time)
