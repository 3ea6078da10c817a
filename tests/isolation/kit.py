"""What the tests of isolation share."""

import contextlib
import sys
import textwrap
import time
from dataclasses import replace
from pathlib import Path

import psutil

from scrabble_ref import Referee
from scrabble_ref.entries.entry import entries_for
from scrabble_ref.running.game_spec import GameSpec
from tests.platforms import linux_only as linux_only
from tests.toys import RULES, WORDS, of_kind

BAD_PLAYERS = Path(__file__).parents[1] / "bad_players"
COMMAND = [sys.executable, "-m", "scrabble_ref"]


_HEAD = """\
import os, signal, socket, subprocess, sys, threading, time
from pathlib import Path
from scrabble_ref import Board, PlayScrabble, player
"""


def bad(name):
    return str(BAD_PLAYERS / name)


def isolated(memory=None, **rules):
    return Referee(WORDS, rules=replace(RULES, **rules), isolation="process", memory=memory)


def play_case(referee, players, case, **rules):
    """Starting a fork server is slow, so one entry may play many cases, a game for each.

    Its player learns which from the rules: see `case_in`.
    """
    rules = replace(RULES, setup_time=100 + case, **rules)
    return referee.run(GameSpec(entries_for(players), 1, rules))


def case_in(rules):
    """The `case` of `play_case`, as source for a player that knows the rules as `rules`."""
    return f"int({rules}.setup_time - 100)"


def write_player(folder, play="pass", set_up="pass", name="ada"):
    """A file whose player runs `set_up` at import, and `play` before each of its legal boards."""
    body = textwrap.indent(textwrap.dedent(play), "    ")
    path = folder / f"{name}.py"
    path.write_text(
        f"{_HEAD}{textwrap.dedent(set_up)}\n@player\ndef {name}(turn):\n{body}\n"
        "    return Board().across(turn.tiles)\n"
    )
    return str(path)


def printed(result):
    return "".join(event.text for event in of_kind(result, "output"))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition):
    """Wait for something that another process does, and that offers nothing to block on."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value
