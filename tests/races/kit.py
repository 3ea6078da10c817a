"""Small threaded players, as source, and a way to explore one."""

from textwrap import dedent

from scrabble_ref.entries.entry import entry_for
from scrabble_ref.races.finder import Effort, explore

TOP = """\
import asyncio, queue, threading, time
from concurrent.futures import ThreadPoolExecutor
from scrabble_ref import Board, Dictionary, PlayScrabble

def solve(seat, tiles):
    return Board().across(tiles) if tiles in seat.dictionary else None

"""

WORKER_A_RACK = """
class Player(PlayScrabble):
    def start_competition(self, seat):
        while True:
            threading.Thread(target=self.work, args=(seat, seat.tiles, seat.round)).start()
            seat.queue.latest()

    def work(self, seat, tiles, round):
"""
SOUND = f"""{WORKER_A_RACK}
        if board := solve(seat, tiles):
            seat.submit(board, round=round)
        else:
            seat.give_up(round=round)
"""
NO_ROUND = SOUND.replace("submit(board, round=round)", "submit(board)")
TWO_LOCKS = """
class Player(PlayScrabble):
    def start_competition(self, seat):
        self.rack_lock = threading.Lock()
        self.board_lock = threading.RLock()
        while True:
            with self.rack_lock:
                with self.board_lock:
                    threading.Thread(target=self.work, args=(seat, seat.tiles, seat.round)).start()
            seat.queue.latest()

    def work(self, seat, tiles, round):
        with self.board_lock:
            with self.rack_lock:
                board = solve(seat, tiles)
        if board:
            seat.submit(board, round=round)
"""
ALONE = """
class Player(PlayScrabble):
    def start_competition(self, seat):
        while True:
            if board := solve(seat, seat.tiles):
                seat.submit(board)
            seat.queue.latest()
"""


def written(folder, source, name="ada"):
    folder.mkdir(exist_ok=True)
    (path := folder / f"{name}.py").write_text(TOP + dedent(source), encoding="utf-8")
    return path


def line_of(path, text):
    lines = path.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, start=1) if text in line)


def explored(path, schedules=100, **more):
    return explore(entry_for(path), Effort(schedules, None), **more)
