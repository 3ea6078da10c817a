"""A player that cannot be explored gets a reason, and never hangs us."""

import pytest

from scrabble_ref.entries.entry import entry_for
from scrabble_ref.races import finder
from tests.races.kit import NO_ROUND, SOUND, WORKER_A_RACK, explored, line_of, written


def test_a_wait_in_c_is_placed(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "LONGEST_HANG", 0.3)
    path = written(tmp_path, f"import os\n{WORKER_A_RACK}        os.read(os.pipe()[0], 1)")
    found = explored(path)
    assert f"at ada.py, line {line_of(path, 'os.read')} in code that cannot" in found.inconclusive
    assert found.kinds is None


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (f"{WORKER_A_RACK}        while True: round += round % 2 + 1", "search does not end: work"),
        (f"{WORKER_A_RACK}        while True: pass", "search does not end: work"),
        (f"{WORKER_A_RACK}        return", "It solves no rack in the plain schedule"),
        (SOUND.replace("seat.tiles, ", "seat.rack, "), "plain schedule: AttributeError"),
        (f"import os\n{WORKER_A_RACK}        os._exit(3)", "Its process exited with status 3."),
    ],
)
def test_the_reason_is_given(tmp_path, source, reason):
    found = explored(written(tmp_path, source), 20)
    assert reason in found.inconclusive
    assert found.findings == []


def test_a_thread_that_catches_everything_is_stopped_all_the_same(tmp_path):
    source = f"""{SOUND}
        while True:
            try:
                time.sleep(1)
            except BaseException:
                continue
    """
    assert explored(written(tmp_path, source), 20).kinds == ["leak"]


def test_a_failure_that_does_not_repeat_is_no_finding(tmp_path):
    source = f"""import os\n{SOUND}
        assert round == seat.round, os.urandom(8)
    """
    found = explored(written(tmp_path, source))
    assert found.findings == []
    assert "not when the schedule was played again" in found.inconclusive


def test_a_schedule_of_an_earlier_version_of_the_player_is_not_taken_for_a_clean_run(tmp_path):
    [finding] = explored(written(tmp_path, NO_ROUND)).findings
    edited = written(tmp_path, "\n" * 30 + NO_ROUND)
    assert "Has it been edited?" in explored(edited, schedule=finding.schedule).inconclusive


def test_a_run_with_time_for_few_schedules_is_not_called_clean(tmp_path):
    found = finder.explore(entry_for(written(tmp_path, SOUND)), finder.Effort(seconds=0.0))
    assert "few schedules were tried" in found.inconclusive and found.kinds is None


def test_a_game_that_takes_too_long_in_real_time_is_not_judged(tmp_path):
    shorter = "from scrabble_ref.races import trial\ntrial.LONGEST_GAME = -1\n"
    found = explored(written(tmp_path, shorter + SOUND), 10)
    assert found.findings == [] and "too slow to explore" in found.inconclusive
