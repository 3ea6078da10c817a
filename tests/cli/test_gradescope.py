"""`check --gradescope`, and the two scripts that Gradescope runs."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from scrabble_ref.races.findings import Exploration
from tests.classroom import IDLE, QUICK, hand_in, toy_flags
from tests.commands import ROOT, run
from tests.platforms import posix_only


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(source, *flags, status=0):
    Path("mine.py").write_text(source)
    flags = [*toy_flags(Path()), "--games", 2, "--isolation", "thread", *flags]
    run("check", "mine.py", "--gradescope", "results.json", *flags, status=status)
    return json.loads(Path("results.json").read_bytes())


def test_the_results_have_a_score_a_test_for_each_part_and_a_leaderboard(monkeypatch):
    monkeypatch.setattr("scrabble_ref.authors.check.TIME_BUDGET", 0)  # which must not cut it short
    monkeypatch.setenv("FORCE_COLOR", "1")
    Path("contest.toml").write_text("[points]\nsolved = 6\nconcurrency = 4\nagainst.idle = 1")
    Path("idle.py").write_text(IDLE)
    found = results(QUICK)
    assert found["score"] == found["leaderboard"][0]["value"] == 7
    assert [(test["name"], test["score"], test["max_score"]) for test in found["tests"]] == [
        ("Solved", 6, 6),
        ("Concurrency", 0, 4),
        ("Against idle", 1, 1),
    ]
    assert "6 of 6 solvable racks" in found["tests"][0]["output"]
    assert "2 of the 2 games" in found["tests"][2]["output"]
    assert "It loads." in found["output"] and "\x1b" not in found["output"]
    assert found["output_format"] == found["test_output_format"] == "text"


def test_skipping_racks_gains_nothing_on_the_leaderboard():
    assert results(IDLE)["leaderboard"][1]["value"] == 60_000


def test_each_run_has_new_deals_unless_it_has_a_seed():
    def deal(*flags):
        raising = QUICK.replace("Board().across(turn.tiles)", "1 / 0")
        return re.search(r"--seed (\d+)", results(raising, *flags)["output"])[1]

    assert deal() != deal()
    assert deal("--seed", 0) == deal("--seed", 0)


def test_an_inconclusive_run_is_put_to_the_teacher(monkeypatch):
    unknown = Exploration(inconclusive="It forks.")
    monkeypatch.setattr("scrabble_ref.races.finder.without_running", lambda _: unknown)
    Path("contest.toml").write_text("[points]\nsolved = 6\nconcurrency = 4")
    found = results(QUICK)
    assert found["score"] == 6 and found["output"].startswith("This score is not final.")
    assert "score" not in found["tests"][1] and "teacher to decide" in found["tests"][1]["name"]


def test_whatever_goes_wrong_there_is_a_file_with_0_and_the_reason():
    def reason(found):
        assert found["score"] == 0
        return found["output"]

    assert "SyntaxError" in reason(results("def oops(:", status=1))
    assert "marks one player" in reason(results(QUICK, "greedy", status=2))
    run("check", "gone.py", "--gradescope", "results.json", *toy_flags(Path()), status=2)
    assert "gone.py: no such file" in reason(json.loads(Path("results.json").read_bytes()))
    assert "set up wrongly" in reason(results(QUICK, "--min-solved", "x", status=2))
    Path("contest.toml").write_text("[points]\nagainst.gone = 1")
    assert "no such rival" in reason(results(QUICK, status=2))
    Path("contest.toml").write_text("[points")
    assert "set up wrongly" in reason(results(QUICK, status=2))


@pytest.mark.parametrize("name", ["mine.py", "grades.json"])
def test_another_file_is_not_overwritten(name):
    Path(name).write_text("{}")
    assert f"would overwrite {name}" in run("check", "--gradescope", name, status=2).stderr
    assert Path(name).read_text() == "{}"


@posix_only
def test_the_example_scripts_run_in_gradescopes_folders(tmp_path):
    root = tmp_path / "autograder"
    source = shutil.copytree(ROOT / "examples" / "gradescope", root / "source")
    toy = "\n".join(['dictionary = "toy words.txt"', 'bag = "A"', "final-tiles = 7", ""])
    toy_flags(source)
    (source / "contest.toml").write_text(toy + (source / "contest.toml").read_text())
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", source]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)

    # The wheel is really installed, but its dependencies are borrowed, which needs no network.
    (tools := tmp_path / "bin").mkdir()
    (tools / "python3").write_text(
        f'#!/bin/sh\n"{sys.executable}" "$@" || exit\n'
        f'[ "$2" != venv ] || echo "{sysconfig.get_path("purelib")}" '
        '> "$(echo venv/lib/*/site-packages)/borrowed.pth"\n'
    )
    (tools / "apt-get").write_text("#!/bin/sh\nexit 1\n")  # a test must install nothing
    for tool in tools.iterdir():
        tool.chmod(0o755)
    pip = dict.fromkeys(["PIP_NO_INDEX", "PIP_NO_DEPS", "PIP_IGNORE_INSTALLED"], "1")
    env = os.environ | pip | {"PATH": f"{tools}:{os.environ['PATH']}", "PIP_NO_COMPILE": "0"}
    subprocess.run(["bash", source / "setup.sh"], env=env, check=True, capture_output=True)

    (root / "results").mkdir()
    script = shutil.copy(source / "run_autograder", root)
    own_points = {"contest.toml": "[points]\nsolved = 999"}
    for files, score in (({}, 0), ({"player.py": QUICK} | own_points, 15)):
        hand_in(root / "submission", files)
        subprocess.run([script], cwd=root, check=True, capture_output=True)
        found = json.loads((root / "results" / "results.json").read_bytes())
        assert (found["score"], len(found["tests"])) == (score, 2)
