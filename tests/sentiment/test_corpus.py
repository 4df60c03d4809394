import pandas as pd
import pytest

from training.corpus import HERE, PUBLIC, Example, load, read_written


def test_written_examples_take_the_labels_of_their_heading(tmp_path):
    path = tmp_path / "examples.txt"
    path.write_text("## negative problem complaint\nit’s **down**\n\n## foreign\nhallo\n", encoding="utf-8")
    assert list(read_written(path)) == [
        Example("it's down", "written", mood=0, kind=0, complaint=1, foreign=0),
        Example("hallo", "written", foreign=1),
    ]


def test_a_mistyped_heading_is_named(tmp_path):
    path = tmp_path / "examples.txt"
    path.write_text("## neutral other\nhello\n## angry problem\n")
    with pytest.raises(ValueError, match=r"examples\.txt:3"):
        list(read_written(path))


def test_training_needs_no_measuring_file_and_never_sees_held_out_text(tmp_path):
    (tmp_path / "sentiment/train").mkdir(parents=True)
    (tmp_path / "kinds").mkdir()
    for source in PUBLIC:
        table = pd.DataFrame({"text": [f"post {number}" for number in range(200)], "label": "neutral"})
        table.to_csv(tmp_path / f"sentiment/train/{source}.csv.gz")
    lines = pd.read_csv(HERE / "labels/ubuntu_irc.csv").row.max() + 1
    irc = pd.DataFrame({"text": [f"line {number}" for number in range(lines)]})
    irc.to_csv(tmp_path / "kinds/ubuntu_irc_unlabelled.csv.gz")

    corpus = load(tmp_path)

    held_out = {example.text for example in corpus.held_out}
    assert {example.source for example in corpus.held_out} == {*PUBLIC, "irc", "written"}
    assert held_out.isdisjoint([example.text for example in corpus.train] + corpus.unlabelled)
