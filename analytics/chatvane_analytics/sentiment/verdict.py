"""Turn a network's probabilities into a score, and decide what is ambiguous."""

from chatvane_analytics.sentiment.opinion import Opinion
from chatvane_analytics.sentiment.reading import in_other_script
from chatvane_analytics.sentiment.score import KINDS, LABELS, Score

_BLANK = Score("neutral", 0.0, 1.0, "other", 0.0, 0.0, 0.0, 0.0, foreign=False, ambiguity=0.0)

# Calling English foreign hides its mood, which costs more than misreading a foreign line.
_FOREIGN_ABOVE = 0.7
# Another language ranks below a toss-up that may be a complaint, and above a harmless one.
_FOREIGN_AMBIGUITY = 0.5
# VADER's customary "clearly positive". Such words around a complaint are the mark of sarcasm.
_CHEERFUL_WORDS = 0.5


def judge(text: str, opinion: Opinion, vader: float, ambiguous_below: float) -> Score:
    """Score a normalised text, given what the networks and VADER make of it."""
    if not text:
        return _BLANK
    if opinion.foreign > _FOREIGN_ABOVE or in_other_script(text):
        return _unread(text, vader)
    negative, _, positive = opinion.moods
    confidence = max(opinion.moods)
    label = LABELS[opinion.moods.index(confidence)]
    problem = opinion.kinds[0]
    at_stake = max(negative, problem, opinion.complaint)
    maybe_sarcastic = vader >= _CHEERFUL_WORDS and label != "negative" and opinion.complaint > 0.5
    ambiguity = 0.0
    if confidence < ambiguous_below or maybe_sarcastic:
        # Doubt peaks at 2/3, and counts half when neither reading would trouble the staff.
        ambiguity = max(0.01, 1.5 * (1 - confidence) * (1 + at_stake) / 2)
    return Score(
        label=label,
        score=round(positive - negative, 4),
        confidence=round(confidence, 4),
        kind=KINDS[opinion.kinds.index(max(opinion.kinds))],
        vader=vader,
        negative=round(negative, 4),
        problem=round(problem, 4),
        complaint=round(opinion.complaint, 4),
        foreign=False,
        ambiguity=round(ambiguity, 4),
    )


def _unread(text: str, vader: float) -> Score:
    """Score a message in another language: neutral, at the confidence of a guess."""
    return _BLANK._replace(
        confidence=round(1 / len(LABELS), 4),
        kind="question" if text.endswith(("?", "\u061f")) else "other",
        vader=vader,
        foreign=True,
        ambiguity=_FOREIGN_AMBIGUITY,
    )
