import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from chatvane_analytics import words
from chatvane_analytics.topics import continuity, grouping, lda, titles
from chatvane_analytics.topics.change import Share, of_shares
from chatvane_analytics.topics.conversation import Remark, is_me_too
from chatvane_analytics.topics.space import count_terms, tf_idf, unit
from chatvane_analytics.topics.survey import Survey
from subjects import DARK, LOGIN, MAP

TEXTS = st.lists(st.text(max_size=60) | st.sampled_from(LOGIN + MAP + DARK), max_size=20)


def test_cleaning_keeps_the_subject_and_shows_words():
    text = "@ann The T-Deck's maps crashed 3 times, see https://x.example/a `lol` hahaha"
    assert words.words(text) == ["t-deck", "maps", "crashed", "times"]
    assert words.spellings(["batteries die", "batteries", "a battery"])["batteri"] == "batteries"
    assert words.stems("die Karte ist nicht toll") == ["kart", "toll"]


def test_tf_idf_is_scikit_learns():
    documents = [words.stems(f"{text} {text[:20]}") for text in LOGIN + MAP]
    ours = tf_idf(count_terms(documents)[0])
    theirs = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(documents)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


@pytest.mark.parametrize(("groups", "size"), [(3, 100), (8, 100), (150, 12)])
def test_the_number_of_groups_follows_the_data(groups, size):
    random = np.random.default_rng(0)
    truth = random.permutation(np.repeat(np.arange(groups), size))
    vectors = unit(
        random.standard_normal((groups, 64))[truth] + 0.9 * random.standard_normal((len(truth), 64))
    )
    labels = grouping.group(grouping.smooth(vectors, csr_array((len(truth), 1), dtype=np.float32)))
    assert adjusted_rand_score(truth, labels) > 0.9


def test_lda_gives_a_mixed_message_both_topics():
    documents = [words.stems(text) for text in [*LOGIN, *MAP, "login server crashes the world map"]]
    counts, terms = count_terms(documents)
    model = lda.fit(counts, np.array([0] * 6 + [1] * 6 + [0]))
    assert model.mixtures[0, 0] > 0.9
    assert 0.25 < model.mixtures[-1, 1] < 0.75
    assert {terms[column] for column in lda.keywords(model.word_counts, 2)[0]} == {"login", "server"}


def test_a_split_topic_leaves_its_number_to_the_larger_part():
    assert continuity.match([0, 0, 1, 1, 1, 2, 2], [7, 7, 7, 7, 7, -1, -1], {}) == {1: 7}


@pytest.mark.parametrize(
    "text", ["Same here!", "+1", "me too", "yep, same", "I'm having the same issue", "happening to me too"]
)
def test_me_toos(text):
    assert is_me_too(text)


@pytest.mark.parametrize(
    "text", ["same price as before?", "+100 gold", "that is too hard", "not the same thing"]
)
def test_not_me_toos(text):
    assert not is_me_too(text)


def test_a_symptom_is_a_clause_without_its_preamble():
    reports = [
        "hey guys, my save file is gone. I was playing all night",
        "lost the save",
        "it ate my save file",
    ]
    assert titles.symptom(reports) == "My save file is gone"


@given(TEXTS)
def test_any_texts_get_a_title_that_fits(texts):
    for title in (titles.title(texts), titles.symptom(texts)):
        assert 0 < len(title) <= titles.MAX_LENGTH


@given(TEXTS, st.integers(1, 5))
def test_any_chat_gives_disjoint_topics_of_several_people_every_time(texts, people):
    remarks = [Remark(text, str(n % people), 60 * n, "general", str(n)) for n, text in enumerate(texts)]

    def groups():
        survey = Survey(remarks, lambda _: None)
        return survey.groups(survey.partition([continuity.UNSEEN] * len(survey.clustered)))

    found = groups()
    members = [at for group in found for at in group.members]
    assert len(members) == len(set(members))
    assert all(len({remarks[at].person for at in group.members}) > 1 for group in found)
    assert groups() == found


@given(st.integers(0, 50), st.integers(0, 50), st.integers(0, 50), st.integers(0, 50))
def test_an_interval_holds_its_difference(a, b, c, d):
    value, low, high = of_shares(Share(a, a + b), Share(c, c + d))
    assert -1.0001 <= low <= value <= high <= 1.0001
