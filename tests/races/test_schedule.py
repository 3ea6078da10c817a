from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref.races.schedule import MOST_CHANGES, Change, Place, Schedule

numbers = st.integers(0, 300_000)
changes = st.builds(
    Change,
    st.builds(Place, st.integers(0, 9), numbers, numbers, numbers),
    st.integers(0, 2),
    st.booleans(),
    st.none() | numbers,
)
schedules = st.builds(
    Schedule,
    st.sampled_from("abce"),
    st.integers(1, 3),
    st.booleans(),
    st.lists(changes, max_size=MOST_CHANGES).map(tuple),
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(schedules)
def test_a_schedule_and_each_simpler_one_print_and_parse_back(schedule):
    simpler = list(schedule.simpler())
    assert schedule not in simpler
    assert all(Schedule.parse(str(each)) == each for each in [schedule, *simpler])
