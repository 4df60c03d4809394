"""The community's own words: listing, adding and removing them."""

from typing import Literal

from chatvane import wording
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Strong, Table, Text
from chatvane.errors import ChatvaneError
from chatvane.pipeline.score import score_all
from chatvane.records import NO_SERVER
from chatvane.store import glossary, verdicts
from chatvane.store.database import transaction
from chatvane_analytics.sentiment.score import Label
from chatvane_analytics.text import normalise

_LONGEST_TERM = 60
_MOST_TERMS = 500


def run(ctx: Context, term: str | None = None, mood: Label | Literal["remove"] = "neutral") -> Result:
    blocks: list[Block] = []
    if term is not None:
        term = normalise(term).strip('"').strip().lower()
        _change(ctx, term, mood)
        outcome = "is out of the glossary" if mood == "remove" else f"now counts as {mood}"
        blocks.append(
            Text([Strong(f"“{term}”"), f" {outcome}. Stored messages that use it are scored again."])
        )
    terms = sorted(glossary.terms(ctx.db, ctx.scope.server).items())
    if terms:
        blocks.append(Table(["Term", "Counts as"], terms))
    elif term is None:
        blocks.append(
            Text("The glossary is empty. Add names and slang that mislead, such as War Zone, neutral.")
        )
    data = {"terms": [{"term": word, "mood": label} for word, label in terms]}
    return Result(data, ctx.document("Glossary", blocks, dated=False))


def _change(ctx: Context, term: str, mood: Label | Literal["remove"]) -> None:
    if not 0 < len(term) <= _LONGEST_TERM:
        raise ChatvaneError(f"A term is a word, an emoji or a phrase of at most {_LONGEST_TERM} characters.")
    known = glossary.terms(ctx.db, ctx.scope.server)
    if mood != "remove" and term not in known and len(known) >= _MOST_TERMS:
        raise ChatvaneError(f"The glossary holds {wording.count(_MOST_TERMS, 'term')}. Remove one first.")
    # The operator, who sees every place, speaks for them all.
    server = NO_SERVER if ctx.scope.places is None else ctx.scope.server
    affected = glossary.users_of(ctx.db, server, term)
    with transaction(ctx.db):
        removed = [glossary.remove(ctx.db, owner, term) for owner in {server, ctx.scope.server}]
        if mood != "remove":
            glossary.save(ctx.db, server, term, mood)
        elif not any(removed):
            why = (
                "was added by whoever runs the bot; give it another mood" if term in known else "is not there"
            )
            raise ChatvaneError(f"“{term}” can't be removed from the glossary: it {why}.")
        verdicts.withdraw(ctx.db, affected)
    if affected and ctx.caller is None:  # In chat, the running bot does it.
        score_all(ctx.db, ctx.config)
