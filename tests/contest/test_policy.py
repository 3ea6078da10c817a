"""A contest may forbid the solver, other languages, and packages that it does not list."""

import pytest

from scrabble_ref import ScrabbleError, Tournament, player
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
def hold(tmp_path):
    """Hold a tournament in which `ada` hands in these files."""

    def hold(files, rivals=(Quick, "greedy"), policy=STRICT, isolation="thread", **options):
        for name, text in files.items():
            path = tmp_path / "class" / "ada" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        players = [tmp_path / "class", *rivals]
        options |= {"rules": RULES, "games": 2, "isolation": isolation, "unconfined": True}
        return Tournament(players, WORDS, **policy, **options).run()

    return hold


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
def test_an_import_in_mid_game_sets_the_entry_aside_before_any_game(hold, line, reason):
    standings = hold({"bot.py": source(in_game=line)})
    assert reasons(standings)["ada"].startswith(reason)
    assert reasons(standings)["ada"].endswith("The import is in bot.py, line 5.")
    assert "ada" not in [row.name for row in standings.standings]


def test_imports_are_followed_through_the_entrys_files(hold):
    files = {
        "bot.py": source(in_game="import tools.search"),
        "tools/__init__.py": "",
        "tools/search.py": "from . import deep",
        "tools/deep.py": "import tools.search\ntry:\n  import yaml\nexcept ImportError:\n  pass",
    }
    assert reasons(hold(files))["ada"].endswith("tools/deep.py, line 3.")


def test_code_that_never_runs_in_play_may_import_anything(hold):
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
    standings = hold(files)
    assert standings.set_aside == standings.fault_reports == []
    assert not any(row.uses_solver for row in standings.standings)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("importlib.import_module('ya' + 'ml')", YAML),
        ("importlib.import_module('.solver', 'scrabble_ref')", SOLVER),
        ("__import__('scrabble_ref', fromlist=['solver'])", SOLVER),
        ("exec('import yaml')", YAML),
    ],
)
def test_an_import_that_the_source_hides_is_refused_when_it_happens(hold, line, reason):
    assert reason in reasons(hold({"bot.py": source(f"import importlib; {line}")}))["ada"]


@pytest.mark.parametrize("isolation", ["thread", "process"])
def test_a_hidden_import_in_mid_game_is_a_fault(hold, isolation):
    bot = source("from importlib import import_module", "import_module('scrabble_ref.' + 'solver')")
    passer = player(lambda turn: None)  # a rival that can win may do so before the import
    standings = hold({"bot.py": bot}, rivals=[passer], isolation=isolation)
    assert len(standings.fault_reports) == 2
    assert all(SOLVER in fault.message for fault in standings.fault_reports)


def test_an_allowed_package_may_import_what_it_needs(hold):
    # The C code of pickle imports on behalf of its caller, as that of numpy does.
    top = "import bs4.css, pickle\npickle.dumps(bs4.css.soupsieve.SoupSieve)"
    standings = hold({"bot.py": source(top)}, policy={"allowed_packages": ["bs4"]})
    assert standings.set_aside == standings.fault_reports == []


def test_each_rule_forbids_only_its_own(hold):
    files = {"bot.py": source("import scrabble_ref.solver")}
    assert hold(files, policy={"allowed_packages": []}).set_aside == []
    assert hold({"bot.py": source("import yaml")}, policy={"forbid_solver": True}).set_aside == []


@pytest.mark.parametrize("manifest", ['command = "absent"', 'player = "bot.py"\nbuild = "absent"'])
def test_another_language_is_set_aside_without_being_run(hold, manifest):
    files = {"player.toml": manifest, "bot.py": source()}
    assert "forbids other languages" in reasons(hold(files))["ada"]


def test_a_command_does_not_hide_a_python_file(hold):
    files = {"player.toml": 'command = "python bot.py"', "bot.py": "import scrabble_ref.solver"}
    assert SOLVER in reasons(hold(files, policy={"forbid_solver": True}))["ada"]


def test_bundled_players_are_exempt_but_not_their_namesakes(hold, tmp_path):
    (tmp_path / "champion.py").write_text(source("import scrabble_ref.solver"))
    standings = hold({"bot.py": source()}, rivals=["champion", tmp_path / "champion.py"])
    assert list(reasons(standings)) == ["champion#2"]
    assert standings.fault_reports == []


def test_a_stricter_policy_leaves_no_forbidden_entry_in_the_standings(hold, tmp_path):
    files, db = {"bot.py": source("import yaml")}, tmp_path / "results.db"
    hold(files, policy={}, db=db)
    with pytest.raises(ScrabbleError, match=f"(?s)add --replay ada to strike out.*{YAML}"):
        hold(files, db=db)
    standings = hold(files, db=db, replay=["ada"])
    assert list(reasons(standings)) == ["ada"]
    assert "ada" not in [row.name for row in standings.standings]
    assert hold(files, db=db).games == standings.games == 2
    assert hold(files, policy={}, db=db).games == 6
