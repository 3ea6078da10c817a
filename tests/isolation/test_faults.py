"""One failure harms one player, and is reported with its true cause."""

import json

import pytest

from scrabble_ref.isolation import host
from tests.commands import run
from tests.isolation.kit import bad, isolated, printed, write_player
from tests.platforms import WINDOWS, posix_only
from tests.toys import of_kind

SEGFAULT = "access violation" if WINDOWS else "SIGSEGV"
NEED_POSIX = ["leaves_its_pipe_open", "kills_its_group", "IgnoresSignals", "StopsItself"]

FAULTS = {
    "raises": ("exception", "KeyError: 'Q' (fails.py, line"),
    "exits": ("exit", "sys.exit(3)"),
    "vanishes": ("exit", "status 4"),
    "segfaults": ("crash", SEGFAULT),
    "asks": ("exception", "EOFError"),
    "hoards": ("memory", "100 MB"),
    "hoards_crumbs": ("memory", "100 MB"),
    "hoards_in_children": ("memory", "100 MB"),
    "breeds": ("processes", "64 processes"),
    "babbles": ("protocol", "garbage"),
    "rambles": ("protocol", "oversized"),
    "leaves_its_pipe_open": ("exit", "status 5"),
    "kills_its_group": ("crash", "SIGTERM"),
    "FailsInSetUp": ("exception", "ValueError: no index"),
    "CrashesInSetUp": ("crash", SEGFAULT),
}


def possible_here(players):
    return [name for name in players if not (WINDOWS and name in NEED_POSIX)]


def patient(folder):
    """It passes until the last round, which therefore comes only once its rivals are out."""
    return write_player(folder, "if len(turn.tiles) < turn.rules.final_tiles: return None")


def test_each_fault_has_its_true_cause_while_the_rival_finishes(either_launcher, tmp_path):
    names = [name for name in possible_here(FAULTS) if name != "breeds"]
    with isolated(memory="100MB") as referee:
        result = referee.play([patient(tmp_path), *(bad(f"fails.py:{name}") for name in names)])
    assert result.winner == "ada"
    for name, seated in zip(names, result.players[1:], strict=True):
        fault, (kind, cause) = result.faults[seated], FAULTS[name]
        assert fault.kind == kind and cause in fault.message, (name, fault)
    assert 'File "fails.py"' in result.faults[result.players[1]].traceback
    assert "so far so good" in printed(result)


@pytest.mark.parametrize(
    ("stage", "code", "error"),
    [
        ("set-up", "open('absent')", "FileNotFoundError"),
        ("play", "open('absent')", "FileNotFoundError"),
        ("play", "raise type('SecretError', (Exception,), {})", ""),
    ],
)
def test_a_fault_names_only_pythons_own_errors(stage, code, error, tmp_path):
    if stage == "play":
        ada = write_player(tmp_path, code)
    else:
        source = "class Bob(PlayScrabble):\n    def start_competition(self, seat): pass\n"
        source += f"    def __init__(self): {code}"
        ada = write_player(tmp_path, set_up=source) + ":Bob"
    with isolated() as referee:
        [fault] = referee.play([ada]).faults.values()
    assert (fault.kind, fault.error) == ("exception", error)


def test_too_many_processes_are_a_fault_in_game_after_game(either_launcher, tmp_path):
    kind, cause = FAULTS["breeds"]
    with isolated() as referee:
        for _ in range(2 if host.is_contest_platform() else 1):  # only a fork server is used again
            [fault] = referee.play([bad("fails.py:breeds")]).faults.values()
            assert fault.kind == kind and cause in fault.message


def test_a_hang_in_set_up_is_a_fault_that_names_the_stage(tmp_path, monkeypatch):
    monkeypatch.setattr("scrabble_ref.core.faults.SETUP_GRACE", 0.25)
    hangs = {
        "hangs_at_import.py": "import",
        "hangs.py:InConstructor": "the constructor",
        "hangs.py:InSetDictionary": "set_dictionary",
    }
    with isolated(setup_time=0) as referee:
        result = referee.play([patient(tmp_path), *map(bad, hangs)])
    assert result.winner == "ada"
    for name, stage in zip(result.players[1:], hangs.values(), strict=True):
        assert result.faults[name].kind == "timeout"
        assert result.faults[name].message.endswith(f"still in {stage}")


def test_a_hang_in_set_up_is_a_fault_in_the_fallback(monkeypatch):
    monkeypatch.delattr("os.fork", raising=False)
    monkeypatch.setattr("scrabble_ref.core.faults.SETUP_GRACE", 0.2)
    with isolated(setup_time=0) as referee:
        [fault] = referee.play([bad("hangs_at_import.py")]).faults.values()
    assert fault.kind == "timeout"


def test_a_hang_in_stop_playing_is_a_fault(either_launcher):
    with isolated() as referee:
        [fault] = referee.play([bad("hangs.py:InStopPlaying")]).faults.values()
    assert "stop_playing did not return" in fault.message


def test_a_pest_simply_loses(either_launcher, tmp_path, monkeypatch):
    for grace in ("UNWIND_GRACE", "STOP_GRACE"):  # each pest would spin all that time
        monkeypatch.setattr(f"scrabble_ref.core.faults.{grace}", 0.02)
    pests = ["IgnoresSignals", "StaysInC", "StopsItself", "FloodsBoards", "FloodsOutput"]
    pests = possible_here(pests)
    rival = write_player(tmp_path, "time.sleep(0.01)")
    with isolated() as referee:
        result = referee.play([rival, bad("spins.py"), *(bad(f"pests.py:{p}") for p in pests)])
    assert (result.winner, result.faults) == ("ada", {})
    assert len(result.events) < 50
    assert all(len(event.text) < 20_000 for event in of_kind(result, "output"))


@posix_only
def test_a_forked_helper_may_end_with_sys_exit(tmp_path):
    ada = write_player(tmp_path, "os.wait() if os.fork() else sys.exit()")
    with isolated() as referee:
        result = referee.play([ada])
    assert (result.winner, result.faults) == ("ada", {})


def test_the_command_reports_faults_and_keeps_prints_out_of_its_json(tmp_path):
    (tmp_path / "words.txt").write_text("AA\nAAA\n")
    flags = "--isolation process --memory 100MB --json --bag A --start-tiles 2 --final-tiles 3"
    flags += " --round-timeout 60 --dictionary words.txt"
    players = [patient(tmp_path), bad("fails.py:segfaults"), bad("fails.py:hoards")]
    game = json.loads(run("play", *flags.split(), *players, cwd=tmp_path).stdout)
    assert game["winner"] == "ada"
    assert [game["faults"][name]["kind"] for name in game["players"][1:]] == ["crash", "memory"]


def test_endless_recursion_under_a_raised_limit_runs_out_of_memory(tmp_path, last_words):
    set_up = "sys.setrecursionlimit(10**8)\ndef deeper(): return deeper() + 1"
    with isolated(memory="150MB" if WINDOWS else "50MB") as referee:
        [fault] = referee.play([write_player(tmp_path, "deeper()", set_up)]).faults.values()
    assert fault.kind == "memory"
    if host.is_contest_platform():  # elsewhere it is ended from outside, and can say nothing
        assert "endless recursion" in fault.traceback


# Printing the first exception sends the signal again, as a repeating timer might.
RAISES_AGAIN = """
class Late(BaseException):
    def __str__(self):
        if not raised_twice:
            raised_twice.append(True)
            signal.raise_signal(signal.SIGTERM)
        return "too late"

def late(*_):
    raise Late

raised_twice = []
signal.signal(signal.SIGTERM, late)
"""


def test_a_signal_handler_that_raises_while_a_fault_is_reported_is_an_exception(tmp_path):
    ada = write_player(tmp_path, "signal.raise_signal(signal.SIGTERM)", RAISES_AGAIN)
    with isolated() as referee:
        [fault] = referee.play([ada]).faults.values()
    assert fault.kind == "exception" and "Late: too late" in fault.message
