"""core/ keeps its promises under the race finder's scheduler, which would show it if not."""

import subprocess
import sys
from pathlib import Path

import pytest


def first_broken_promise(*planted):
    command = [sys.executable, "-m", "tests.core.under_the_scheduler", "400", *planted]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_each_round_ends_once_no_tile_is_lost_and_every_thread_ends():
    assert first_broken_promise() == "none"


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("if draw.round > self.draw.round:", "if draw:", "a rack lost a tile"),
        (
            "Submission(self.seat, self._now(), draw.round, board)",
            "Submission(self.seat, self._now(), self.draw.round, board)",
            "the game fails its audit",
        ),
        (
            "self._tile_queue.put_nowait(None)  # the player's other threads must wake too",
            "pass",
            "a thread never ended",
        ),
    ],
)
def test_a_planted_bug_is_caught(old, new, broken):
    assert first_broken_promise(old, new).partition(" ")[2] == broken
