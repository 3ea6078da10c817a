"""No process and no folder outlives its game or its referee."""

import contextlib
import gc
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.isolation.kit import (
    COMMAND,
    is_alive,
    isolated,
    linux_only,
    printed,
    until,
    write_player,
)
from tests.platforms import OWN_TERMINAL, WINDOWS, posix_only, press_ctrl_c

ESCAPE = "subprocess.run('sleep 100 & echo $!', shell=True, start_new_session=True)"
ESCAPE_AND_HANG = f"{ESCAPE}; Path('here').touch(); time.sleep(100)"
SLEEPER = "[sys.executable, '-S', '-c', 'import time; time.sleep(100)']"


def survivors(result):
    pids, found = printed(result).split(), []
    assert pids
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(int(pid)))
    return list(filter(is_alive, found))


@linux_only
def test_an_orphan_in_its_own_session_ends_with_its_game(tmp_path):
    with isolated() as referee:
        assert survivors(referee.play([write_player(tmp_path, ESCAPE)])) == []


@pytest.mark.parametrize(
    "play",
    [
        f"print(subprocess.Popen({SLEEPER}, start_new_session=True).pid)",
        f"print(subprocess.Popen({SLEEPER}).pid); os._exit(1)",
        pytest.param("os.system('sleep 100 & echo $!'); os._exit(1)", marks=posix_only),
    ],
)
def test_children_end_with_their_game_in_the_fallback(play, tmp_path, monkeypatch):
    monkeypatch.delattr("os.fork", raising=False)
    with isolated() as referee:
        result = referee.play([write_player(tmp_path, play)])
        until(lambda: not survivors(result))


def test_closing_leaves_no_process_descriptor_or_folder(either_launcher, tmp_path, temp):
    ada = write_player(tmp_path, "os.makedirs(turn.tiles + '/in'); os.chmod(turn.tiles, 0)")
    me = psutil.Process()
    children, descriptors = set(me.children(recursive=True)), WINDOWS or me.num_fds()
    with isolated() as referee:
        assert referee.play([ada]).winner == "ada"
    assert set(me.children(recursive=True)) <= children
    assert list(temp.iterdir()) == []
    until(lambda: WINDOWS or me.num_fds() <= descriptors)  # Windows counts locks among its handles


def test_a_referee_that_is_dropped_unclosed_leaves_nothing(tmp_path, temp):
    assert isolated().play([write_player(tmp_path)]).winner == "ada"

    def is_empty():  # the thread that watched its memory may take a moment to let go
        gc.collect()
        return not list(temp.iterdir())

    until(is_empty)


@linux_only
@pytest.mark.parametrize(
    ("stage", "sent", "status"),
    [("set_up", "SIGINT", 130), ("play", "SIGINT", 130), ("play", "SIGKILL", -9)],
)
def test_nothing_outlives_a_referee_that_is_stopped(stage, sent, status, tmp_path, temp):
    (tmp_path / "words.txt").write_text("AA\n")
    ada = write_player(tmp_path, **{stage: ESCAPE_AND_HANG})
    flags = ["--isolation=process", "--dictionary=words.txt", "--round-timeout=100"]
    with subprocess.Popen(
        [*COMMAND, "play", ada, *flags],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as referee:
        try:
            until(lambda: list(temp.glob("*/scratch/here")))
            family = psutil.Process(referee.pid).children(recursive=True)
            os.killpg(referee.pid, signal.Signals[sent])  # as a terminal does
            errors = referee.communicate(timeout=60)[1]
        finally:
            referee.kill()
    assert referee.returncode == status and b"Traceback" not in errors
    assert len(family) >= 3
    until(lambda: not any(map(is_alive, family)))
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize("stage", ["set_up", "play"])
@pytest.mark.parametrize(
    "isolation", ["thread"] if sys.platform == "linux" else ["thread", "process"]
)
def test_ctrl_c_is_heard_while_nothing_happens(isolation, stage, tmp_path, temp):
    """On Linux, the test above covers processes."""
    (tmp_path / "words.txt").write_text("AA\n")
    ada = write_player(tmp_path, **{stage: "Path('here').touch(); time.sleep(100)"})
    flags = [f"--isolation={isolation}", "--round-timeout=100", "--setup-time=100"]
    with subprocess.Popen(
        [*COMMAND, "play", ada, "--dictionary=words.txt", *flags],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        **OWN_TERMINAL,
    ) as referee:
        try:
            until(lambda: (tmp_path / "here").exists() or list(temp.glob("*/scratch/here")))
            press_ctrl_c(referee)
            errors = referee.communicate(timeout=50)[1]
        finally:
            referee.kill()
    assert referee.returncode == 130 and b"Traceback" not in errors
    assert list(temp.iterdir()) == []


def test_ctrl_c_in_a_tournament_leaves_no_player_or_folder_in_the_fallback(tmp_path, temp):
    (tmp_path / "sitecustomize.py").write_text("import os\nvars(os).pop('fork', None)")
    (tmp_path / "words.txt").write_text("AA\n")
    hang = "Path('here').touch(); time.sleep(100)"
    players = [write_player(tmp_path, hang, name=name) for name in ("ada", "bob")]
    flags = ["--dictionary=words.txt", "--round-timeout=100", "--workers=1"]
    with subprocess.Popen(
        [*COMMAND, "tournament", *players, *flags],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        **OWN_TERMINAL,
    ) as organiser:
        try:
            until(lambda: len(list(temp.glob("*/scratch/here"))) == 2)
            family = psutil.Process(organiser.pid).children(recursive=True)
            players = [process for process in family if "player" in process.cmdline()]
            press_ctrl_c(organiser)
            errors = organiser.communicate(timeout=50)[1]
        finally:
            organiser.kill()
    assert organiser.returncode == 130 and b"fresh processes" in errors and players
    until(lambda: not any(map(is_alive, players)))
    assert list(temp.iterdir()) == []
