import json
import subprocess
import sys

import pytest

from tests.commands import run


@pytest.mark.parametrize(
    ("name", "style"),
    [("ada", "function"), ("bots/2 fast.py", "class"), ("check", "function"), ("work", "manager")],
)
def test_the_starter_plays_legally_and_passes_its_test(tmp_path, name, style):
    advice = run("new", name, "--style", style, cwd=tmp_path).stdout
    assert "python -m pytest" in advice  # a bare pytest may be another Python's
    [file] = [path for path in tmp_path.rglob("*.py") if not path.name.startswith("test_")]
    game = json.loads(run("play", file, "--seed", 1, "--json").stdout)
    kinds = {event["kind"] for event in game["events"]}
    assert "go" in kinds
    assert not kinds & {"illegal", "fault"}
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True
    )
    assert b"2 passed" in tests.stdout


@pytest.mark.parametrize("existing", ["ada.py", "test_ada.py"])
def test_it_never_overwrites_a_file(tmp_path, existing):
    (tmp_path / existing).write_text("mine")
    assert existing in run("new", "ada", cwd=tmp_path, status=2).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {existing: "mine"}


@pytest.mark.parametrize("name", ["random", "a.b", "", 'x"y'])
def test_a_name_that_would_not_work_is_refused(tmp_path, name):
    run("new", name, cwd=tmp_path, status=2)
    assert list(tmp_path.iterdir()) == []
