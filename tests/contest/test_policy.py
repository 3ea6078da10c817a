"""A contest may forbid the solver, other languages, and packages that it does not list."""

import pytest

from scrabble_ref import Referee, ScrabbleError, player
from scrabble_ref.contest.intake import take_in
from scrabble_ref.entries.policy import Policy
from scrabble_ref.testing import rehearse
from tests.classroom import hand_in, tournament
from tests.toys import RULES, WORDS, Quick

STRICT = {"forbid_solver": True, "forbid_other_languages": True, "allowed_packages": ["bs4"]}
SOLVER = "This contest forbids the solver"
YAML = "This contest does not allow the package yaml"


def source(top="", in_game="pass"):
    return (
        f"{top}\nfrom scrabble_ref import Board, player\n@player\ndef play(turn):\n"
        f"    {in_game}\n    return Board().across(turn.tiles)\n"
    )


@pytest.fixture
def admit(tmp_path):
    """What a contest makes of `ada` before any code runs: its snapshot, or why it is set aside."""

    def admit(files, policy=STRICT):
        intake = take_in(hand_in(tmp_path, {f"ada/{n}": files[n] for n in files}), Policy(**policy))
        return intake.snapshots.get("ada") or intake.entries["ada"].set_aside.message

    return admit


def loads(snapshot):
    return rehearse(snapshot, "AA", WORDS)[0].solved


def reasons(standings):
    return {aside.name: aside.reason for aside in standings.set_aside}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import scrabble_ref.solver.quick", SOLVER),
        ("from scrabble_ref import check, solver", SOLVER),
        ("from scrabble_ref.players.champion import Champion", SOLVER),
        ("import importlib; importlib.import_module('scrabble_ref.solver')", SOLVER),
        ("import os, yaml", YAML),
        ("__import__('yaml')", YAML),
    ],
)
def test_an_import_in_mid_game_sets_the_entry_aside_before_any_game(admit, line, reason):
    found = admit({"bot.py": source(in_game=line)})
    assert found.startswith(reason) and found.endswith(". The import is in bot.py, line 5.")


def test_imports_are_followed_through_the_entrys_files(admit):
    files = {
        "bot.py": source(in_game="import tools.search"),
        "tools/__init__.py": "",
        "tools/search.py": "from . import deep",
        "tools/deep.py": "import tools.search\ntry:\n  import yaml\nexcept ImportError:\n  pass",
    }
    assert admit(files).endswith("tools/deep.py, line 3.")


def test_code_that_never_runs_in_play_may_import_anything(admit, tmp_path):
    top = (
        "import helper\nfrom typing import TYPE_CHECKING\n"
        "if TYPE_CHECKING:\n    import yaml\nif __name__ == '__main__':\n    import yaml"
    )
    files = {
        "player.py": source(top),
        "old_player.py": source("import yaml"),
        "helper.py": "import json",
        "plot.py": "import matplotlib",
        "tests/helper.py": "import pytest",
        "tests/test_bot.py": "import pytest, helper, scrabble_ref.solver",
    }
    assert loads(admit(files))
    assert not take_in(tmp_path, Policy(**STRICT)).entries["ada"].uses_solver


HIDDEN = {
    "importlib.import_module('ya' + 'ml')": YAML,
    "importlib.import_module('.solver', 'scrabble_ref')": SOLVER,
    "__import__('scrabble_ref', fromlist=['solver'])": SOLVER,
    "exec('import yaml')": YAML,
    "exec('import yaml', {})": YAML,
    "importlib.import_module('hel' + 'per')": YAML,
    "exec('from .yaml import safe_load')": "cannot import name",
}


@pytest.mark.parametrize("in_a_process", [False, True], ids=["thread", "process"])
def test_an_import_that_the_source_hides_is_refused_when_it_happens(admit, in_a_process):
    # An allowed package may import what it needs. The C code of pickle imports on behalf of its
    # caller, as that of numpy does.
    top = f"""
import bs4.css, importlib, pickle
pickle.dumps(bs4.css.soupsieve.SoupSieve)
for line, reason in {HIDDEN}.items():
    try:
        exec(line)
    except ImportError as error:
        assert reason in str(error), line
    else:
        raise AssertionError(line)
"""
    snapshot = admit({"bot.py": source(top), "helper.py": "import yaml", "yaml/.gitkeep": ""})
    with Referee(WORDS, rules=RULES) as referee:
        assert referee.play([snapshot]).winner if in_a_process else loads(snapshot)


def test_in_set_up_that_sets_the_entry_aside_and_in_mid_game_it_is_a_fault(tmp_path):
    line = "import importlib; importlib.import_module('scrabble_ref.' + 'solver')"
    entries = hand_in(tmp_path, ada=source(in_game=line), bob=source(line))
    passer = player(lambda turn: None)  # a rival that can win may do so before the import
    standings = tournament([entries, passer], **STRICT).run()
    assert SOLVER in reasons(standings)["bob"]
    assert [SOLVER in fault.message for fault in standings.fault_reports] == [True, True]


def test_each_rule_forbids_only_its_own(admit):
    assert loads(admit({"bot.py": source("import scrabble_ref.solver")}, {"allowed_packages": []}))
    assert loads(admit({"bot.py": source("import yaml")}, {"forbid_solver": True}))


@pytest.mark.parametrize("manifest", ['command = "absent"', 'player = "bot.py"\nbuild = "absent"'])
def test_another_language_is_set_aside_without_being_run(admit, manifest):
    assert "forbids other languages" in admit({"player.toml": manifest, "bot.py": source()})


def test_a_command_does_not_hide_a_python_file(admit):
    files = {"player.toml": 'command = "python bot.py"', "bot.py": "import scrabble_ref.solver"}
    assert SOLVER in admit(files, {"forbid_solver": True})


def test_bundled_players_are_exempt_but_not_their_namesakes(tmp_path):
    hand_in(tmp_path, champion=source("import scrabble_ref.solver"))
    intake = take_in(["champion", tmp_path / "champion.py"], Policy(**STRICT))
    assert list(intake.snapshots) == ["champion"] and loads(intake.snapshots["champion"])


def test_a_stricter_policy_leaves_no_forbidden_entry_in_the_standings(tmp_path):
    def hold(**options):
        return tournament([entries, Quick, "greedy"], db=tmp_path / "results.db", **options).run()

    entries = hand_in(tmp_path / "class", ada=source("import yaml"))
    hold()
    with pytest.raises(ScrabbleError, match=f"(?s)add --replay ada to strike out.*{YAML}"):
        hold(**STRICT)
    standings = hold(**STRICT, replay=["ada"])
    assert list(reasons(standings)) == ["ada"]
    assert "ada" not in [row.name for row in standings.standings]
    assert hold(**STRICT).games == standings.games == 2
    assert hold().games == 6
