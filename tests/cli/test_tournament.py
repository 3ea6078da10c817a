import json

from tests.commands import run


def test_the_bundled_players_play_a_round_robin(tmp_path):
    done = run(
        "tournament", "greedy", "incremental", "novice", "--games", 2, "--json", cwd=tmp_path
    )
    result = json.loads(done.stdout)
    assert result["games"] == 6
    assert {(row["games"], row["faults"]) for row in result["standings"]} == {(4, 0)}
