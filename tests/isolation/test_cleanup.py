"""No process and no folder outlives its game or its referee."""

import contextlib
import gc
import os
import signal
import subprocess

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

pytestmark = linux_only

ESCAPE = "subprocess.run('sleep 100 & echo $!', shell=True, start_new_session=True)"
ESCAPE_AND_HANG = f"{ESCAPE}; Path('here').touch(); time.sleep(100)"


def survivors(result):
    pids, found = printed(result).split(), []
    assert pids
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(int(pid)))
    return list(filter(is_alive, found))


def test_an_orphan_in_its_own_session_ends_with_its_game(tmp_path):
    with isolated() as referee:
        assert survivors(referee.play([write_player(tmp_path, ESCAPE)])) == []


@pytest.mark.parametrize(
    "play",
    [
        "print(subprocess.Popen(['sleep', '100'], start_new_session=True).pid)",
        "os.system('sleep 100 & echo $!'); os._exit(1)",
    ],
)
def test_children_end_with_their_game_in_the_fallback(play, tmp_path, monkeypatch):
    monkeypatch.delattr("os.fork")
    with isolated() as referee:
        result = referee.play([write_player(tmp_path, play)])
        until(lambda: not survivors(result))


def test_closing_leaves_no_process_descriptor_or_folder(either_launcher, tmp_path, temp):
    ada = write_player(tmp_path, "os.makedirs(turn.tiles + '/in'); os.chmod(turn.tiles, 0)")
    me = psutil.Process()
    children, descriptors = set(me.children(recursive=True)), me.num_fds()
    with isolated() as referee:
        assert referee.play([ada]).winner == "ada"
    assert set(me.children(recursive=True)) <= children
    assert list(temp.iterdir()) == []
    until(lambda: me.num_fds() <= descriptors)


def test_a_referee_that_is_dropped_unclosed_leaves_nothing(tmp_path, temp):
    assert isolated().play([write_player(tmp_path)]).winner == "ada"
    gc.collect()
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize("stage", ["set_up", "play"])
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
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
