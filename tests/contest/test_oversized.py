import pytest

from scrabble_ref import ScrabbleError
from tests.classroom import IDLE, QUICK, hand_in, tournament


@pytest.mark.parametrize(
    "changes",
    [
        {"games": 10**8},
        {"games": 10**8, "opponents": 2},
        {"games": 10**5000},
        {"games": 20, "table": 6},
        {"games": 20, "table": 6, "opponents": 10**400},
    ],
    ids=["round robin", "sample", "huge games", "table", "huge opponents"],
)
def test_an_oversized_schedule_is_refused_before_any_set_up_or_file(tmp_path, changes):
    marks = f"open({str(tmp_path / 'set up')!r}, 'w').close()\n"
    entries = hand_in(tmp_path / "class", **{f"p{n}": marks + QUICK for n in range(30)})
    with pytest.raises(ScrabbleError, match=r"limit is 2,000,000.*--games"):
        tournament(entries, db=tmp_path / "r.db", **changes).run()
    assert list(tmp_path.iterdir()) == [entries]


@pytest.mark.usefixtures("no_workers")
def test_tables_drawn_by_an_earlier_run_count_towards_the_limit(tmp_path):
    entries = hand_in(tmp_path / "class", idle=IDLE, **{f"p{n}": QUICK for n in range(4)})
    tournament(entries, db=tmp_path / "r.db", games=1, opponents=3).run()
    with pytest.raises(ScrabbleError, match="2,400,000 games"):
        tournament(entries, db=tmp_path / "r.db", games=300_000, opponents=2).run()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class", "r.db"]
