"""Memory counts once it is used, so the stacks of idle threads do not."""

import pickle
import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from scrabble_ref import Dictionary, ScrabbleError
from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from scrabble_ref.isolation import capacity
from scrabble_ref.isolation.pool import launcher_for
from scrabble_ref.isolation.process import SetUpWatch
from scrabble_ref.isolation.workspace import Config
from tests.isolation.kit import is_alive, isolated, linux_only, printed, until, write_player
from tests.toys import WORDS, won_cleanly

pytestmark = linux_only

IDLE_THREADS = """
def start(count):
    stop = threading.Event()
    try:
        for _ in range(count):
            threading.Thread(target=stop.wait).start()
    finally:
        stop.set()
"""


def test_idle_threads_use_no_memory(tmp_path):
    with isolated(memory="128MB", final_tiles=2) as referee:
        won_cleanly(referee.play([write_player(tmp_path, "start(200)", IDLE_THREADS)]), "ada")


def test_a_worker_thread_keeps_a_stack_of_the_usual_depth(tmp_path):
    set_up = """
        import ctypes
        def measure():
            libc, attributes, size = ctypes.CDLL(None), (ctypes.c_long * 16)(), ctypes.c_size_t()
            libc.pthread_getattr_np(ctypes.c_ulong(threading.get_ident()), attributes)
            libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
            print(size.value)
        def in_a_worker():
            (worker := threading.Thread(target=measure)).start()
            worker.join()
        """
    ada = write_player(tmp_path, "in_a_worker()", set_up)
    with isolated(memory="64MB", final_tiles=2) as referee:
        confined = printed(referee.play([ada]))
    unconfined = [sys.executable, "-c", "import ada; ada.in_a_worker()"]
    assert confined == subprocess.check_output(unconfined, cwd=tmp_path, text=True)


def test_the_limit_on_threads_is_named_in_play_and_in_set_up(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "GROUPS", tmp_path)
    (tmp_path / "pids.max").write_text("300\n")
    set_up = f"{IDLE_THREADS}\nthreading.stack_size(2**30)"  # so a few threads use up the space
    with isolated(memory="128MB") as referee:
        [fault] = referee.play([write_player(tmp_path, "start(9)", set_up)]).faults.values()
        assert "4 GB for stacks" in fault.message and "pids.max allows 300" in fault.message
        with pytest.raises(ScrabbleError, match="4 GB for stacks"):
            referee.play([write_player(tmp_path, set_up=f"{set_up}\nstart(9)", name="bob")])


def test_a_memory_fault_shows_the_line_and_adds_nothing_to_the_output(tmp_path, last_words):
    play = "print('hoarding'); hoard = b'x' * 2**27; time.sleep(60)"
    with isolated(memory="64MB") as referee:
        result = referee.play([write_player(tmp_path, play)])
    [fault] = result.faults.values()
    assert (fault.kind, printed(result)) == ("memory", "hoarding\n")
    assert fault.traceback.endswith('File "ada.py", line 7, in ada\n')


def test_a_player_is_held_to_its_limit_while_nobody_listens(tmp_path):
    set_up = """
        def hoard_on_a_signal():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])
            Path("pid.tmp").write_text(str(os.getpid()))
            os.rename("pid.tmp", "pid")
            signal.sigtimedwait([signal.SIGURG], 60)
            hoard = b"x" * 2**27
            time.sleep(90)
        os.register_at_fork(after_in_child=hoard_on_a_signal)
        """
    snapshot = take_snapshot(entry_for(write_player(tmp_path, set_up=set_up)))
    config = Config(b"", pickle.dumps(Dictionary(WORDS)), "en", memory=2**26)
    with closing(launcher_for(snapshot, config)) as launcher:
        process, _ = launcher.launch(SetUpWatch(60, lambda: None, time.perf_counter))
        try:
            until((pid := process.workspace.scratch / "pid").exists)
            player = psutil.Process(int(pid.read_text()))
            player.send_signal(signal.SIGURG)
            until(lambda: not is_alive(player))
            with pytest.raises(PlayerFailed, match="memory limit of 64 MB"):
                process.listen(60)
        finally:
            process.end()
