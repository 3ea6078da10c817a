import json

from tests.classroom import IDLE, QUICK, hand_in, sql, tournament
from tests.commands import run


def test_verify_passes_honest_games_and_names_an_altered_one(tmp_path):
    db = tmp_path / "r.db"
    tournament(hand_in(tmp_path, ada=QUICK, bob=IDLE), db=db).run()
    assert run("verify", db).stdout == "2 games checked, 0 problems.\n"
    sql(db, "UPDATE games SET summary = json_set(summary, '$.winner', 'bob') WHERE id = 2")
    assert run("verify", db, status=1).stdout.startswith("Game 2 has been altered: the winner")
    report = json.loads(run("verify", db, "--json", status=1).stdout)
    assert [problem["game"] for problem in report["problems"]] == [2]


def test_a_missing_file_is_bad_input_and_is_not_created(tmp_path):
    assert "does not exist" in run("verify", tmp_path / "r.db", status=2).stderr
    assert list(tmp_path.iterdir()) == []
