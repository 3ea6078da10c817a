"""Each kind of bug is found, is told in the author's terms, and repeats in a new process."""

from pathlib import Path

import pytest

from tests.races.kit import NO_ROUND, SOUND, TWO_LOCKS, WORKER_A_RACK, explored, line_of, written

ONE_WORKER = """
class Player(PlayScrabble):
    job, playing = None, True

    def start_competition(self, seat):
        self.wake = threading.Event()
        threading.Thread(target=self.work, args=(seat,), name="worker").start()
        while True:
            self.job = seat.tiles, seat.round
            self.wake.set()
            seat.queue.latest()

    def stop_playing(self):
        self.playing = False
        self.wake.set()

    def answer(self, seat, tiles, round):
        if board := solve(seat, tiles):
            seat.submit(board, round=round)

    def work(self, seat):
"""

BUGS = {
    "locks in two orders": ("deadlock", TWO_LOCKS),
    "a job that waits for its own pool": (
        "deadlock",
        """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                self.pool = ThreadPoolExecutor(2)
                while True:
                    self.pool.submit(self.work, seat, seat.tiles, seat.round)
                    seat.queue.latest()

            def work(self, seat, tiles, round):
                if board := self.pool.submit(solve, seat, tiles).result():
                    seat.submit(board, round=round)
        """,
    ),
    "a result that never comes": (
        "deadlock",
        """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                results = queue.SimpleQueue()
                while True:
                    threading.Thread(target=self.work, args=(seat, results)).start()
                    seat.submit(results.get())
                    seat.queue.latest()

            def work(self, seat, results):
                if board := solve(seat, seat.tiles):
                    results.put(board)
        """,
    ),
    "a clear after the work": (
        "lost_wake_up",
        f"""{ONE_WORKER}
        while self.playing and self.wake.wait() and self.job:
            self.answer(seat, *self.job)
            self.wake.clear()
        """,
    ),
    "a board with no round": ("wrong_rack", NO_ROUND),
    "a pass with no round": ("wrong_rack", SOUND.replace("give_up(round=round)", "give_up()")),
    "a tile that a thread takes behind the loop's back": (
        "wrong_rack",
        """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                asyncio.run(self.play(seat))

            async def play(self, seat):
                while True:
                    tiles = seat.tiles
                    draw = asyncio.create_task(asyncio.to_thread(seat.queue.latest, 60))
                    board = await asyncio.to_thread(solve, seat, tiles)
                    seat.submit(board) if board else seat.give_up()
                    await draw
        """,
    ),
    "a look and then a take, within one line": (
        "exception",
        f"""{WORKER_A_RACK}
        spare = vars(self).setdefault("spare", [0])
        spare and spare.pop()
        if board := solve(seat, tiles):
            seat.submit(board, round=round)
        """,
    ),
    "a job whose result nobody asks for": (
        "exception",
        """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                with ThreadPoolExecutor(1) as pool:
                    while True:
                        self.racks = {seat.round: seat.tiles}
                        pool.submit(self.work, seat, seat.round)
                        seat.queue.latest()

            def work(self, seat, round):
                if board := solve(seat, self.racks[round]):
                    seat.submit(board, round=round)
        """,
    ),
    "a task that nobody awaits": (
        "exception",
        """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                asyncio.run(self.play(seat))

            async def play(self, seat):
                while True:
                    self.racks = {seat.round: seat.tiles}
                    asyncio.create_task(self.work(seat, seat.round))
                    await asyncio.to_thread(seat.queue.latest)

            async def work(self, seat, round):
                await asyncio.sleep(0.01)
                board = solve(seat, self.racks[round])
                seat.submit(board, round=round) if board else seat.give_up(round=round)
        """,
    ),
    "a worker that waits for ever": ("leak", f"{SOUND}\n        threading.Event().wait()"),
    "workers that all wait for the end": (
        "leak",
        f"""{SOUND}
        self.over.wait()

    def set_dictionary(self, dictionary):
        self.over = threading.Event()

    def stop_playing(self):
        self.over.set()
        """,
    ),
    "a spin that counts its turns": (
        "busy_wait",
        f"""{ONE_WORKER}
        turns = 0
        while self.playing:
            turns += 1
            time.sleep(0)
            if self.wake.is_set() and self.job:
                self.wake.clear()
                for _ in range(1):
                    self.answer(seat, *self.job)
        """,
    ),
    "a search that cannot be cancelled": (
        "slow_to_cancel",
        f"""{WORKER_A_RACK}
        for step in range(600):
            board = solve(seat, tiles) if step == 599 else None
        if board:
            seat.submit(board, round=round)
        """,
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_is_found_and_repeats_exactly(tmp_path, bug):
    kind, source = BUGS[bug]
    path = written(tmp_path, source)
    found = explored(path)
    assert found.inconclusive is None
    [finding] = [each for each in found.findings if each.kind == kind]
    assert finding in explored(path, schedule=finding.schedule).findings
    assert 0 < len(finding.trace) <= 24
    lines = path.read_text(encoding="utf-8").splitlines()
    assert all(lines[step.line - 1].strip() == step.code for step in finding.trace if step.line)


def test_a_deadlock_names_each_lock_its_holder_and_who_waits(tmp_path):
    path = written(tmp_path, TWO_LOCKS)
    [finding] = explored(path).findings
    made = {name: line_of(path, f"self.{name} = ") for name in ("rack_lock", "board_lock")}
    assert (
        f"start_competition waits at ada.py, line {line_of(path, 'with self.board_lock')} for "
        f"self.board_lock (made at ada.py, line {made['board_lock']}), which work holds."
    ) in finding.message
    assert (
        f"for self.rack_lock (made at ada.py, line {made['rack_lock']}), which start_competition "
        "holds."
    ) in finding.message


def test_a_lock_that_one_thread_takes_twice_is_a_deadlock(tmp_path):
    source = """
    class Player(PlayScrabble):
        def start_competition(self, seat):
            lock = threading.Lock()
            with lock, lock:
                pass
    """
    found = explored(written(tmp_path, source))
    assert (found.kinds, found.threads, found.inconclusive) == (["deadlock"], 0, None)
    assert "which it holds itself" in found.findings[0].message


def test_a_deadlock_among_tasks_names_the_task_and_the_lock(tmp_path):
    source = """
    class Player(PlayScrabble):
        def start_competition(self, seat):
            self.guard = asyncio.Lock()
            asyncio.run(self.play())

        async def play(self):
            await asyncio.to_thread(int)
            async with self.guard, self.guard:
                pass
    """
    path = written(tmp_path, source)
    [finding] = explored(path, 10).findings
    assert (
        f"for ever. The task play waits at ada.py, line {line_of(path, 'async with')} for the lock "
        f"named self.guard (made at ada.py, line {line_of(path, 'asyncio.Lock')}), which it holds "
        "itself. Make"
    ) in finding.message


def test_a_wait_for_a_worker_that_always_dies_names_the_exception(tmp_path):
    source = BUGS["a result that never comes"][1].replace("if board := ", "if board := 0 + ")
    [finding] = explored(written(tmp_path, source), 10).findings
    assert finding.kind == "deadlock" and finding.message.startswith("work raised TypeError")


def test_a_pool_that_is_never_shut_down_is_named_by_its_line(tmp_path):
    source = BUGS["a job that waits for its own pool"][1].replace("Executor(2)", "Executor(30)")
    path = written(tmp_path, source)
    [finding] = explored(path, 10).findings
    used = line_of(path, "self.pool.submit(self.work")
    assert f"The pool that is used at ada.py, line {used} has no job. Use each" in finding.message


def test_a_schedule_is_shrunk_to_the_steps_that_matter(tmp_path):
    [finding] = explored(written(tmp_path, NO_ROUND)).findings
    assert finding.schedule.startswith("a2") and finding.schedule.count("-") <= 2
    notes = " ".join(step.note for step in finding.trace)
    order = ["a rival calls go", "takes rack 2", "hands in 7 tiles for a rack of 8"]
    assert sorted(order, key=notes.index) == order


def test_a_race_that_needs_two_threads_held_up_is_found(tmp_path):
    source = f"""{WORKER_A_RACK}
        if board := solve(seat, tiles):
            if len(board) > len(vars(self).get("best", ())):
                self.best = board
            seat.submit(self.best, round=round)
    """
    assert explored(written(tmp_path, source), 400).kinds == ["wrong_rack"]


def test_the_files_of_a_folder_are_all_scheduled_and_all_start_afresh(tmp_path):
    helper = """
    rounds = []

    def note(round):
        assert round not in rounds
        rounds.append(round)
        assert rounds[-1] == round, __file__
    """
    written(tmp_path / "ada", "")
    written(tmp_path / "ada" / "parts", helper, "notes")
    source = SOUND.replace("        if board", "        notes.note(round)\n        if board")
    written(tmp_path / "ada", f"from parts import notes\n{source}")
    [finding] = explored(tmp_path / "ada").findings
    assert f"AssertionError: {Path('ada/parts/notes.py')} (notes.py, line 14)" in finding.message
    assert {step.file for step in finding.trace} >= {"ada.py", "notes.py"}
    assert explored(tmp_path / "ada", schedule=finding.schedule).findings == [finding]


def test_a_player_that_needs_english_words_is_explored_with_them(tmp_path):
    source = """
    from scrabble_ref.solver import Solver

    def solve(seat, tiles):
        assert "RAIN" in seat.dictionary
        return Solver(seat.dictionary).solve(tiles)
    """
    found = explored(written(tmp_path, source.replace("\n    ", "\n") + NO_ROUND), 40)
    assert (found.kinds, found.inconclusive) == (["wrong_rack"], None)
    assert found.findings[0].schedule.startswith("e")


@pytest.mark.parametrize(
    "source",
    [
        NO_ROUND.replace("threading.Thread", '"Z" in seat.tiles and threading.Thread'),
        NO_ROUND + "\n    def set_dictionary(self, words):\n        assert 'JAZZ' in words\n",
    ],
    ids=["threads only for hard tiles", "a set-up that needs the whole list"],
)
def test_a_player_that_the_small_games_miss_gets_the_full_list(tmp_path, source):
    anything = "def solve(seat, tiles):\n    return Board().across(tiles)\n"
    found = explored(written(tmp_path, anything + source), 60)
    assert found.threads and "wrong_rack" in found.kinds
    assert found.findings[0].schedule.startswith("f")
