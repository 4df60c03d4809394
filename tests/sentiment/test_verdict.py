import pytest

from chatvane_analytics.sentiment.opinion import Opinion
from chatvane_analytics.sentiment.verdict import judge

OTHER = (0.0, 0.0, 0.0, 1.0)


def verdict(moods, *, kinds=OTHER, complaint=0.0, foreign=0.0, vader=0.0, text="words"):
    return judge(text, Opinion(moods, kinds, complaint, foreign), vader, ambiguous_below=0.6)


def test_a_sure_opinion_becomes_a_score():
    score = verdict((0.7, 0.2, 0.1), kinds=(0.6, 0.1, 0.2, 0.1), complaint=0.9)
    assert (score.label, score.score, score.confidence) == ("negative", -0.6, 0.7)
    assert (score.kind, score.problem, score.complaint, score.ambiguity) == ("problem", 0.6, 0.9, 0)


def test_doubt_about_a_complaint_is_worth_more_than_doubt_about_praise():
    assert verdict((0.45, 0.55, 0.0)).ambiguity > verdict((0.0, 0.55, 0.45)).ambiguity > 0


def test_cheerful_words_around_a_complaint_are_ambiguous_however_sure_the_model():
    assert verdict((0.05, 0.05, 0.9), complaint=0.8, vader=0.8).ambiguity > 0
    assert verdict((0.05, 0.05, 0.9), complaint=0.1, vader=0.8).ambiguity == 0


def test_a_foreign_question_is_neutral_but_still_a_question():
    score = verdict((0.9, 0.1, 0.0), foreign=0.95, vader=-0.6, text="geht das?")
    assert (score.label, score.kind, score.vader, score.foreign) == ("neutral", "question", -0.6, True)


def test_doubt_is_that_of_the_least_sure_head_in_use():
    assert Opinion((0.9, 0.1, 0.0), (0.6, 0.4, 0.0, 0.0), 0.2, 0.0).doubt == pytest.approx(0.4)
    assert Opinion((0.4, 0.3, 0.3), OTHER, 0.5, 0.99).doubt == pytest.approx(0.01)
