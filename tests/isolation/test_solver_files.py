"""Where a contest forbids the solver, no route leads a confined entry to its code."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from scrabble_ref import Board, player
from scrabble_ref.bundled import PACKAGE, bundled
from scrabble_ref.isolation import access, host
from tests.classroom import QUICK, hand_in, tournament, toy_flags
from tests.platforms import linux_only, needs_symlinks

RULE = "This contest forbids the solver"
SOURCE = str(PACKAGE / "solver" / "solver.py")
BORROWER = f"import pkgutil\npkgutil.resolve_name('scrabble_ref.solver:Solver')\n{QUICK}"

needs_landlock = pytest.mark.skipif(not host.landlock_support().hides_files, reason="no Landlock")


def reasons(entries, *others):
    contest = tournament(
        [entries, *others], isolation="process", forbid_solver=True, unconfined=True
    )
    standings = contest.run()
    assert standings.fault_reports == []
    return {aside.name: aside.reason for aside in standings.set_aside}


@player
def passed_as_an_object(turn):
    import pkgutil

    pkgutil.resolve_name("scrabble_ref.solver:Solver")
    return Board().across(turn.tiles)


def test_the_rule_binds_an_entry_but_not_the_organisers_players(either_launcher, tmp_path):
    found = reasons(hand_in(tmp_path / "class", ada=BORROWER), "champion", passed_as_an_object)
    assert list(found) == ["ada"] and found["ada"].splitlines()[0].count(RULE) == 1


@linux_only
@needs_landlock
def test_every_route_to_the_solver_sets_the_entry_aside_and_names_the_rule(tmp_path):
    routes = {
        "by_runpy": "import runpy; runpy.run_module('scrabble_ref.solver.solver')",
        "by_pickle": "import pickle; pickle.loads(b'cscrabble_ref.solver\\nSolver\\n.')",
        "by_modules": "import sys; sys.modules['scrabble_ref.solver']",
        "by_attribute": "import scrabble_ref; getattr(scrabble_ref, 'sol' + 'ver')",
        "by_path": f"open({SOURCE!r})",
        "by_champion": f"open({str(bundled('players') / 'champion.py')!r})",
        "by_child": f"import subprocess; subprocess.check_output(['cat', {SOURCE!r}])",
    }
    files = {f"{name}.py": f"{route}\n{QUICK}" for name, route in routes.items()}
    copy = json.dumps(["cp", SOURCE, "mine.py"])
    files["by_build/player.toml"] = f'player = "bot.py"\nbuild = {copy}'
    files["by_build/bot.py"] = QUICK
    files["by_command/player.toml"] = f"command = {copy}"
    found = reasons(hand_in(tmp_path / "class", files, ada=QUICK, bob=QUICK))
    assert sorted(found) == sorted([*routes, "by_build", "by_command"])
    assert [name for name, why in found.items() if why.splitlines()[0].count(RULE) != 1] == []


# It tries every file of the solver's in every folder that it can import from.
SEARCHER = f"""
import bs4, glob, sys
files = [file for folder in sys.path for part in ("solver/**/*.py*", "players/**/champion*")
         for file in glob.glob(f"{{folder}}/scrabble_ref/{{part}}", recursive=True)]
assert {{file.rpartition(".")[2] for file in files}} == {{"py", "pyc"}}
for file in files:
    try:
        open(file)
    except PermissionError:
        continue
    raise SystemExit(file)
import a_neighbour
{QUICK}"""


@linux_only
@needs_landlock
def test_the_solver_is_shut_where_it_lies_among_the_installed_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [site] = tmp_path.glob("env/lib/python*/site-packages")
    shutil.copytree(PACKAGE, site / "scrabble_ref")
    for data in ("players", "dictionaries"):  # a wheel has them inside the package
        shutil.copytree(bundled(data), site / "scrabble_ref" / data, dirs_exist_ok=True)
    hand_in(site, {"others.pth": sysconfig.get_path("purelib")}, a_neighbour="")
    python = tmp_path / "env" / "bin" / "python"
    subprocess.run([python, "-m", "compileall", "-q", site / "scrabble_ref" / "solver"], check=True)
    hand_in(
        tmp_path, {"contest.toml": "version = 1\nforbid-solver = true", "class/ada.py": SEARCHER}
    )
    command = [python, "-m", "scrabble_ref", "tournament", "class", "champion", "--games", "2"]
    command += ["--workers", "1", "--json", *toy_flags(tmp_path)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["set_aside"] == []


@needs_symlinks
def test_another_pythons_solver_is_withheld_and_no_link_is_granted(tmp_path):
    package = "python3.99/site-packages/scrabble_ref"
    lib = hand_in(tmp_path / "lib", {f"{package}/solver/a.py": "", f"{package}/b.py": "", "c": ""})
    (lib / "link").symlink_to(hand_in(tmp_path / "private"))
    (tmp_path / "lib64").symlink_to(lib)
    readable, listable = access.without_the_solver([str(tmp_path / "lib64")])
    assert [os.path.basename(path) for path in readable] == ["c", "b.py"]
    assert os.path.realpath(lib) in listable
