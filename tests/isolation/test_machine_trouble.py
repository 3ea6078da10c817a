"""What the machine does to a player is not the player's fault."""

import contextlib
import itertools
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.classroom import IDLE, hand_in
from tests.isolation.kit import isolated, linux_only, printed, until, write_player

pytestmark = linux_only


def waiting_for(go):
    """Code that leaves a file named for its process in TMPDIR, and waits until `go` exists."""
    return f"""
mark = Path(os.environ["TMPDIR"], f"waiting-{{os.getpid()}}")
mark.touch()
for _ in range(6000):
    if os.path.exists({str(go)!r}):
        break
    time.sleep(0.01)
mark.unlink()
"""


def waiter(temp, other_than=()):
    def find():
        with contextlib.suppress(FileNotFoundError):  # a folder is being removed
            pids = {int(mark.name.partition("-")[2]) for mark in temp.rglob("waiting-*")}
            return pids - set(other_than)

    return psutil.Process(until(find).pop())


@pytest.mark.parametrize("victim", ["player", "supervisor"])
@pytest.mark.parametrize("sent", ["SIGKILL", "SIGTERM"])
def test_a_set_up_that_is_killed_is_run_again(victim, sent, tmp_path, temp):
    ada = write_player(tmp_path, set_up=waiting_for(tmp_path / "go"))
    with isolated() as referee, ThreadPoolExecutor() as pool:
        game = pool.submit(referee.play, [ada])
        try:
            first = waiter(temp)
            (first if victim == "player" else first.parent()).send_signal(signal.Signals[sent])
            waiter(temp, other_than=[first.pid])
        finally:
            (tmp_path / "go").touch()
        assert (game.result().winner, game.result().faults) == ("ada", {})


@pytest.mark.parametrize(
    ("failure", "games", "recovers"),
    [("os._exit(3)", 1, True), ("os._exit(3)", 2, False), ("os.kill(os.getpid(), 9)", 1, True)],
)
def test_only_a_repeated_failure_of_the_players_own_is_remembered(
    failure, games, recovers, tmp_path
):
    """A set-up that is killed is tried three times in one game."""
    mended = tmp_path / "mended"
    ada = write_player(tmp_path, set_up=f"os.path.exists({str(mended)!r}) or {failure}")
    with isolated() as referee:
        assert all(referee.play([ada]).faults for _ in range(games))
        mended.touch()
        assert (not referee.play([ada]).faults) == recovers


SCRIPT = """
import json, sys
from scrabble_ref import Dictionary, Referee, Rules, Tournament
from scrabble_ref.core import faults

faults.SETUP_GRACE = 2
words = Dictionary(["AA"])
rules = Rules(bag="A", start_tiles=2, final_tiles=2, round_timeout=2, setup_time=0.5)
kind, isolation, ada, bob = sys.argv[1:]
if kind == "game":
    with Referee(words, rules=rules, isolation=isolation) as referee:
        results = [referee.play([ada, bob])]
else:
    results = []
    Tournament([ada, bob], words, rules=rules, isolation=isolation, games=1).run(results.append)
[result] = results
print(json.dumps([result.winner, list(result.faults)]))
"""


@contextlib.contextmanager
def suspended(folder, kind, isolation, **code):
    """Start a referee, and stop its whole process tree while ada waits for the file `go`.

    Yields a function that lets it go on, and returns the winner and who had faults.
    """
    temp, rival = hand_in(hand_in(folder) / "temp"), hand_in(folder / "rival", bob=IDLE)
    players = [write_player(folder, **code), rival / "bob.py"]
    command = [sys.executable, "-c", SCRIPT, kind, isolation, *players]
    tree = []

    def resume():
        while tree:
            with contextlib.suppress(psutil.NoSuchProcess):
                tree.pop(0).resume()
        (folder / "go").touch()

    def finish():
        resume()
        return json.loads(run.communicate(timeout=60)[0].splitlines()[-1])

    environment = os.environ | {"TMPDIR": str(temp)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as run:
        try:
            waiter(temp)
            tree += [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
            for process in tree:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield finish
        finally:
            resume()


def test_a_suspension_counts_towards_no_limit_and_a_tournament_plays_that_game_again(tmp_path):
    """The cases share one suspension, which is longer than every limit."""
    cases = {}
    with contextlib.ExitStack() as stack:
        for isolation, stage in itertools.product(["thread", "process"], ["set_up", "play"]):
            folder = tmp_path / f"{isolation}-{stage}"
            code = {stage: waiting_for(folder / "go") + "time.sleep(0.05)"}
            cases[folder.name] = stack.enter_context(suspended(folder, "game", isolation, **code))
        long_enough = time.monotonic() + 2.6
        # She passes in the game that is suspended, so a win can come only from another.
        go = tmp_path / "tournament" / "go"
        play = f"late = os.path.exists({str(go)!r})\n{waiting_for(go)}\nif not late: return None"
        cases["again"] = stack.enter_context(
            suspended(go.parent, "tournament", "process", play=play)
        )
        time.sleep(max(1.5, long_enough - time.monotonic()))
        outcomes = {name: finish() for name, finish in cases.items()}
    assert outcomes == {name: ["ada", []] for name in cases}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore::ResourceWarning")
def test_forks_of_the_callers_program_each_have_their_own_warm_processes(tmp_path):
    ada = write_player(tmp_path, "print(os.getppid())")
    context = multiprocessing.get_context("fork")
    servers = context.Queue()

    def fork_server():
        result = referee.play([ada])
        assert (result.winner, result.faults) == ("ada", {})
        return printed(result).split()[0]

    def play_in_fork():
        with referee:
            servers.put({fork_server() for _ in range(5)})

    with isolated() as referee:
        ours = fork_server()
        forks = [context.Process(target=play_in_fork, daemon=True) for _ in range(2)]
        for fork in forks:
            fork.start()
        theirs = servers.get(timeout=60) | servers.get(timeout=60)
        for fork in forks:
            fork.join()
        assert len(theirs - {ours}) == 2
        assert fork_server() == ours
