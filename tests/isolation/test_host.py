"""What the machine cannot enforce is found by trying it, and said once."""

import errno
import os
import subprocess
import time

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.isolation import host
from tests.isolation.kit import COMMAND, isolated, linux_only, printed, write_player
from tests.platforms import WINDOWS, posix_only

needs_landlock = pytest.mark.skipif(
    host.landlock_support().version < 6, reason="needs a recent Landlock"
)


@pytest.fixture(autouse=True)
def nothing_known_yet():
    host.say_once.cache_clear()
    host.landlock_support.cache_clear()
    yield
    host.landlock_support.cache_clear()


def test_the_fallback_is_announced_once_and_uses_the_wall_clock(tmp_path, monkeypatch, caplog):
    monkeypatch.delattr("os.fork", raising=False)
    for _ in range(2):
        with isolated() as referee:
            assert referee.play([write_player(tmp_path)]).events[0].clock == "wall"
    [warning] = caplog.messages
    assert "fresh processes" in warning


def wins_with_one_warning(folder, caplog):
    with isolated() as referee:
        result = referee.play([write_player(folder, "import colorsys; open('notes', 'w')")])
    assert (result.winner, result.faults) == ("ada", {})
    [warning] = caplog.messages
    return warning


@linux_only
def test_a_cpu_clock_that_ticks_coarsely_is_not_trusted(tmp_path, monkeypatch, caplog):
    fine = time.thread_time
    monkeypatch.setattr(time, "thread_time", lambda: fine() // 0.01 * 0.01)
    with isolated() as referee:
        assert referee.play([write_player(tmp_path)]).events[0].clock == "wall"
    [warning] = caplog.messages
    assert "too coarse" in warning


@needs_landlock
def test_a_recent_kernel_gets_no_warning_and_the_probe_leaves_nothing(temp):
    assert host.warning() is None
    assert not os.listdir(temp)


@needs_landlock
def test_an_old_kernel_is_told_just_what_it_lacks(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("landlockpy.abi_version", lambda: 4)
    warning = wins_with_one_warning(tmp_path, caplog)
    assert "signalling" in warning and "TCP" not in warning and "results" not in warning


@needs_landlock
@pytest.mark.parametrize("version", [1, 2])
def test_the_results_cannot_be_emptied_before_linux_6_2(version, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("landlockpy.abi_version", lambda: version)
    results = tmp_path / "results.db"
    results.write_text("standings")
    set_up = f"""
        for attempt in [
            lambda: os.truncate({str(results)!r}, 0),
            lambda: os.open({str(results)!r}, os.O_TRUNC | 3),
            lambda: os.open(__file__, os.O_TRUNC | os.O_RDONLY),
        ]:
            try:
                attempt()
            except PermissionError:
                print("denied")
        """
    play = "open('notes', 'w').truncate(3); os.truncate('notes', 1)"
    play += "; assert os.path.getsize('notes') == 1"
    with isolated() as referee:
        result = referee.play([write_player(tmp_path, play, set_up)])
    assert (result.winner, printed(result).split()) == ("ada", ["denied"] * 3)
    assert results.read_text() == "standings"
    assert "results" not in caplog.text and "TCP" not in caplog.text


@needs_landlock
def test_truncation_that_nothing_stops_is_warned_of(monkeypatch):
    monkeypatch.setattr("landlockpy.abi_version", lambda: 2)
    monkeypatch.setattr("scrabble_ref.isolation.linux.seccomp.install", lambda *_: None)
    assert "emptying any file of yours, such as the results" in host.warning()


@needs_landlock
def test_a_filter_that_does_nothing_is_found_out(monkeypatch):
    monkeypatch.setattr("scrabble_ref.isolation.linux.seccomp.install", lambda *_: None)
    assert "can change the permissions and times of your files" in host.warning()
    assert host.why_files_are_exposed() == "the seccomp filter does not work on this machine"


@needs_landlock
@pytest.mark.parametrize(("version", "why"), [(0, "this kernel has no Landlock"), (1, None)])
def test_files_are_exposed_only_without_landlock(version, why, monkeypatch):
    monkeypatch.setattr("landlockpy.abi_version", lambda: version)
    assert host.why_files_are_exposed() == why


def test_files_are_exposed_in_the_fallback(monkeypatch):
    monkeypatch.delattr("os.fork", raising=False)
    assert "Linux" in host.why_files_are_exposed()


@needs_landlock
@pytest.mark.parametrize("call", ["abi_version", "Ruleset.restrict"])
def test_games_go_on_where_landlock_is_refused(call, tmp_path, monkeypatch, caplog):
    from landlockpy import LandlockError

    def refuse(*_):
        raise LandlockError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(f"landlockpy.{call}", refuse)
    assert "seccomp profile" in wins_with_one_warning(tmp_path, caplog)
    assert host.why_files_are_exposed() == "this machine refuses Landlock"


@needs_landlock
@pytest.mark.parametrize("place", ["TMPDIR", "Python"])
def test_games_go_on_where_grants_do_nothing(place, tmp_path, temp, monkeypatch, caplog):
    from landlockpy import Ruleset

    folder, grant = (
        str(temp) if place == "TMPDIR" else os.path.dirname(os.__file__),
        Ruleset.allow_path,
    )
    monkeypatch.setattr(
        Ruleset,
        "allow_path",
        lambda rules, path, how: path.startswith(folder) or grant(rules, path, how),
    )
    assert f"file system of {folder}," in wins_with_one_warning(tmp_path, caplog)


def play_under(wrapper, folder):
    (folder / "words.txt").write_text("aa")
    play = ["play", write_player(folder), "--isolation", "process", "--dictionary", "words.txt"]
    return subprocess.run([*wrapper, *COMMAND, *play], cwd=folder, capture_output=True, text=True)


@posix_only
def test_a_low_limit_on_open_files_is_named_as_the_cause(tmp_path):
    done = play_under(["sh", "-c", 'ulimit -n 16 && exec "$@"', "sh"], tmp_path)
    assert done.returncode == 2 and "`ulimit -n 1024`" in done.stderr


@linux_only
def test_an_unreadable_folder_on_the_path_is_passed_over(tmp_path, monkeypatch):
    (closed := tmp_path / "closed").mkdir(mode=0)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{closed}/tools/bin")
    wrapper = ["setpriv", "--bounding-set=-all"] if os.getuid() == 0 else []  # root could enter
    done = play_under(wrapper, tmp_path)
    closed.rmdir()
    assert done.returncode == 0, done.stderr


def test_a_machine_that_cannot_start_a_process_is_no_fault_of_the_entry(
    either_launcher, tmp_path, monkeypatch
):
    def refuse(*_, **__):
        raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))

    host.landlock_support()  # it too starts a process
    monkeypatch.setattr(subprocess, "Popen", refuse)
    advice = "Close some programs" if WINDOWS else "ulimit -u"
    with isolated() as referee, pytest.raises(ScrabbleError, match=advice):
        referee.play([write_player(tmp_path)])


@pytest.mark.parametrize("code", [errno.EMFILE, errno.EAGAIN, errno.EFBIG])
def test_ulimit_is_advised_only_where_there_is_one(code):
    assert ("ulimit" in host.explained(OSError(code, "Short"))) == (os.name == "posix")
