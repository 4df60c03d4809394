import gzip
import io
import zipfile

import pytest

from chatvane.sources.files import limits

ROW = '{"time": "2027-03-14", "text": "fine"}\n'


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def flood():
    return (b" " * 9999 + b"\n") * (limits.UNPACKED_FREE_BYTES // 9000)


BAD = {
    "long line": (lambda: ROW * 2 + "x" * (limits.RECORD_CHARACTERS + 1), "line 3 is longer than"),
    "long value": (lambda: '[{"text": "' + "x" * 3 * limits.RECORD_CHARACTERS, "has a value of more than"),
    "deep": (lambda: "[" * 200_000, "nests more than"),
    "gzip flood": (lambda: gzip.compress((ROW * 2).encode() + flood()), "unpacks to more than"),
    "zip flood": (lambda: zipped("a.jsonl", flood()), "unpacks to more than"),
    "cut gzip": (lambda: gzip.compress((ROW * 9).encode())[:-12], "damaged or cut off"),
    "cut zip": (lambda: zipped("a.jsonl", ROW)[:-30], "damaged or cut off"),
    "cut json": (lambda: '{\n"messages": [\n{"text": "a', "cut off at line 3"),
    "zip of pictures": (lambda: zipped("a.png", b"\x89PNG"), "holds no file with messages"),
    "broken workbook": (lambda: zipped("xl/workbook.xml", "<"), "not a workbook"),
    "page": (lambda: "<!DOCTYPE html><html>", "Export the chat as JSON"),
    "no channel id": (lambda: '{"guild": {"id": "1"}, "channel": {}, "messages": []}', "not laid out like"),
    "settings": (lambda: '{"theme": "dark"}', "no text column"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_named_with_its_cause_and_the_next_imports(chatvane, write, stored, content, cause):
    result = chatvane("import", write("bad", content()), write("good.jsonl", ROW.replace("fine", "next")))
    assert result.code == 1 and "Error: bad: " in result.err and cause in result.err
    assert "next" in stored("text")


def test_an_overlong_or_overdeep_message_is_skipped_alone(chatvane, write, stored):
    longest = "a " * (limits.MESSAGE_CHARACTERS // 2)
    lines = ROW.replace("fine", longest) + ROW.replace("fine", longest + "a") + "[" * 5000 + "\n" + ROW
    result = chatvane("import", write("in.jsonl", lines))
    assert (
        "longer than 100,000 characters, first at line 2" in result.out and "nested more than" in result.out
    )
    assert stored("text") == [longest, "fine"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "no such file"),
        (["in.jsonl", "--timezone", "Mars"], "not a time zone"),
        (["in.jsonl", "--encoding", "rot13"], "not an encoding"),
        (["in.jsonl", "--server", "Harbor"], "server's id"),
        (["in.jsonl", "--author-column", "who"], "no column called 'who'"),
    ],
)
def test_a_wrong_argument_is_one_message(chatvane, write, arguments, cause):
    write("in.jsonl", ROW)
    result = chatvane("import", *arguments)
    assert result.code == 1 and cause in result.err
