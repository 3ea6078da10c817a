import json

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.store.game_log import read_log
from tests.classroom import toy_flags
from tests.commands import run

WITHOUT_BOM = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "game.jsonl"
    return log, run("play", "greedy", "--log", log, *toy_flags(log.parent)).stdout


def test_a_log_replays_as_the_game_was_shown(played):
    log, shown = played
    assert json.loads(log.read_text().splitlines()[0])["version"] == 3
    assert run("replay", log).stdout == shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_or_with_unknown_events_replays(played, tmp_path, encoding):
    log, shown = played
    lines = log.read_text().splitlines()
    lines.insert(2, '{"kind": "from the future", "time": 0}')
    (tmp_path / "copy").write_bytes("\r\n".join(lines).encode(encoding))
    assert run("replay", tmp_path / "copy").stdout == shown


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16", "utf-32", *WITHOUT_BOM])
def test_a_name_typed_into_a_log_keeps_its_accents(played, tmp_path, encoding):
    log, shown = played
    (tmp_path / "copy").write_bytes(log.read_text().replace("greedy", "zoë").encode(encoding))
    assert run("replay", tmp_path / "copy").stdout == shown.replace("greedy", "zoë")


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_a_big_endian_log_with_a_bom_replays(played, tmp_path, encoding):
    log, shown = played
    (tmp_path / "copy").write_bytes(f"\ufeff{log.read_text()}".encode(encoding))
    assert run("replay", tmp_path / "copy").stdout == shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_log_is_refused_with_no_warning(tmp_path, caplog, encoding):
    (tmp_path / "empty").write_bytes("".encode(encoding))
    with pytest.raises(ScrabbleError, match="not a game log"):
        read_log(tmp_path / "empty")
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer"),
        (lambda text: text[:-9], "is not JSON"),
        (lambda text: "".join(text.splitlines(True)[:-1]), "before the end"),
        (lambda text: "cat\ndog\n", "not a game log"),
        (lambda text: "", "not a game log"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(played, tmp_path, change, cause):
    (tmp_path / "copy").write_text(change(played[0].read_text()))
    assert cause in run("replay", tmp_path / "copy", status=2).stderr


def test_a_log_replaces_no_other_file(tmp_path):
    (tmp_path / "ada.py").write_text("mine")
    run("play", "greedy", "--log", tmp_path / "ada.py", *toy_flags(tmp_path), status=2)
    assert (tmp_path / "ada.py").read_text() == "mine"


@pytest.mark.usefixtures("no_workers")
def test_a_tournaments_game_is_replayed_by_number(tmp_path):
    flags = ["--games", 1, "--db", "t.db", "--isolation", "thread", *toy_flags(tmp_path)]
    run("tournament", "greedy", "greedy", *flags, cwd=tmp_path)
    assert "wins" in run("replay", "t.db", 1, cwd=tmp_path).stdout
    assert "1 to 1" in run("replay", "t.db", status=2, cwd=tmp_path).stderr
    assert "no game 2" in run("replay", "t.db", 2, status=2, cwd=tmp_path).stderr


def test_a_log_whose_deals_are_mangled_is_refused(played, tmp_path):
    log = tmp_path / "game.jsonl"
    log.write_text(played[0].read_text().replace('"deal",', '"Deal",'))
    assert "round 1 has no deal" in run("replay", log, status=2).stderr


def test_a_log_cannot_be_rerun_but_its_deal_can_be_played(played):
    log, _ = played
    error = run("replay", log, "--rerun", status=2).stderr
    assert "is a game log" in error
    command = error.splitlines()[-1].replace("PLAYER1", "greedy").split()[1:]
    again = json.loads(run(*command, *toy_flags(log.parent)[:2], "--json").stdout)
    first = json.loads(run("replay", log, "--json").stdout)
    assert again["events"][0] == first["events"][0]
