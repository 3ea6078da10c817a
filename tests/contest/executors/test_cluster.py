"""A real scheduler and workers on loopback, each with a working and a temp folder of its own."""

import logging
import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psutil
import pytest

from scrabble_ref import Dictionary, Rules, ScrabbleError, Tournament
from scrabble_ref.contest.executors import cluster as executor
from tests.built_entries import built_entry, stamps
from tests.classroom import QUICK, grading, hand_in, toy_flags
from tests.isolation.kit import until
from tests.platforms import PROCESS_CLOCK, WINDOWS, needs_dask_clock

distributed = pytest.importorskip("distributed")
pytestmark = needs_dask_clock

WORDS = Dictionary(["AA", "AAA"])
RULES = {"bag": "A" * 20, "start_tiles": 2, "final_tiles": 2}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# On Windows a venv's python.exe starts the real one, whose process id the tests must know.
PYTHON = sys._base_executable if WINDOWS else sys.executable
IN_THIS_VENV = {"__PYVENV_LAUNCHER__": sys.executable} if WINDOWS else {}


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []
        self.scheduler = None

    def open(self):
        file = self.folder / f"scheduler-{len(self.processes)}.json"
        self.scheduler = self.start(
            "scheduler", "--port", "0", "--scheduler-file", file, installed=False
        )
        self.client = distributed.Client(scheduler_file=str(file), set_as_default=False)
        self.address = self.client.scheduler.address

    def start(self, *arguments, installed=True):
        folder = self.folder / str(len(self.processes))
        (folder / "tmp").mkdir(parents=True)
        if not installed:
            (folder / "scrabble_ref.py").write_text("raise ImportError('not installed')")
        with open(folder / "log", "w") as log:
            process = subprocess.Popen(
                [PYTHON, "-m", "dask", *arguments, *LOOPBACK],
                cwd=folder,
                env=os.environ | IN_THIS_VENV | {"TMPDIR": str(folder / "tmp")},
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def add_worker(self, threads=1, installed=True):
        arguments = ["worker", self.address, "--no-nanny", "--nthreads", str(threads)]
        self.workers.append(self.start(*arguments, installed=installed))

    def wait(self):
        def pids():
            return set(self.client.run(os.getpid, on_error="ignore").values())

        until(lambda: pids() == {worker.pid for worker in self.workers})

    def kill(self, worker):
        worker.kill()
        worker.wait()
        self.workers.remove(worker)

    def empty(self):
        for worker in list(self.workers):
            self.kill(worker)
        until(lambda: not self.client.nthreads())

    def players(self):
        return [child for w in self.workers for child in psutil.Process(w.pid).children()]

    def tasks(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Dask's processes are slow to start, so each is kept until a test kills it."""
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        yield cluster
        cluster.client.close()
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def scheduler(shared):
    if shared.scheduler is None or shared.scheduler.poll() is not None:
        shared.open()
    return shared


@pytest.fixture
def cluster(scheduler):
    """Two workers, of which one has two threads."""
    for threads in {1, 2} - set(scheduler.client.nthreads().values()):
        scheduler.add_worker(threads)
    scheduler.wait()
    return scheduler


@pytest.fixture
def contest(tmp_path):
    """Makes a tournament whose entries are gone from the disk before it starts."""

    def make(address, files=(), **keywords):
        entries = hand_in(tmp_path / "entries", files or {"ada.py": QUICK, "bob.py": QUICK})
        keywords["clock"] = PROCESS_CLOCK  # on a cluster the default is "cpu", from any system
        tournament = Tournament(entries, WORDS, cluster=address, seed=1, **RULES, **keywords)
        shutil.rmtree(entries)
        return tournament

    return make


@contextmanager
def patched(cluster, name, value):
    """Change a name in each worker's `cluster_worker`."""

    def swap(value):
        from scrabble_ref.contest.executors import cluster_worker

        old = getattr(cluster_worker, name)
        setattr(cluster_worker, name, value)
        return old

    old, *_ = cluster.client.run(swap, value).values()
    try:
        yield
    finally:
        cluster.client.run(swap, old)


def test_a_cluster_plays_the_same_games_sends_each_entry_once_and_is_left_clean(
    cluster, contest, caplog
):
    files = {
        "ada.py": QUICK,
        "bob/bob.py": "import helper\n" + QUICK,
        "bob/helper.py": "import os; assert os.path.isdir('logs')",
        "bob/logs/.gitkeep": "",
        "broken.py": "import no_such_module\n" + QUICK,
    }
    games, payloads, supervisors = [], set(), set()

    def look(game):
        games.append(game)
        payloads.update(key for key in cluster.tasks() if key.startswith("bytes"))
        if PROCESS_CLOCK == "cpu":  # elsewhere no process outlasts its game
            supervisors.update(cluster.players())

    with patched(cluster, "host", SimpleNamespace(warning=lambda: "No sandbox.")):
        standings = contest(cluster.address, files, games=12).run(look)
    assert all(game.winner and not game.faults for game in games)
    assert [entry.name for entry in standings.set_aside] == ["broken"]
    assert len(payloads) == 1 + 3  # the word list and the entries
    assert len(supervisors) <= 3 * 3  # entries times threads
    assert caplog.messages.count("On a worker of the cluster: No sandbox.") == 1
    assert cluster.players() == []
    until(lambda: not cluster.tasks())
    here = []
    contest(None, files, games=12, workers=1).run(here.append)
    assert sorted(game.seed for game in games) == sorted(game.seed for game in here)


def test_an_entry_is_built_once_for_each_machine_and_pass_by_pass(cluster, tmp_path):
    """Each of the two workers has a temporary folder of its own."""
    built_entry(tmp_path / "class" / "ada")
    entries, results = hand_in(tmp_path / "class", bob=QUICK), []
    options = {"cluster": cluster.address, "budget": "5games", "clock": PROCESS_CLOCK}
    standings = Tournament(entries, WORDS, **options, **RULES).run(results.append)
    assert (standings.games, standings.stopped) == (5, "budget")
    assert len(stamps(results)) == 5 and len(set(stamps(results))) <= 2
    until(lambda: not cluster.tasks() and not list(cluster.folder.glob("*/tmp/scrabble-ref-*")))


def test_a_class_is_graded_on_a_cluster(cluster, tmp_path):
    rival = str(hand_in(tmp_path, ada=QUICK) / "ada.py")
    options = {"games": 1, "against": [rival], "cluster": cluster.address, "clock": PROCESS_CLOCK}
    graded = grading(tmp_path, rules=Rules(**RULES), isolation="process", workers=None, **options)
    [grade] = graded.run().grades
    assert (grade.solved, grade.against[0].wins + grade.against[0].losses) == (1, 1)


def test_ctrl_c_cancels_the_work(cluster, contest):
    def interrupt(game):
        raise KeyboardInterrupt

    with patched(cluster, "SLICE", 0), pytest.raises(KeyboardInterrupt):
        contest(cluster.address, games=500).run(interrupt)
    until(lambda: not cluster.tasks() and not cluster.players())


def test_another_version_on_a_worker_is_named(cluster, contest, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0.0.1")  # in this process only
    with pytest.raises(ScrabbleError, match=r"A worker on .* has scrabble-ref .*, not 0\.0\.1"):
        contest(cluster.address).run()


def test_idle_workers_tidy_up_and_can_still_go_on(cluster, contest):
    seeds = []

    def fall_silent(game):
        if not seeds:
            until(lambda: not cluster.players())
        seeds.append(game.seed)

    with patched(cluster, "IDLE", 0.3):
        contest(cluster.address, games=4).run(fall_silent)
    assert len(seeds) == len(set(seeds)) == 4


def test_lost_workers_lose_no_game_and_double_none(cluster, contest, tmp_path, caplog):
    seeds = []

    def kill_workers(game):
        seeds.append(game.seed)
        if len(seeds) in (1, 8):  # in the end, none that has held the payloads is left
            cluster.kill(cluster.workers[-1])
        if len(seeds) == 8:
            cluster.add_worker()

    with patched(cluster, "SLICE", 0):  # so that each worker hands back jobs that it has not begun
        standings = contest(cluster.address, games=20, db=tmp_path / "r.db").run(kill_workers)
    assert standings.games == len(seeds) == len(set(seeds)) == 20
    with closing(sqlite3.connect(tmp_path / "r.db")) as db:
        assert db.execute("SELECT count(*) FROM games").fetchone() == (20,)
    assert not [record for record in caplog.records if record.exc_info]


def test_it_waits_for_a_worker_and_names_one_without_scrabble_ref(scheduler, contest, monkeypatch):
    scheduler.empty()
    notes = []

    def add_worker(note):
        notes.append(note)
        scheduler.add_worker(installed=False)

    monkeypatch.setattr(logging.getLogger("scrabble_ref"), "warning", add_worker)
    try:
        with pytest.raises(ScrabbleError, match=r"cannot import scrabble-ref.*pip install"):
            contest(scheduler.address).run()
    finally:
        scheduler.empty()
    [note] = notes
    assert f"dask worker {scheduler.address}" in note


def test_a_lost_scheduler_is_one_sentence(scheduler, tmp_path):
    scheduler.empty()
    scheduler.client.close()
    script = (
        "import sys; from scrabble_ref.cli import main; "
        "from scrabble_ref.contest.executors import cluster; "
        "cluster.TIMEOUT = 2; main()"
    )
    command = [sys.executable, "-c", script, "tournament", "--db", tmp_path / "r.db"]
    command += ["--cluster", scheduler.address, *toy_flags(tmp_path)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as organiser:
        try:
            assert "no workers" in organiser.stderr.readline()
            scheduler.scheduler.kill()
            [line] = organiser.stderr.read().splitlines()
            assert organiser.wait() == 2
        finally:
            organiser.kill()
            scheduler.scheduler.kill()
            scheduler.scheduler.wait()
    assert line.startswith("Error: Lost the dask scheduler")


def test_nothing_listening(contest, monkeypatch):
    monkeypatch.setattr(executor, "TIMEOUT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ScrabbleError, match=f"No dask scheduler answers at {address}"):
            contest(address).run()


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_refused_and_leaves_no_client(contest, address):
    before = set(threading.enumerate())
    with pytest.raises(ScrabbleError, match="Write tcp://HOST:PORT"):
        contest(address).run()
    assert "IO loop" not in {thread.name for thread in set(threading.enumerate()) - before}


def test_the_missing_extra_is_named(contest, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ScrabbleError, match=r'pip install "\.\[cluster\]"'):
        contest("").run()


def test_a_bare_command_cannot_travel():
    with pytest.raises(ScrabbleError, match=r"is an exec: command.*player\.toml"):
        Tournament(
            ["greedy", f"exec:{shlex.quote(sys.executable)}"], WORDS, cluster="", **RULES
        ).run()
