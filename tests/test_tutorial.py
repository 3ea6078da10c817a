"""The threaded players of the README and of the tutorial. tests/test_docs.py runs the rest."""

import re

import pytest

from scrabble_ref import Dictionary, Referee, Rules
from scrabble_ref.testing import rehearse
from tests.commands import ROOT, run
from tests.platforms import needs_two_cores
from tests.test_docs import README, examples
from tests.toys import gos, of_kind, won_cleanly

PARALLEL = ROOT / "examples" / "threads" / "parallel.py"
PLAYERS = sorted({*PARALLEL.parent.glob("*.py")} - {PARALLEL})
WORDS = Dictionary(["AAA", "AAAA"])  # so the opening rack has no board


def test_the_page_shows_the_example_files_as_they_are():
    shown = {
        code
        for _, code in examples(ROOT / "docs" / "tutorials" / "threads.md")
        if code.startswith("# ")
    }
    files = [*PLAYERS, PARALLEL]
    assert shown == {f"# {path.name}\n{path.read_text(encoding='utf-8')}" for path in files}


@pytest.mark.parametrize("path", PLAYERS, ids=lambda path: path.stem)
def test_an_example_passes_on_a_rack_with_no_board_and_solves_the_rest(path, mode):
    rules = Rules(start_tiles=2, final_tiles=4, bag="AAAA", round_timeout=30)
    with Referee(WORDS, rules=rules, **mode) as referee:
        result = referee.play([path])
    won_cleanly(result, path.stem)
    assert [stall.reason for stall in of_kind(result, "stall")] == ["passed"]
    assert gos(result) == [(path.stem, 2), (path.stem, 3)]
    assert of_kind(result, "illegal") == of_kind(result, "output") == []


@pytest.mark.parametrize(
    "mode", [{"isolation": "process"}, pytest.param({"cores": 2}, marks=needs_two_cores)]
)
def test_so_does_the_parallel_one_in_a_process(mode):
    test_an_example_passes_on_a_rack_with_no_board_and_solves_the_rest(PARALLEL, mode)


@pytest.mark.parametrize("path", PLAYERS, ids=lambda path: path.stem)
def test_an_example_can_be_rehearsed(path):
    rounds = rehearse(path, "AAAA", WORDS, rules=Rules(start_tiles=2))
    assert [played.solved for played in rounds] == [False, True, True]


def test_the_careless_player_fails_as_the_page_tells(tmp_path):
    page = ROOT / "docs" / "tutorials" / "threads.md"
    [manager] = [code for _, code in examples(page) if code.startswith("# manager.py")]
    (tmp_path / "careless.py").write_text(manager.replace(", round=round", ""), encoding="utf-8")
    printed = run("races", "careless.py", "--schedules", "100", cwd=tmp_path, status=1).stdout
    steps = [
        "wrong_rack",
        "a rival calls go",
        "is held up",
        "takes rack 2",
        "cancel.set()",
        "tiles for a rack of 8",
    ]
    assert re.search(".*".join(map(re.escape, steps)), printed, re.DOTALL), printed


def test_the_readmes_race_is_found_and_repeated_as_it_shows(tmp_path):
    [player] = [code for _, code in examples(README) if code.startswith("# pooled.py")]
    (tmp_path / "pooled.py").write_text(player, encoding="utf-8")
    shown = README.read_text(encoding="utf-8").split("$ scrabble-ref races pooled.py\n")[1]
    shown = shown.partition("found in")[0]
    schedule = shown.partition("--schedule ")[2].split()[0]
    for flags in (["--schedules", "30"], ["--schedule", schedule]):
        printed = run("races", "pooled.py", *flags, cwd=tmp_path, status=1).stdout
        assert printed.partition("found in")[0].split() == shown.split()
