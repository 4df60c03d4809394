import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.sparse import csc_array

from chat import GENERAL, NEUTRAL, PROBLEM, ask, channel, reader, say, shown, store
from chatvane.records import MINUTE
from chatvane_analytics.itemsets import frequent
from chatvane_analytics.rules import Basket, Miner, Thing

FILLER = [f"{one}{two}ox" for one in "bcdfg" for two in ("la", "ro", "mu", "ti", "ne", "sa")]
TROUBLE = Thing("mood", "problem")


def noise(count, seed=0):
    draw = random.Random(seed)
    return [Basket(f"p{n}", draw.sample(FILLER, 4), [TROUBLE] * (draw.random() < 0.1)) for n in range(count)]


def planted(words, count, tags=(TROUBLE,), person=None):
    """The words, kept apart by other words."""
    draw = random.Random(str(words))
    return [
        Basket(
            person or f"{words}{n}", [each for word in words for each in (word, draw.choice(FILLER))], tags
        )
        for n in range(count)
    ]


def mined(baskets):
    return {(*sorted(t.name for t in rule.given), rule.then.name): rule for rule in Miner(baskets).rules()}


def interaction():
    apart = planted(["updat"], 150, ()) + planted(["bluetooth"], 150, ())
    return noise(900) + apart + planted(["updat", "bluetooth"], 31)


@given(st.lists(st.lists(st.booleans(), min_size=6, max_size=6), min_size=1, max_size=30), st.integers(1, 6))
def test_itemsets_equal_mlxtends(rows, least):
    least = min(least, len(rows))
    theirs = apriori(pd.DataFrame(rows), (least - 0.5) / len(rows), max_len=4)
    expected = {tuple(sorted(items)): round(share * len(rows)) for share, items in theirs.to_numpy()}
    assert frequent(csc_array(np.array(rows)), least, 4) == expected


def test_a_rules_figures_equal_mlxtends():
    baskets = interaction()
    table = pd.DataFrame([{thing.name: 1 for thing in basket.things} for basket in baskets]).notna()
    theirs = association_rules(apriori(table, 0.02, use_colnames=True, max_len=3), min_threshold=0.5)
    [row] = theirs[theirs.antecedents == frozenset({"updat", "bluetooth"})].itertuples()
    rules = mined(baskets)
    assert list(rules) == [("bluetooth", "updat", "problem")]
    [rule] = rules.values()
    assert (rule.support, rule.confidence, rule.lift) == pytest.approx(
        (row.support, row.confidence, row.lift)
    )


def test_chance_gives_hardly_any_rule():
    assert sum(bool(mined(noise(800, seed))) for seed in range(10)) <= 1


def test_a_needless_second_condition_is_dropped():
    rules = mined(noise(600) + planted(["bluetooth"], 30) + planted(["bluetooth", "phone"], 30))
    assert [key for key in rules if key[-1] == "problem"] == [("bluetooth", "problem")]


@pytest.mark.parametrize(
    "extra",
    [
        planted(["error"], 40),
        planted(["bluetooth"], 40, person="ranter"),
        [Basket(f"s{n}", ["solar", "panel", FILLER[n]], []) for n in range(30)],
    ],
    ids=["a mood's own word", "one person", "one name"],
)
def test_trivial_rules_are_dropped(extra):
    assert not mined(noise(600) + extra)


def test_the_reply_is_in_words_and_within_the_scope(db):
    secret = channel("staff")
    said = [say(" ".join(b.words), b.person, n * MINUTE + 1) for n, b in enumerate(noise(200))]
    for n in range(12):
        text = f"my bluetooth and the {FILLER[n]}"
        said.append(
            say(text, f"b{n}", n + 1, PROBLEM._replace(label="neutral"), secret if n > 3 else GENERAL)
        )
    store(db, [*said, say("the office plants", "mod", 5, NEUTRAL, secret)])
    assert "bluetooth → problem: 12 people, 18× the usual" in shown(ask(db, "related"))
    assert ask(db, "related", reader(db, GENERAL)).data["rules"] == []
