from scrabble_ref.contest.contest import in_order
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from tests.toys import Quick


def test_a_quick_game_waits_for_the_slow_one_before_it(referee):
    fixtures = [Fixture(("a",), number) for number in range(3)]
    stray = Fixture(("a", "b"), 0)
    first, second, third, left_over = (
        Record.of(fixture, referee.play([Quick], seed=seed))
        for seed, fixture in enumerate([*fixtures, stray])
    )
    arriving = iter([second, None, left_over, first, third])
    results = in_order(fixtures, arriving)
    assert [next(results).seed, next(results).seed] == [0, 1]
    assert list(arriving) == [third]
