"""Closed pipes, full disks and odd destinations lose no work and give no traceback."""

import errno
import os
import subprocess
from types import SimpleNamespace

import pytest

from scrabble_ref import ScrabbleError, saving
from scrabble_ref.store.game_log import read_log
from tests.classroom import IDLE, QUICK, hand_in, toy_flags
from tests.commands import COMMAND, run
from tests.platforms import linux_only
from tests.reports import store_games

CHATTY = QUICK.replace("    return", "    print('thinking', flush=True)\n    return")


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(hand_in(tmp_path, ada=CHATTY, bob=IDLE))
    return ["ada.py", "bob.py", "--isolation", "thread", *toy_flags(tmp_path)]


def in_shell(line, *arguments):
    command = ["sh", "-c", line, "sh", *COMMAND, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
    return done


def into_closed_pipe(*arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.run([*COMMAND, *arguments], stdout=pipe, stderr=pipe, timeout=100)


def test_a_closed_pipe_loses_no_log_and_is_no_players_fault(game, tmp_path):
    assert into_closed_pipe("play", *game, "--log", "log").returncode == 0
    result = read_log(tmp_path / "log")
    assert (result.winner, result.faults) == ("ada", {})


def test_a_closed_pipe_loses_no_report_and_is_no_entrys_fault(game, tmp_path):
    flags = ["--games", "2", "--db", "r.db", "--report", "r.html"]
    assert into_closed_pipe("tournament", *game, *flags).returncode == 0
    assert (tmp_path / "r.html").read_bytes().rstrip().endswith(b"</html>")
    shown = run("standings", "r.db").stdout
    assert "2/2" in shown and "ada, game" not in shown


def test_the_standings_do_not_wait_for_the_report(game):
    command = [*COMMAND, "tournament", *game, "--games", "2", "--report", "r.html"]
    said = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert said.index("2 games\n") < said.index("The report is in r.html")


@linux_only
@pytest.mark.parametrize("command", ["--help", "standings r.db", "standings r.db --csv"])
def test_a_full_standard_output_is_an_error_with_its_cause(game, tmp_path, command):
    store_games(tmp_path / "r.db", [])
    done = in_shell('"$@" >/dev/full', *command.split())
    assert done.returncode == 2
    assert "Standard output cannot be written: No space left" in done.stderr


@linux_only
@pytest.mark.parametrize("streams", ["<&- >&- 2>&-", "2>/dev/full"])
def test_a_game_is_saved_whatever_the_standard_streams_are(game, tmp_path, streams):
    assert in_shell(f'"$@" {streams}', "play", *game, "--json", "--log", "log").returncode == 0
    assert read_log(tmp_path / "log").winner == "ada"


@linux_only
@pytest.mark.parametrize("command", ["play", "report", "new"])
def test_a_write_that_fails_halfway_leaves_the_folder_as_it_was(game, tmp_path, command):
    store_games(tmp_path / "r.db", [])
    (tmp_path / "old").write_text('{"format": "scrabble-ref game log"}')
    (tmp_path / "old.html").write_text("<p>")
    arguments = {
        "play": [*game, "--log", "old"],
        "report": ["r.db", "-o", "old.html"],
        "new": ["cy"],
    }

    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    before = files()
    line = 'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 "$@"'
    done = in_shell(line, command, *arguments[command])
    assert done.returncode == 2 and "Free some space" in done.stderr
    assert files() == before


@linux_only
@pytest.mark.parametrize(
    "line",
    [
        '"$@" /dev/stdout | cat >out',
        '"$@" /dev/stdout >out',
        '{ "$@" /dev/fd/3 >/dev/null; cat <&3 >out; } 3<>held',
        'mkfifo pipe; timeout 90 cat pipe >out & "$@" pipe; wait',
        'ln -s out link; "$@" link; test -L link',
        'touch out; chmod 600 out; "$@" out; test "$(stat -c %a out)" = 600',
    ],
)
def test_a_log_can_go_to_a_stream_a_link_or_a_private_file(game, tmp_path, line):
    assert in_shell(line, "play", *game, "--log").returncode == 0
    written = (tmp_path / "out").read_text()
    assert "scrabble-ref game log" in written and '"kind": "end"' in written
    assert ("thinking" in written) == ("stdout" in line)


def test_on_windows_a_file_that_is_refused_may_be_open_in_another_program(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(saving, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(type(tmp_path), "open", refuse)
    with pytest.raises(ScrabbleError, match="If it is open, as in Excel, close it"):
        saving.save(tmp_path / "roster.csv", b"")


def test_a_run_that_cannot_start_names_no_database(game, tmp_path):
    assert "Results go to" not in run("tournament", *game[1:], status=2).stderr
    assert not list(tmp_path.glob("*.db*"))
