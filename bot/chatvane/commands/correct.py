"""Staff's own verdict on one message. It trains nothing."""

from chatvane.commands.context import Context, Result
from chatvane.commands.explain import find
from chatvane.document import Block, Button, Buttons, Quote, Quotes, Text
from chatvane.errors import ChatvaneError
from chatvane.pipeline.score import load_scorer
from chatvane.records import Post
from chatvane.store import glossary, scores, verdicts
from chatvane.store.database import transaction
from chatvane.store.verdicts import STAFF, Verdict
from chatvane_analytics.sentiment.score import Kind, Label


def run(
    ctx: Context, message: str, label: Label | None = None, kind: Kind | None = None, undo: bool = False
) -> Result:
    post = find(ctx, message)
    if undo:
        _restore(ctx, post)
    elif label or kind:
        label, kind = label or post.label, kind or post.kind
        complaint = kind == "problem" or label == "negative"
        verdicts.save(ctx.db, post, STAFF, Verdict(label, 1.0, kind, complaint))
    else:
        raise ChatvaneError("Say what the message should count as: a label, a kind or both.")

    post = find(ctx, message)
    blocks: list[Block] = [Quotes([Quote.of(post)]), Text(f"Mood: {post.label}. Kind: {post.kind}.")]
    if not undo:
        note = "This stands until the message is edited, and changes no other. For a word, use the glossary."
        blocks += [
            Text(note, "small"),
            Buttons([Button("Undo", "correct", {"message": post.id, "undo": True})]),
        ]
    data = {"message_id": post.id, "label": post.label, "kind": post.kind, "corrected": not undo}
    return Result(
        data, ctx.document("Back to the model's score" if undo else "Corrected", blocks, dated=False)
    )


def _restore(ctx: Context, post: Post) -> None:
    scorer = load_scorer(ctx.config.models.sentiment)
    [score] = scorer.score([post.text], glossary.terms(ctx.db, post.place.server))
    with transaction(ctx.db):
        verdicts.withdraw(ctx.db, [post.pk])
        scores.save(ctx.db, scorer.version, [(scores.Unscored(post.pk, post.place.server, post.text), score)])
