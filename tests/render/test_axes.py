from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from chatvane.document import Series, Timeline
from chatvane.records import DAY, MINUTE
from chatvane.render import axes

ZONES = st.sampled_from(["UTC", "Europe/Berlin", "Asia/Kolkata", "America/New_York"]).map(ZoneInfo)


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1, max_size=5), st.booleans())
def test_a_few_ticks_cover_every_value(values, bars):
    ticks = axes.value_ticks(Timeline("", range(len(values)), [Series("", values)], bars=bars))

    assert 2 <= len(ticks) <= 8
    assert all(ticks[0] <= (value or 0) <= ticks[-1] + 1e-9 for value in values)


@given(
    st.integers(10**9, 2 * 10**9), st.sampled_from([30 * MINUTE, DAY, 9 * DAY, 200 * DAY, 9000 * DAY]), ZONES
)
def test_any_span_gets_a_few_times_inside_it(since, length, zone):
    times = [time for time, _ in axes.time_ticks(since, since + length, zone)]

    assert 2 <= len(times) <= 9
    assert since <= min(times) < max(times) < since + length
