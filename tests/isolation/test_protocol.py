"""Scripted programs on the other end of the wire. They rely on docs/reference/protocol.md."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from scrabble_ref import Dictionary, Referee, Rules, ScrabbleError, check
from scrabble_ref.isolation import protocol
from tests.platforms import WINDOWS, posix_only

WORDS = Dictionary(["AA", "AAA"])
RULES = Rules(bag="A", start_tiles=2, final_tiles=3, round_timeout=20)

PRELUDE = """
ask() { printf '%s\\n' "$1"; read -r answer; printf '%s\\n' "$answer" >&2; }
read -r hello
"""
READY = """ask '{"type":"ready","protocol":1}'\n"""
WIN = """
ask '{"type":"submit","board":"AA"}'
ask '{"type":"wait"}'
ask '{"type":"submit","board":[[-1,0,"A"],[0,0,"A"],[1,0,"A"]]}'
case $answer in *verdict*) ask '{"type":"wait"}';; esac
"""
LINGER = "read -r over\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(script, name="ada"):
    if WINDOWS:
        pytest.skip("needs sh")
    Path(f"{name}.sh").write_text(PRELUDE + script, encoding="utf-8")
    return f"exec:sh {name}.sh"


def play(*players, **mode):
    with Referee(WORDS, rules=RULES, **(mode or {"isolation": "process"})) as referee:
        return referee.play(players, seed=1)


def printed(result):
    return "".join(event.text for event in result.events if event.kind == "output")


def answers(result):
    return [json.loads(line) for line in printed(result).splitlines()]


def test_a_whole_conversation(mode):
    script = f"""
        printf '%s\\n' "$hello" >&2
        {READY}
        ask '{{"type":"poll"}}'
        ask '{{"type":"wait","timeout":0.01}}'
        ask '{{"type":"submit","board":"A.A"}}'
        {WIN}"""
    result = play(program(script), **mode)
    hello, first, polled, waited, illegal, legal, second, *_, over = answers(result)
    assert (result.winner, result.faults) == ("ada", {})
    assert hello.keys() == {"type", "protocol", "words", "language", "rules", "seed"}
    assert (hello["protocol"], hello["rules"]["final_tiles"]) == (1, 3)
    assert int(hello["seed"], 16) != result.seed
    assert (first["type"], first["round"], first["tiles"]) == ("draw", 1, "AA")
    assert polled["type"] == waited["type"] == "nothing"
    assert (illegal["legal"], illegal["reason"]) == (False, "disconnected")
    assert illegal["squares"] == [[0, 2]]
    assert (legal["type"], legal["legal"], legal["reason"]) == ("verdict", True, None)
    assert (second["round"], second["added"], second["tiles"]) == (2, "A", "AAA")
    assert over == {"type": "over"}


def test_the_word_list_is_a_file():
    script = """path=${hello#*'"words":"'}; cat "${path%%'"'*}" >&2\n"""
    assert printed(play(program(script + READY + WIN))).startswith("AA\nAAA\n{")


def test_stray_lines_are_kept_as_output(either_launcher):
    stray = r"""printf 'thinking\n\n42\n{"depth": 3}\n{ type: 1 }\n\377\376\n'""" + "\n"
    result = play(program(stray + READY + stray + WIN))
    assert (result.winner, result.faults) == ("ada", {})
    assert printed(result).count("thinking") == printed(result).count("depth") == 2


def test_unknown_keys_a_byte_order_mark_and_crlf_are_accepted():
    ready = (
        r"""printf '\357\273\277{"type": "ready", "protocol": 1, "motto": "é"}\r\n'; read -r _"""
    )
    assert play(program(ready + WIN)).winner == "ada"


def test_the_python_hosts_own_keys_mean_nothing_from_a_program():
    poll = """ask '{"type":"poll","pass":true}'"""
    win = WIN.replace('"board":"AA"', '"board":"AA","malformed":"no"')
    result = play(program(READY + poll + win))
    assert [event.kind for event in result.events if event.kind in ("pass", "go")] == ["go", "go"]


def test_a_board_for_another_round_is_stale():
    result = play(program(READY + """ask '{"type":"submit","round":2,"board":"AA"}'""" + WIN))
    assert answers(result)[1]["reason"] == "stale"
    assert result.winner == "ada"


BREACHES = {
    "another version": ("""ask '{"type":"ready","protocol":2}'""", '"protocol": 1'),
    "no version": ("""ask '{"type":"ready"}'""", '"protocol": 1'),
    "too early": ("""ask '{"type":"wait"}'""", 'before "ready"'),
    "broken JSON": (READY + """ask '{"type":"wait"'""", "not JSON"),
    "unknown request": (READY + """ask '{"type":"win"}'""", "no request of type 'win'"),
    "private request": (READY + """ask '{"type":"leave"}'""", "no request of type 'leave'"),
    "odd type": (READY + """ask '{"type":[]}'""", "no request of type"),
    "bad timeout": (READY + """ask '{"type":"wait","timeout":NaN}'""", "timeout must be"),
    "oversized": (READY + "head -c 300000 /dev/zero; " + LINGER, "oversized"),
    "never reads": (READY + """yes '{"type":"poll"}' | head -n 50000; sleep 20""", "not read"),
}


@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_is_a_fault_that_says_why(breach):
    script, cause = BREACHES[breach]
    fault = play(program(script)).faults["ada"]
    assert fault.kind == "protocol"
    assert cause in fault.message


@pytest.mark.parametrize("before", ["", READY], ids=["in set-up", "in play"])
def test_an_exit_is_a_fault_with_the_last_words(before, either_launcher):
    fault = play(program(before + "echo no luck >&2; exit 3")).faults["ada"]
    assert (fault.kind, fault.message) == ("exit", "exited with status 3")
    assert "no luck" in fault.traceback


def test_a_rival_plays_on_after_a_breach():
    result = play(program("""ask '{"type":"win"}'""", "bob"), program(READY + WIN))
    assert (result.winner, list(result.faults)) == ("ada", ["bob"])


def test_a_program_plays_behind_sh_c():
    program(READY + WIN)
    assert play("exec:sh -c " + shlex.quote("sh ada.sh; true")).winner == "sh"


def test_a_program_plays_behind_a_wrapper_script():
    program(READY + WIN)
    Path("run").write_text('#!/bin/sh\nsh "$(dirname "$0")/ada.sh"\n')
    Path("run").chmod(0o755)
    assert play("exec:./run").winner == "run"


ANYWHERE = """
import json
input()
for message in [
    {"type": "ready", "protocol": 1},
    {"type": "submit", "board": open("board.txt").read()},
    {"type": "wait"},
    {"type": "submit", "board": "AAA"},
    {"type": "wait"},
]:
    print(json.dumps(message), flush=True)
    if json.loads(input())["type"] == "over":
        break
"""


def test_a_folder_runs_its_own_script_which_reads_its_own_files(either_launcher):
    script, first_line = ("run.bat", "@echo off") if WINDOWS else ("run", "#!/bin/sh")
    Path("ada").mkdir()
    Path("ada", script).write_text(f'{first_line}\n"{sys.executable}" ada.txt\n')
    Path("ada/ada.txt").write_text(ANYWHERE)
    Path("ada/board.txt").write_text("AA")
    Path("ada/player.toml").write_text(f'command = "./{script}"')
    result = play("ada")
    assert (result.winner, result.faults) == ("ada", {})


@posix_only
def test_a_folder_may_run_its_own_program_without_the_permission(either_launcher):
    Path("ada").mkdir()
    Path("ada/run").write_text("#!/bin/sh" + PRELUDE + READY + WIN)
    Path("ada/player.toml").write_text('command = "./run"')
    assert play("ada").winner == "ada"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("exec:no-such-program", "there is no program 'no-such-program'"),
        ("exec: ", "needs a command"),
        ("exec:sh 'ada", "cannot be split"),
    ],
)
def test_a_command_that_cannot_start_is_an_error(spec, cause):
    with pytest.raises(ScrabbleError, match=cause):
        play(spec)


@pytest.mark.parametrize(
    ("board", "advice"),
    [
        (None, "[row, column, letter]"),
        (["AA"], "[row, column, letter]"),
        ([{"row": 0, "column": 0, "letter": "A"}], "[row, column, letter]"),
        ([[0, 0, "A"], [0, 0, "A"]], "two tiles"),
        ([[0, 0.5, "A"]], "whole numbers"),
        ([[0, 0, "AA"]], "one capital letter"),
        ("A A", "'.' for an empty square"),
    ],
)
def test_a_malformed_board_is_explained_without_python(board, advice):
    verdict = check(protocol.solution_in({"board": board}), "AA", WORDS)
    assert verdict.reason == "malformed"
    assert advice in verdict.message
    assert "items()" not in verdict.message
