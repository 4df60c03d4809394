import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatvane_analytics.sentiment.manifest import CAREFUL, MANIFEST, QUICK, SHIPPED, VOCABULARY
from chatvane_analytics.sentiment.scorer import Scorer, model_version

CHAT = [
    "the launcher gives me error 12 whenever I press play",
    "could you add a second bank tab",
    "where do I change my display name?",
    "what a lovely little update",
    "well, that's one way to do it I suppose",
    "not sure how I feel about this one",
    "I'll be on after dinner",
    "это вообще не работает",
    "",
]


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


@pytest.fixture
def score(scorer):
    return lambda text, glossary=None: scorer.score([text], glossary)[0]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def set_manifest(folder, **changes):
    fields = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(fields | changes))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("I don’t like the new patch", {"negative"}),
        ("nothing for healers :(", {"negative", "neutral"}),
        ("lol my save is gone", {"negative"}),
        ("no crashes since the hotfix", {"neutral", "positive"}),
        ("this update is 🔥", {"positive"}),
        ("new boss is sick, insane fight", {"neutral", "positive"}),
    ],
)
def test_chat_that_misleads_vader(score, text, labels):
    assert score(text).label in labels


def test_sarcasm_is_negative_or_left_to_the_llm(score):
    result = score("Great, another crash. Love losing my save.")
    assert result.label == "negative" or result.ambiguity > 0


@pytest.mark.parametrize("text", ["login is not working", "lol my save is gone", CHAT[0]])
def test_a_fault_is_a_problem_and_a_complaint(score, text):
    result = score(text)
    assert result.kind == "problem"
    assert min(result.problem, result.complaint) > 0.5


@pytest.mark.parametrize(
    "text",
    [
        "no crashes since the hotfix",
        "the dragon killed me again, I'm hopeless",
        "that film was so sad, I cried for an hour",
        "our striker is useless, we deserved to lose",
    ],
)
def test_relief_and_grumbling_are_neither(score, text):
    result = score(text)
    assert max(result.problem, result.complaint) < 0.5


def test_kinds(scorer):
    assert [result.kind for result in scorer.score(CHAT[:4])] == ["problem", "request", "question", "other"]


@pytest.mark.parametrize("text", ["die Karte ist toll", "это вообще не работает", "ログインできません"])
def test_another_language_is_left_to_the_llm(score, text):
    result = score(text)
    assert (result.label, result.foreign, result.problem) == ("neutral", True, 0)
    assert result.ambiguity > 0


@pytest.mark.parametrize("text", ["gg", "ok", "nginx 1.27 on arm64", "the café wifi is down", r"¯\_(ツ)_/¯"])
def test_terse_english_is_not_foreign(score, text):
    assert not score(text).foreign


@pytest.mark.parametrize("text", ["", " \n", "\u200b"])
def test_an_empty_message_is_neutral_and_costs_no_llm_call(score, text):
    result = score(text)
    assert (result.label, result.kind, result.ambiguity) == ("neutral", "other", 0)


@pytest.mark.parametrize(
    "typed", ["I don’t like it", "**I don't like it**", "I  don't\nlike it", "I don&#39;t li\u200bke it"]
)
def test_typography_and_markup_change_nothing(score, typed):
    assert score(typed) == score("I don't like it")


def test_a_flood_scores_like_a_few(score):
    assert score("😂" * 2000)._replace(vader=0) == score("😂😂")._replace(vader=0)


def test_a_very_long_message_is_read_by_its_ends(score):
    log = "step 1 of the set-up is finished. " * 30_000
    assert (
        score(f"the installer crashes and I can't get past it: {log} it fails every time").kind == "problem"
    )


def test_the_glossary_gives_words_their_local_meaning(score):
    assert score("that was so grim", {"GRIM": "positive"}).label == "positive"
    assert score("that was so grim").label == "negative"


def test_the_glossary_leaves_vader_and_the_rest_of_the_sentence_alone(score):
    text = "War Zone keeps crashing"
    result = score(text, {"war zone": "neutral"})
    assert (result.kind, result.vader) == ("problem", score(text).vader)


@given(st.lists(st.sampled_from(CHAT) | st.text(max_size=30), max_size=6))
def test_a_score_never_depends_on_the_batch(scorer, texts):
    assert scorer.score(texts) == [scorer.score([text])[0] for text in texts]


def test_threads_can_share_a_scorer(scorer):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scorer.score, [CHAT] * 4)) == [scorer.score(CHAT)] * 4


@given(st.text(st.characters(), max_size=200))
def test_any_text_gets_a_score_in_range(scorer, text):
    [result] = scorer.score([text])
    shares = (result.confidence, result.negative, result.problem, result.complaint, result.ambiguity)
    assert all(0 <= share <= 1 for share in shares)
    assert max(abs(result.score), abs(result.vader)) <= 1


def test_the_weights_fit_in_30_mb():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 30_000_000


def test_another_folder_brings_its_own_version(folder):
    set_manifest(folder, version="ours")
    assert Scorer(folder).version == model_version(folder) == "ours" != model_version()


def test_only_doubted_messages_reach_the_careful_network(folder, scorer):
    set_manifest(folder, pass_on_above=1)
    quick = Scorer(folder).score(CHAT)
    set_manifest(folder, pass_on_above=0)
    joint = Scorer(folder).score(CHAT)
    assert quick != joint
    assert all(result in pair for result, *pair in zip(scorer.score(CHAT), quick, joint, strict=True))


@pytest.mark.parametrize("name", [MANIFEST, VOCABULARY, QUICK, CAREFUL])
def test_a_missing_or_damaged_file_is_named(folder, name):
    (folder / name).write_bytes(b"\xff not this")
    with pytest.raises(ValueError, match=name):
        Scorer(folder)
    (folder / name).unlink()
    with pytest.raises(ValueError, match=f"lacks {name}"):
        Scorer(folder)


def test_a_threshold_out_of_range_is_refused(folder):
    set_manifest(folder, ambiguous_below=55)
    with pytest.raises(ValueError, match="from 0 to 1"):
        Scorer(folder)


def test_a_vocabulary_too_large_for_the_networks_is_refused(folder):
    with (folder / VOCABULARY).open("a") as file:
        file.write("onemore\n")
    with pytest.raises(ValueError, match="not a network for this vocabulary"):
        Scorer(folder)
