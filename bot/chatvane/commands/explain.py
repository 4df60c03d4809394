"""Why a text, or a stored message, gets its score."""

from collections.abc import Iterator, Mapping

from chatvane import wording
from chatvane.commands.context import Context, Result
from chatvane.document import Block, Figure, Figures, Quote, Quotes, Strong, Table, Text, Tone
from chatvane.errors import ChatvaneError
from chatvane.llm.reading import terms_in
from chatvane.pipeline import escalate
from chatvane.pipeline.score import load_scorer
from chatvane.records import Post
from chatvane.store import glossary, verdicts
from chatvane.store.verdicts import STAFF, Verdict
from chatvane_analytics.sentiment.score import Label, Score
from chatvane_analytics.text import normalise

_LONGEST_TEXT = 100_000
# Each word costs one more run of the model.
_MOST_WORDS = 60
_WORDS_SHOWN = 4
# A smaller change of score is within the noise of leaving any word out.
_LEAST_PULL = 0.1
_TONES: dict[Label, Tone] = {"negative": "bad", "neutral": "neutral", "positive": "good"}


def run(ctx: Context, text: str | None = None, message: str | None = None, llm: bool = False) -> Result:
    post = None if message is None else find(ctx, message)
    text = post.text if post else text
    if not text or not text.strip() or len(text) > _LONGEST_TEXT:
        raise ChatvaneError(f"Give a text of up to {_LONGEST_TEXT:,} characters, or a stored message's id.")
    if llm and not ctx.config.llm.model:
        raise ChatvaneError("No LLM is configured. Set model under [llm] in the config.")
    terms = glossary.terms(ctx.db, post.place.server if post else ctx.scope.server)
    scorer = load_scorer(ctx.config.models.sentiment)
    [local] = scorer.score([text], terms)
    scored_by = f"local:{scorer.version}"
    verdict, score = Verdict(local.label, local.confidence, local.kind, local.complaint > 0.5), local.score
    if post:
        (scored_by, verdict), score = verdicts.of(ctx.db, post), post.score
    note = _doubt(ctx, local, post) if local.ambiguity and scored_by.startswith("local") else ""
    # In chat the text may be another member's, from a channel that is not watched: it is sent only if asked.
    if llm or (ctx.config.llm.model and local.ambiguity and not post and ctx.caller is None):
        answer = escalate.try_out(ctx.db, ctx.config, ctx.now, post or text, terms, ctx.caller)
        if isinstance(answer, Verdict):
            scored_by, verdict, score = f"llm:{ctx.config.llm.model}", answer, answer.score
            note = "The stored score was not changed." if post else ""
        else:
            note = f"The LLM gave no verdict: {answer}."
    pulls = {} if local.foreign else _pulls(ctx, text, terms, local)
    used = {term: terms[term] for term in terms_in(text, terms)}

    blocks: list[Block] = [
        Quotes([Quote.of(post)]) if post else Text(f"“{wording.shorten(text, 400)}”"),
        Figures(_figures(local, scored_by, verdict)),
        *_reasons(verdict, pulls, used),
        Table(["Reader", "Says"], list(_stages(local, scored_by, verdict))),
    ]
    if note:
        blocks.append(Text(note, "small"))
    data = {
        "text": text,
        "message_id": post and post.id,
        "label": verdict.label,
        "score": score,
        "confidence": verdict.confidence,
        "kind": verdict.kind,
        "vader": local.vader,
        "scored_by": scored_by,
        "mixed": verdict.mixed,
        "sarcasm": verdict.sarcasm,
        "aspects": [{"name": name, "label": label} for name, label in verdict.aspects.items()],
        "ambiguous": local.ambiguity > 0,
        "local": local._asdict(),
        "words": [{"word": word, "pull": round(pull, 3)} for word, pull in pulls.items()],
        "glossary": used,
    }
    return Result(data, ctx.document("Why this score", blocks, _TONES[verdict.label], dated=False))


def find(ctx: Context, message: str) -> Post:
    """The one post in the scope with this id or Discord link."""
    wanted = message.strip()
    if "/channels/" in wanted:
        wanted = wanted.rstrip("/").rpartition("/")[2]
    found = verdicts.with_id(ctx.db, ctx.scope, wanted)
    if not found:
        raise ChatvaneError(
            "No scored message has that id. Only people's messages in watched or imported channels count."
        )
    if len(found) > 1:
        places = ", ".join(sorted({post.place.label for post in found})[:10])
        raise ChatvaneError(f"{len(found)} messages have that id, in {places}. Choose one with --channel.")
    return found[0]


def _pulls(ctx: Context, text: str, terms: Mapping[str, Label], whole: Score) -> dict[str, float]:
    """How far each word moves the local score, found by leaving it out. The strongest first."""
    words = normalise(text).split()
    if not 1 < len(words) <= _MOST_WORDS:
        return {}
    distinct = list(dict.fromkeys(words))
    shorter = [" ".join(word for word in words if word != left_out) for left_out in distinct]
    scores = load_scorer(ctx.config.models.sentiment).score(shorter, terms)
    pulls = [(word, whole.score - score.score) for word, score in zip(distinct, scores, strict=True)]
    strongest = sorted(pulls, key=lambda pull: -abs(pull[1]))[:_WORDS_SHOWN]
    return {word.strip(".,!?") or word: pull for word, pull in strongest if abs(pull) >= _LEAST_PULL}


def _figures(local: Score, scored_by: str, verdict: Verdict) -> list[Figure]:
    sure = "set by staff" if scored_by == STAFF else f"{verdict.confidence:.0%} sure"
    sure = "for want of a reading" if local.foreign and scored_by.startswith("local") else sure
    mood = "mixed" if verdict.mixed else verdict.label
    notes = [sure, *["sarcastic"] * verdict.sarcasm, *["counts as neutral"] * verdict.mixed]
    return [
        Figure("Mood", mood.capitalize(), ", ".join(notes), _TONES[verdict.label]),
        Figure("Kind", verdict.kind.capitalize()),
    ]


def _reasons(verdict: Verdict, pulls: Mapping[str, float], used: Mapping[str, Label]) -> Iterator[Text]:
    for title, parts in (
        ("Aspects", [f"{name} ({label})" for name, label in verdict.aspects.items()]),
        (
            "Words that move the local score",
            [f"{wording.shorten(w, 40)} ({p:+.2f})" for w, p in pulls.items()],
        ),
        ("From the glossary", [f"{term} ({label})" for term, label in used.items()]),
    ):
        if parts:
            yield Text([Strong(f"{title}:"), f" {', '.join(parts)}"])


def _stages(local: Score, scored_by: str, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each reader in turn; the last one counts."""
    yield "VADER", f"{local.vader:+.2f}"
    reading = f"{local.score:+.2f}, {local.label}, {local.kind}"
    yield "Local model", "not English" if local.foreign else reading
    if not scored_by.startswith("local"):
        reader = "Staff" if scored_by == STAFF else f"LLM ({scored_by.removeprefix('llm:')})"
        yield reader, f"{'mixed' if verdict.mixed else verdict.label}, {verdict.kind}"


def _doubt(ctx: Context, local: Score, post: Post | None) -> str:
    why = "The local model reads only English" if local.foreign else "The local model is unsure"
    if not ctx.config.llm.model:
        return f"{why}. An LLM would read such a message, but none is configured."
    if post:
        return f"{why}, and the LLM has given no verdict on this message."
    return f"{why}, so in a watched channel this would go to the LLM. The llm option asks it now."
