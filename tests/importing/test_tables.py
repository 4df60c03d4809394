import csv
import io
from datetime import date, datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatvane.sources.files.stable_ids import StableIds

CLEAN = 'time,author,text\n2027-03-14 21:05,ann,"login fails, again"\n2027-03-15 08:00,bo,"schön\nthanks"\n'
EXPECTED = [
    ("2027-03-14T21:05:00+00:00", "ann", "login fails, again"),
    ("2027-03-15T08:00:00+00:00", "bo", "schön\nthanks"),
]
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": 'sep=;\nDatum;Autor;Text;\n14.03.2027 21:05;ann;login fails, again;\n;;;\n'
    '15.03.2027 08:00;bo;"schön\nthanks";\n',
    "title": 'Feedback export, "spring\nCreated,2027-04-01\n\n' + CLEAN.upper()[:16]
    + CLEAN[16:] + "\nTotal,2,\n",
    "tabs": 'Created At\tUser Name\tMessage\n3/14/2027 9:05 PM\tann\tlogin fails, again\n'
    '3/15/2027 8:00 AM\t bo \t"scho\u0308n\nthanks"\n',
    "date and time apart": 'Date,Time,From,Comments,Body\n'
    '2027-03-14 00:00:00,9:05 PM,ann,3,"login fails, again"\n'
    '2027-03-15 00:00:00,8:00 AM,bo,0,"schön\nthanks"\n',
    "a form": 'Submission date,Name,"Any other\nfeedback?",Account created\n'
    '14 Mar 2027 21:05,ann,"login fails, again",2020-01-01\n'
    '15 Mar 2027 08:00,bo,"schön\nthanks",2020-01-01\n',
    "joined files": CLEAN.replace("\n2027-03-15", "\ntime,author,text\n2027-03-15"),
    "nested json": '{"count": 2, "tags": [{"name": "x"}], "comments": [{"createdAt": 1805058300000,'
    '"user": {"name": "ann"}, "message": {"body": "login fails, again"}}, {"createdAt": 1805097600000,'
    '"user": {"name": "bo"}, "message": {"body": "schön\\nthanks"}}]}',
}  # fmt: skip


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(chatvane, write, stored, content):
    assert chatvane("import", write("feedback.txt", content)).code == 0
    assert stored("time", "author", "text") == EXPECTED
    assert "0 added" in chatvane("import", write("feedback (1).csv", CLEAN)).out


def test_a_workbook_reads_every_sheet_that_holds_messages(chatvane, stored, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about this export"])
    first, second = book.create_sheet("March"), book.create_sheet("Later")
    for row in (["Feedback"], [], ["Time", "Author", "Text"]):
        first.append(row)
    first.append([datetime.fromisoformat("2027-03-14 21:05"), "ann", "login fails, again"])
    second.append(["Date", "Time", "Author", "Text"])
    second.append([date(2027, 3, 15), time(8), "bo", "schön\nthanks"])
    book.save(tmp_path / "feedback.xlsx")
    assert "1 added" in chatvane("import", "feedback.xlsx", "--sheet", "later").out
    assert "The sheet 'Sheet' has no text" in chatvane("import", "feedback.xlsx").out
    assert stored("time", "author", "text") == EXPECTED
    assert "Its sheets are Sheet, March, Later" in chatvane("import", "feedback.xlsx", "--sheet", "May").err


@pytest.mark.parametrize(
    ("content", "option", "values"),
    [
        ("date,text\n03/04/2027,hello\n", "--date-order", ["dmy"]),
        ("date,remark\n2027-04-03,hello\n", "--text-column", ["Remark"]),
        ("date,old text,new text\n2027-04-03,bye,hello\n", "--text-column", ["new text"]),
        ("Order date,Visit date,text\n2020-01-01,2027-04-03,hello\n", "--time-column", ["visit date"]),
        ("7;2027-04-03;hello\n", "--text-column", ["3", "--time-column", "2"]),
        ("date,text\n2027-04-03,hello\n".encode("utf-16"), "--encoding", ["utf-16"]),
        ("date,text,name\n2027-04-03,hello,Zoë\n".encode("cp1252"), "--encoding", ["cp1252"]),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(chatvane, write, stored, content, option, values):
    refused = chatvane("import", write("t.csv", content))
    assert refused.code == 1 and "t.csv" in refused.err and option in refused.err
    assert stored() == []
    assert chatvane("import", "t.csv", option, *values).code == 0
    assert stored("time", "text") == [("2027-04-03T00:00:00+00:00", "hello")]


def test_the_zone_is_named_and_a_corrected_one_moves_the_rows(chatvane, write, stored):
    assert "read as UTC" in chatvane("import", write("t.csv", CLEAN)).out
    again = chatvane("import", "t.csv", "--timezone", "europe/berlin").out
    assert "read as Europe/Berlin" in again and "0 added" in again
    assert stored("time") == ["2027-03-14T20:05:00+00:00", "2027-03-15T07:00:00+00:00"]


@pytest.mark.parametrize("key", ["", "7"])
def test_a_corrected_date_order_replaces_the_rows(chatvane, write, stored, key):
    days = ["03/04", "04/03", "01/02", "05/05"]
    name = write("t.csv", "id,date,text\n" + "".join(f"{key},{day}/2027,good\n" for day in days))
    chatvane("import", name, "--date-order", "dmy", "--timezone", "Asia/Tokyo")
    assert "--date-order dmy were replaced" in chatvane("import", name, "--date-order", "mdy").out
    assert [time[5:10] for time in stored("time")] == ["01-02", "03-04", "04-03", "05-05"]
    assert "0 added" in chatvane("import", name, "--date-order", "mdy").out


def test_a_date_order_that_the_file_contradicts_changes_nothing(chatvane, write, stored):
    name = write("t.csv", "date,text\n02/03/2027,a\n02/04/2027,b\n02/13/2027,c\n")
    chatvane("import", name, "--date-order", "mdy")
    refused = chatvane("import", name, "--date-order", "dmy")
    assert refused.code == 1 and "02/13/2027 (line 4)" in refused.err
    assert [time[5:10] for time in stored("time")] == ["02-03", "02-04", "02-13"]


def test_another_table_with_one_like_row_is_no_copy_but_a_renamed_longer_one_is(chatvane, write, stored):
    android = "date,review\n2027-03-14,Good\n2027-03-14,crashes\n2027-03-15,slow\n"
    ios = "date,review\n2027-03-14,Good\n2027-03-14,nice\n2027-03-15,meh\n"
    assert "6 read, 6 added" in chatvane("import", write("android.csv", android), write("ios.csv", ios)).out
    longer = android + "2027-04-01,later\n" * 9
    assert "12 read, 9 added" in chatvane("import", write("android (1).csv", longer)).out


def test_two_people_who_say_the_same_on_one_ticket_both_stay(chatvane, write, stored):
    chatvane("import", write("t.csv", "id,date,author,text\n7,2027-03-14,ann,+1\n7,2027-03-14,bo,+1\n"))
    assert stored("author") == ["ann", "bo"]


def test_words_for_an_empty_cell_are_no_author_or_thread(chatvane, write, stored):
    rows = "date,channel,thread,author,text\n2027-03-14,NA,NULL,NA,a\n2027-03-15,NA,\\N,A Google user,b\n"
    chatvane("import", write("t.csv", rows))
    assert stored("channel", "thread", "author") == [("NA", None, None)] * 2


def test_a_column_that_says_utc_ignores_the_zone(chatvane, write, stored):
    chatvane("import", write("t.csv", "Date (UTC),text\n2027-03-14 21:05,hi\n"), "--timezone", "Asia/Tokyo")
    assert stored("time") == ["2027-03-14T21:05:00+00:00"]


def test_two_identical_rows_both_stay_and_a_longer_export_adds_only_the_rest(chatvane, write, stored):
    header, row = "time,author,text\n", "2027-03-14 21:05,ann,same\n"
    assert "2 added" in chatvane("import", write("t.csv", header + row * 2)).out
    assert "1 added" in chatvane("import", write("t.csv", header + "2027-03-01,bo,older\n" + row * 2)).out
    assert stored("text") == ["older", "same", "same"]


def test_rows_that_share_an_id_and_a_day_all_stay(chatvane, write, stored):
    rows = (
        "id,date,text\n7,2027-03-14,first\n7,2027-03-14,second\n5.7E+17,2027-03-14,x\n5.7E+17,2027-03-14,x\n"
    )
    chatvane("import", write("t.csv", rows))
    assert stored("text") == ["first", "second", "x", "x"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            'time\ttext\n2027-03-14\t"Great" patch\n2027-03-15\t"open\n2027-03-16\tok\n',
            ['"Great" patch', '"open', "ok"],
        ),
        ('time,text\n2027-03-14,"a \\"quoted\\" word"\n', ['a "quoted" word']),
        ('time,text\n2027-03-14,"C:\\games\\"\n2027-03-15,a 5" screen\n', ["C:\\games\\", 'a 5" screen']),
        ('time,text\n2027-03-14,"never closed\n2027-03-15,kept\n2027-03-16,"a, b"\n', ["kept", "a, b"]),
    ],
)
def test_other_ways_of_quoting(chatvane, write, stored, content, texts):
    chatvane("import", write("t.csv", content))
    assert stored("text") == texts


def test_a_bad_row_costs_only_itself_and_is_located(chatvane, write, stored):
    rows = "time,text\n2027-03-14,fine\nsoon,undated\n2027-03-15,one, two\n2027-03-16,\n2027-03-17,good\n"
    result = chatvane("import", write("t.csv", rows))
    assert result.code == 0 and "5 read, 2 added, 3 skipped" in result.out
    assert "unreadable time, first at line 3: 'soon'" in result.out
    assert "more cells than the header" in result.out
    assert stored("text") == ["fine", "good"]


def test_an_unquoted_delimiter_never_shifts_cells_unnoticed(chatvane, write, stored):
    rows = "time,text,author,note\n2027-03-14,fine,ann,\n2027-03-15,one, two,bo,\n2027-03-16,good,cy,\n"
    assert "more cells than the header" in chatvane("import", write("t.csv", rows)).out
    assert stored("author") == ["ann", "cy"]


def test_a_file_of_mostly_bad_rows_fails(chatvane, write):
    result = chatvane("import", write("t.csv", "time,text\n05:00.0,a\n06:00.0,b\n"))
    assert result.code == 1 and "most of it can't be read: unreadable time" in result.err


def test_csv_export_runs_no_formula_and_reads_back_as_it_was(chatvane, write, write_lines, stored):
    texts = ["=1+1", "+1", "-1 from me", "@everyone", "\t=cmd", "  =1", "'=1", "'tis", "", "a\nb", "plain"]
    rows = [
        {"time": "2027-03-14T21:05:00Z", "text": text, "author": "=me", "channel": "@c"} for text in texts
    ]
    chatvane("import", write_lines("in.jsonl", rows))
    exported = chatvane("export", "--format", "csv").out
    table = list(csv.DictReader(io.StringIO(exported.removeprefix("\ufeff"))))
    cells = [row[key] for row in table for key in ("text", "author", "channel")]
    assert len(table) == len(texts) and not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)
    assert -1 <= float(table[0]["score"]) <= 1
    chatvane("--db", "other.db", "import", write("out.csv", exported))
    assert stored(options=["--db", "other.db"]) == stored()


@given(st.lists(st.sampled_from("abc"), max_size=60), st.randoms())
def test_stable_ids_are_distinct_and_ignore_the_order_of_rows(rows, random):
    ids = list(map(StableIds().next, rows))
    random.shuffle(rows)
    assert len(set(ids)) == len(rows) and set(ids) == set(map(StableIds().next, rows))
