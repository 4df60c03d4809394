import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatvane.sources.files import jsontext
from llm_server import reading

FULL = {
    "id": "a1", "time": "2027-03-14T21:05:00.123456+00:00", "channel": "help", "thread": "Login",
    "author": "ann", "reply_to": "a0", "reactions": 2, "bot": False, "text": " I love this patch ",
}  # fmt: skip
SCORES = ("label", "score", "confidence", "kind", "vader", "scored_by")


def test_what_is_given_comes_back_with_its_scores(chatvane, write_lines, stored):
    bot = {"time": "2027-03-15T00:00:00Z", "text": "Welcome!", "bot": True}
    chatvane("import", write_lines("in.jsonl", [FULL, bot]))
    person, robot = stored()
    assert {key: person[key] for key in FULL} == FULL
    assert (
        person["vader"] > 0.5 and person["scored_by"].startswith("local:") and 0 < person["confidence"] <= 1
    )
    assert [robot[key] for key in ("channel", "author", *SCORES)] == [None] * 8


def test_a_key_that_first_appears_late_is_read(chatvane, write_lines, stored):
    rows = [{"time": "2027-01-01", "text": ""}] * 300
    chatvane("import", write_lines("in.jsonl", [*rows, FULL | {"bot": True}]))
    assert stored("thread", "bot")[-1] == ("Login", True)


def test_an_export_imports_again_as_nothing_new(chatvane, write, write_lines, tmp_path):
    chatvane("import", write_lines("in.jsonl", [FULL]), write("t.csv", "time,text\n2027-03-14,hi\n"))
    assert chatvane("export", "--output", "out.jsonl.gz").code == 0
    assert len(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()) == 2
    assert (tmp_path / "out.jsonl.gz").stat().st_mode & 0o077 == 0
    assert "2 read, 0 added" in chatvane("import", "out.jsonl.gz").out


@pytest.mark.parametrize("copy", ["out.jsonl", "out.csv", "out.json"])
def test_names_come_back_as_given_and_an_export_rebuilds_the_same(chatvane, write_lines, stored, copy):
    odd = {"id": " 1e+5", "channel": "NULL", "thread": "e\u0301 ", "author": "12.0", "reply_to": "1E+5"}
    rows = [
        FULL | odd | {"text": "one\r\ntwo\rthree", "url": "https://example.org/1"},
        FULL | {"channel": None, "author": "NA"},
    ]
    chatvane("import", write_lines("in.jsonl", rows))
    assert [{key: row[key] for key in given} for row, given in zip(stored(), rows, strict=True)] == rows
    chatvane("export", "--output", copy)
    assert "2 read, 0 added" in chatvane("import", copy).out
    chatvane("--db", "other.db", "import", copy)
    assert stored(options=["--db", "other.db"]) == stored()


def test_export_takes_a_window_and_a_channel(chatvane, write_lines, stored):
    rows = [
        {"time": f"2027-03-{day:02}T12:00Z", "text": str(day), "channel": "ab"[day % 2]} for day in (1, 8, 9)
    ]
    chatvane("import", write_lines("in.jsonl", rows))
    assert stored("text", options=["--since", "2d"]) == ["8", "9"]
    assert stored("text", options=["--until", "2027-03-08", "--channel", "b"]) == ["1"]
    assert len(chatvane("export", "--format", "json").json) == 3
    assert "is the database" in chatvane("export", "--output", "chatvane.db").err


def test_files_that_both_number_from_one_lose_nothing(chatvane, write_lines, stored):
    files = [write_lines(f"{text}.jsonl", [{"id": 1, "time": "2027-03-14", "text": text}]) for text in "ab"]
    chatvane("import", *files)
    assert stored("id", "text") == [("1", "a"), ("1", "b")]


def test_an_empty_file_is_named_and_the_others_import(chatvane, write, write_lines, stored):
    files = [
        write_lines("a.jsonl", [FULL]),
        write("b.jsonl", ""),
        write_lines("c.jsonl", [FULL | {"id": "a2"}]),
    ]
    first, again = chatvane("import", *files), chatvane("import", ".", "--format", "json")
    assert first.code == 1 and "b.jsonl: it is empty" in first.err and "2 read, 2 added" in first.out
    assert again.code == 1 and (again.json["added"], list(again.json["failed"])) == (0, ["b.jsonl"])
    assert stored("id") == ["a1", "a2"]


def test_odd_lines_cost_only_themselves(chatvane, write, stored):
    good = '{"time": "2027-03-14", "text": "%s", "author": %s}'
    lines = [
        "{cut off",
        good % ("half \\ud83d", '"\\ud83d"'),
        "[1]",
        good % ("nan", "NaN"),
        "",
        good % ("ok", 5),
    ]
    assert "5 read, 3 added" in chatvane("import", write("in.jsonl", "\n".join(lines))).out
    assert stored("text", "author") == [("half \ufffd", "\ufffd"), ("nan", None), ("ok", "5")]


def test_an_import_asks_the_llm_only_when_told_to(chatvane, write, write_lines, stored, llm):
    name = write_lines("in.jsonl", [{"time": "2027-03-14", "text": "игра снова не работает"}])
    assert "llm.model" in chatvane("import", name, "--llm").err
    write("config.toml", f'[llm]\nmodel = "small"\nbase_url = "{llm.config.llm.base_url}"\n')
    llm.answer = reading("negative")
    chatvane("import", name)
    assert llm.requests == []
    assert "settled 1 ambiguous message" in chatvane("import", name, "--llm").err
    assert stored("label", "scored_by") == [("negative", "llm:small")]


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


@given(st.lists(VALUES, max_size=8), VALUES, st.integers(1, 9), st.sampled_from([None, 2]))
def test_streaming_gives_what_loading_whole_gives_wherever_the_chunks_end(items, other, chunk, indent):
    text = json.dumps({"before": other, "items": items, "after": other}, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsontext, "_CHUNK", chunk)
        streamed = jsontext.values(jsontext.Stream(io.StringIO(text)), "items", jsontext.EACH)
        assert [item for _, item in streamed] == items
