from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatvane.sources.files import times
from chatvane.sources.files.reading import BadFile, Fault

MOMENT = datetime(2027, 3, 14, 21, 5, tzinfo=UTC)


def utc(value, order="dmy", zone=UTC):
    time = times.parse(value, lambda: order, zone)
    return time.replace(tzinfo=time.tzinfo or UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2027-03-14T21:05:00Z", "2027-03-14 22:05:00+01:00", "2027-03-14 13:05:00 -0800", "2027-03-14t21:05z",
        "2027-03-14T21:05:00.0000000+00:00", "2027-03-14 21:05:00 UTC", "2027-03-14 22:05:00 +0100 CET",
        "2027-03-14T22:05:00+01:00[Europe/Berlin]", "2027-03-14 22:05 Europe/Berlin", "20270314T210500Z",
        "2027/03/14 10:05:00 PM GMT+1", "2027-3-14 9:05 p.m.", "2027.03.14 21:05", "2027年3月14日 21:05",
        "14/03/2027 21:05", "14.03.27, 21:05 Uhr", "14.3.2027 21.05", "14-03-2027 21:05:00",
        "21:05 14/03/2027",
        "14-Mar-27 09:05 PM", "March 14th, 2027 at 9:05\u202fPM", "Sun Mar 14 21:05:00 +0000 2027",
        "Sun, 14 Mar 2027 17:05:00 EDT", "Sun Mar 14 2027 22:05:00 GMT+0100 (Central European Standard Time)",
        "14. März 2027 21:05", "14 mars 2027 21h05", "14 de marzo de 2027 21:05", "2027/03/14T21:05",
        "Mar 14, 2027 · 9:05 PM UTC", "2027-03-15 02:35:00+0530", "2027-03-14 21:05:00+00",
        1805058300, 1805058300000, "1805058300000000", "1805058300.0", "1,805,058,300", "20270314210500",
        46460.878472222, "46460,878472222", MOMENT,
    ],
)  # fmt: skip
def test_each_spelling_gives_the_same_moment(value):
    assert utc(value) == MOMENT


@pytest.mark.parametrize(
    "value",
    [
        "", None, True, "yesterday", "3 days ago", "21:05", "March 2027", "Mar 14", "14/03", "2027", 7, 0,
        "31/02/2027", "1.80506E+12", "05:00.0", "########", "2027-03-14 25:00", "0001-01-01T00:00:00",
        "2027-03-14 21:05 CST", float("nan"), float("inf"), 10**400, [2027],
    ],
)  # fmt: skip
def test_what_is_not_one_whole_time_is_refused(value):
    with pytest.raises(Fault):
        utc(value)


def test_an_ambiguous_abbreviation_is_read_where_the_chosen_zone_uses_it():
    assert utc("2027-03-15 05:05 CST", zone=ZoneInfo("Asia/Shanghai")) == MOMENT


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2068, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(["%m/%d/%Y %I:%M:%S %p", "%m-%d-%y %H:%M:%S", "%A, %B %d, %Y %I:%M:%S%p", "%c"]),
)
def test_a_formatted_time_reads_back(time, pattern):
    assert utc(time.strftime(pattern), "mdy") == time.replace(microsecond=0)


@given(st.text("0123456789 :./-+TZapmMar,", max_size=30))
def test_any_text_is_a_time_or_a_fault(text):
    try:
        assert 1970 < utc(text).year < 2100
    except Fault as fault:
        assert "time" in fault.reason


def order(*dates):
    return times.date_order((f"line {number}", date) for number, date in enumerate(dates, 2))


def test_one_row_settles_the_order_of_a_whole_column():
    assert order("01/02/2027", "02/02/2027", "02/13/2027") == "mdy"
    assert order("01/02/27", "13/02/27") == "dmy"
    assert order("01.02.2027", "02.02.2027") == "dmy"


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["03/03/2027", "01/02/2027"], "01/02/2027 .line 3. could have its day or its month first"),
        (["13/02/2027", "02/14/2027"], "mix day first"),
        (["27/01/14", "27/01/15"], "could start or end with its year"),
    ],
)
def test_an_open_order_names_the_cause_and_the_option(dates, cause):
    with pytest.raises(BadFile, match=f"{cause}.*--date-order"):
        order(*dates)
