import json
import os
import subprocess
import sys

import pytest

from tests.commands import run

STARTERS = {"ada": "function", "bots/2 fast.py": "class", "check": "function", "work": "manager"}


def test_each_starter_plays_legally_and_passes_its_test(tmp_path):
    for name, style in STARTERS.items():
        advice = run("new", name, "--style", style, cwd=tmp_path).stdout
        assert "python -m pytest" in advice  # a bare pytest may be another Python's
    files = [path for path in tmp_path.rglob("*.py") if not path.name.startswith("test_")]
    assert len(files) == len(STARTERS)
    for file in files:
        game = json.loads(run("play", file, "--seed", 1, "--json").stdout)
        kinds = {event["kind"] for event in game["events"]}
        assert "go" in kinds and not kinds & {"illegal", "fault"}, file
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # a newcomer has none
    command = [sys.executable, "-m", "pytest", "-q"]
    assert (
        b"12 passed" in subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).stdout
    )


@pytest.mark.parametrize("existing", ["ada.py", "test_ada.py"])
def test_it_never_overwrites_a_file(tmp_path, existing):
    (tmp_path / existing).write_text("mine")
    assert existing in run("new", "ada", cwd=tmp_path, status=2).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {existing: "mine"}


@pytest.mark.parametrize("name", ["random", "a.b", "", 'x"y'])
def test_a_name_that_would_not_work_is_refused(tmp_path, name):
    run("new", name, cwd=tmp_path, status=2)
    assert list(tmp_path.iterdir()) == []
