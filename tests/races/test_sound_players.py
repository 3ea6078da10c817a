"""Players with no bug, each of which looks like one with a bug in some way."""

from pathlib import Path

import pytest

from tests.races.kit import SOUND, WORKER_A_RACK, explored, written

EXAMPLES = Path(__file__).parents[2] / "examples" / "threads"

PLAYERS = {
    "a pass that names its round": SOUND,
    "a budget by the clock": f"""{WORKER_A_RACK}
        deadline = time.perf_counter() + 0.005
        board = solve(seat, tiles)
        if board and time.perf_counter() < deadline:
            seat.submit(board, round=round)
        """,
    "a budget by a time-out": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                with ThreadPoolExecutor(1) as pool:
                    while True:
                        try:
                            board = pool.submit(solve, seat, seat.tiles).result(timeout=0.005)
                        except TimeoutError:
                            board = None
                        seat.submit(board) if board else seat.give_up()
                        seat.queue.latest()
        """,
    "a random search that a Timer ends": f"""{WORKER_A_RACK}
        enough, letters = threading.Event(), list(tiles)
        timer = threading.Timer(0.01, enough.set)
        timer.start()
        while not enough.is_set() and round == seat.round:
            seat.random.shuffle(letters)
            if board := solve(seat, max(tiles, "".join(letters))):
                seat.submit(board, round=round)
                break
        timer.cancel()
        """,
    "an answer that comes after a long wait": f"""{WORKER_A_RACK}
        threading.Event().wait(0.7)
        if board := solve(seat, tiles):
            seat.submit(board, round=round)
        """,
    "a budget by asyncio": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                asyncio.run(self.play(seat))

            async def search(self, seat):
                for _ in range(3):
                    await asyncio.sleep(0)
                return solve(seat, seat.tiles)

            async def play(self, seat):
                while True:
                    try:
                        board = await asyncio.wait_for(self.search(seat), 0.005)
                    except TimeoutError:
                        board = None
                    seat.submit(board) if board else seat.give_up()
                    await asyncio.to_thread(seat.queue.latest)
        """,
    "a budget by a short sleep": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                with ThreadPoolExecutor(1) as pool:
                    while True:
                        job = pool.submit(solve, seat, seat.tiles)
                        time.sleep(0.005)
                        board = job.done() and job.result()
                        seat.submit(board) if board else seat.give_up()
                        seat.queue.latest()
        """,
    "a search that fails by bad luck": f"""{WORKER_A_RACK}
        lucky = [seat.random.random() < 0.3 for _ in range(5)]
        if any(lucky) and (board := solve(seat, tiles)):
            seat.submit(board, round=round)
        """,
    "a large pool that grows": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                with ThreadPoolExecutor(16) as pool:
                    while True:
                        list(pool.map(time.sleep, [0.001] * seat.round))
                        if board := solve(seat, seat.tiles):
                            seat.submit(board)
                        seat.queue.latest()
        """,
    "a generator that is stepped": f"""{WORKER_A_RACK}
        def inner():
            yield from (None for step in "step" * 60)

        def outer():
            yield from inner()
            yield True

        steps = outer()
        while not next(steps) and round == seat.round:
            pass
        if board := solve(seat, tiles):
            seat.submit(board, round=round)
        """,
    "a loop that counts": f"""{WORKER_A_RACK}
        self.__dict__[round] = 0
        while self.__dict__[round] < 250 and round == seat.round:
            self.__dict__[round] += 1
        if board := solve(seat, tiles):
            seat.submit(board, round=round)
        """,
    "boards that only grow from the last": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                size = 6
                while True:
                    worker = threading.Thread(target=time.sleep, args=[0.001])
                    worker.start()
                    worker.join()
                    if len(seat.tiles) == size + 1 and (board := solve(seat, seat.tiles)):
                        size += bool(seat.submit(board))
                    seat.queue.latest()
        """,
    "a lock as a signal": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                self.bell, self.job, self.playing = threading.Lock(), None, True
                threading.Thread(target=self.work, args=(seat,)).start()
                try:
                    while True:
                        self.job = seat.tiles, seat.round
                        self.ring()
                        seat.queue.latest()
                finally:
                    self.playing = False
                    self.ring()

            def ring(self):
                if self.bell.locked():
                    self.bell.release()

            def work(self, seat):
                while self.bell.acquire() and self.playing:
                    if (job := self.job) and (board := solve(seat, job[0])):
                        seat.submit(board, round=job[1])
        """,
    "a worker and a pool that its module keeps": """
        jobs, pool = queue.Queue(), ThreadPoolExecutor(2)

        def work():
            while True:
                pool.submit(answer, *jobs.get())

        def answer(seat, tiles, round):
            if board := solve(seat, tiles):
                seat.submit(board, round=round)

        threading.Thread(target=work, daemon=True).start()

        class Player(PlayScrabble):
            def start_competition(self, seat):
                while True:
                    jobs.put((seat, seat.tiles, seat.round))
                    seat.queue.latest()
        """,
    "a job that its author's own exception stops": """
        class Stale(Exception):
            pass

        class Player(PlayScrabble):
            def start_competition(self, seat):
                with ThreadPoolExecutor() as pool:
                    while True:
                        pool.submit(self.work, seat, seat.tiles, seat.round)
                        seat.queue.latest()

            def work(self, seat, tiles, round):
                if round != seat.round:
                    raise Stale
                if board := solve(seat, tiles):
                    seat.submit(board, round=round)
        """,
    "a first thread that waits for stop_playing": """
        class Player(PlayScrabble):
            def set_dictionary(self, dictionary):
                self.over = threading.Event()

            def start_competition(self, seat):
                threading.Thread(target=self.play, args=(seat,)).start()
                self.over.wait()

            def play(self, seat):
                barrier, room = threading.Barrier(1), threading.BoundedSemaphore()
                while barrier.wait() == 0:
                    with room:
                        if board := solve(seat, seat.tiles):
                            seat.submit(board)
                    seat.queue.latest()

            def stop_playing(self):
                self.over.set()
        """,
    "a function player with a pool": """
        from scrabble_ref import player

        @player
        def ada(turn):
            with ThreadPoolExecutor(2) as pool:
                return max(pool.map(solve, [turn] * 2, [turn.tiles, "B"]), key=bool)
        """,
    "tasks in a group, with no thread": """
        class Player(PlayScrabble):
            def start_competition(self, seat):
                asyncio.run(self.play(seat))

            async def play(self, seat):
                while True:
                    async with asyncio.TaskGroup() as group:
                        found = group.create_task(asyncio.sleep(0.01, solve(seat, seat.tiles)))
                    seat.submit(found.result()) if found.result() else seat.give_up()
                    while seat.queue.empty():
                        await asyncio.sleep(0.001)
                    seat.queue.latest()
        """,
}


@pytest.mark.parametrize("design", PLAYERS)
def test_a_sound_player_has_no_finding(tmp_path, design):
    found = explored(written(tmp_path, PLAYERS[design]))
    assert [str(finding) for finding in found.failures] == []
    assert (found.schedules, found.inconclusive, found.is_sequential) == (100, None, False)


@pytest.mark.parametrize(("name", "threads"), [("manager", 1), ("pool", 2), ("event_loop", 2)])
def test_the_tutorials_players_have_no_finding(name, threads):
    found = explored(EXAMPLES / f"{name}.py")
    assert (found.findings, found.inconclusive, found.threads) == ([], None, threads)


def test_two_workers_may_import_one_helper(tmp_path):
    written(tmp_path / "ada", "def table():\n    return 1\n\nTABLE = table()", "helper")
    written(
        tmp_path / "ada",
        SOUND.replace("        if board", "        import helper\n        if board"),
    )
    found = explored(tmp_path / "ada")
    assert (found.findings, found.inconclusive) == ([], None)
