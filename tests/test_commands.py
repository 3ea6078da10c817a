"""A command that a test runs in its own process must not reach the next test."""

import logging
import os
import sys
import threading

from tests.classroom import QUICK, hand_in, toy_flags
from tests.commands import run


def process_state():
    handlers = logging.getLogger("scrabble_ref").handlers
    streams = sys.stdout, sys.stderr, os.fstat(1).st_ino, os.fstat(2).st_ino
    return *streams, threading.excepthook, [*sys.path], os.getcwd(), [*handlers], {**os.environ}


def test_a_command_leaves_the_process_as_it_found_it(tmp_path):
    hand_in(tmp_path, own_module=f"import os\nos.environ['LEFT'] = 'behind'\n{QUICK}")
    before = process_state()
    run("play", "own_module:mine", "--json", *toy_flags(tmp_path), cwd=tmp_path)
    assert process_state() == before
    assert "own_module" not in sys.modules
