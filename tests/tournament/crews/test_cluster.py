"""A real scheduler and workers on loopback, each with a working and a temp folder of its own."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager

import psutil
import pytest

from scrabble_ref import Dictionary, ScrabbleError, Tournament
from scrabble_ref.isolation import machine
from scrabble_ref.tournament.crews import cluster as crew
from scrabble_ref.tournament.crews import dask_link

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(not machine.is_contest_platform(), reason="needs Linux")

WORDS = Dictionary(["AA", "AAA"])
RULES = {"bag": "A" * 20, "start_tiles": 2, "final_tiles": 3}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PLAYER = """
from scrabble_ref import Board, player

@player
def play(turn):
    return Board().across(turn.tiles)
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []

    def open(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self.start(
            "scheduler", "--port", "0", "--scheduler-file", file, installed=False
        )
        self.client = distributed.Client(scheduler_file=str(file), set_as_default=False)
        self.address = self.client.scheduler.address

    def start(self, *arguments, installed=True):
        home = self.folder / str(len(self.processes))
        (home / "tmp").mkdir(parents=True)
        if not installed:
            (home / "scrabble_ref.py").write_text("raise ImportError('not installed')")
        with open(home / "log", "w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                cwd=home,
                env=os.environ | {"TMPDIR": str(home / "tmp")},
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def hire(self, threads=1, installed=True):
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

    def players(self):
        return [child for w in self.workers for child in psutil.Process(w.pid).children()]

    def tasks(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


@contextmanager
def running(folder):
    cluster = Cluster(folder)
    try:
        cluster.open()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(scheduler):
    while len(scheduler.workers) < 2:
        scheduler.hire(threads=1 + len(scheduler.workers))
    scheduler.wait()
    return scheduler


@pytest.fixture
def contest(tmp_path):
    """Makes a tournament whose entries are gone from the disk before it starts."""

    def make(address, **keywords):
        entries = tmp_path / "entries"
        (entries / "bob").mkdir(parents=True)
        (entries / "ada.py").write_text(PLAYER)
        (entries / "bob" / "bob.py").write_text("import helper\n" + PLAYER)
        (entries / "bob" / "helper.py").write_text("")
        (entries / "broken.py").write_text("import no_such_module\n" + PLAYER)
        tournament = Tournament(entries, WORDS, cluster=address, seed=1, **RULES, **keywords)
        shutil.rmtree(entries)
        return tournament

    return make


def seeds_of(tournament):
    seeds = []
    tournament.run(lambda game: seeds.append(game.seed))
    return sorted(seeds)


def test_a_cluster_plays_the_same_games_and_is_left_clean(cluster, contest):
    games = []
    standings = contest(cluster.address, games=12).run(games.append)
    assert sorted(game.seed for game in games) == seeds_of(contest(None, games=12, workers=1))
    assert all(game.winner and not game.faults for game in games)
    assert [entry.name for entry in standings.set_aside] == ["broken"]
    assert cluster.players() == []
    until(lambda: cluster.tasks() == 0)


def test_cargo_is_sent_once_and_templates_stay_warm(cluster, contest, monkeypatch):
    sent, wardens, submit = Counter(), set(), distributed.Client.submit

    def count(client, function, *arguments, **keywords):
        sent["cargo" if function is bytes else "batches"] += 1
        return submit(client, function, *arguments, **keywords)

    monkeypatch.setattr(distributed.Client, "submit", count)
    contest(cluster.address, games=24).run(lambda _: wardens.update(cluster.players()))
    assert sent["cargo"] == 1 + 3  # the word list and the entries
    assert len(wardens) <= 3 * 3 < sent["batches"]  # entries times threads


def test_lost_workers_lose_no_game_and_double_none(cluster, contest, tmp_path, caplog):
    seeds = []

    def kill_workers(game):
        seeds.append(game.seed)
        if len(seeds) in (1, 20):  # in the end, none that has held the cargo is left
            cluster.kill(cluster.workers[0])
        if len(seeds) == 20:
            cluster.hire()

    standings = contest(cluster.address, games=45, db=tmp_path / "r.db").run(kill_workers)
    assert standings.games == len(seeds) == len(set(seeds)) == 45
    with closing(sqlite3.connect(tmp_path / "r.db")) as db:
        assert db.execute("SELECT count(*) FROM games").fetchone() == (45,)
    assert not [record for record in caplog.records if record.exc_info]


def test_ctrl_c_cancels_the_work(cluster, contest):
    def interrupt(game):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        contest(cluster.address, games=5000).run(interrupt)
    until(lambda: cluster.tasks() == 0 and not cluster.players())


@contextmanager
def patched(cluster, name, value):
    """Change a name in each worker's `cluster_worker`."""

    def swap(value):
        from scrabble_ref.tournament.crews import cluster_worker

        old = getattr(cluster_worker, name)
        setattr(cluster_worker, name, value)
        return old

    old, *_ = cluster.client.run(swap, value).values()
    try:
        yield
    finally:
        cluster.client.run(swap, old)


def test_idle_workers_tidy_up_and_can_still_go_on(cluster, contest):
    seeds = []

    def fall_silent(game):
        if not seeds:
            until(lambda: not cluster.players())
        seeds.append(game.seed)

    with patched(cluster, "IDLE", 0.3), patched(cluster, "SLICE", 0):
        contest(cluster.address, games=20).run(fall_silent)
    assert len(seeds) == len(set(seeds)) == 20


def test_what_workers_cannot_enforce_is_said_once(cluster, contest, caplog):
    class Weak:
        def shortcomings():
            return "No sandbox."

    def weaken(weak):
        from scrabble_ref.isolation import machine
        from scrabble_ref.tournament.crews import cluster_worker

        cluster_worker.machine = weak or machine

    cluster.client.run(weaken, Weak)
    try:
        contest(cluster.address, games=4).run()
    finally:
        cluster.client.run(weaken, None)
    assert caplog.messages.count("On a worker of the cluster: No sandbox.") == 1


def test_another_version_on_a_worker_is_named(cluster, contest, monkeypatch):
    caller = dask_link._caller
    monkeypatch.setattr(dask_link, "_caller", lambda version: caller("0.0.1"))
    with pytest.raises(ScrabbleError, match=r"A worker on .* has scrabble-ref .*, not 0\.0\.1"):
        contest(cluster.address).run()


def test_it_waits_for_a_worker_and_names_one_without_scrabble_ref(scheduler, contest, monkeypatch):
    for worker in list(scheduler.workers):
        scheduler.kill(worker)
    until(lambda: not scheduler.client.nthreads())
    notes = []

    def hire(note):
        notes.append(note)
        scheduler.hire(installed=False)

    monkeypatch.setattr(crew._log, "warning", hire)
    try:
        with pytest.raises(ScrabbleError, match=r"cannot import scrabble-ref.*pip install"):
            contest(scheduler.address).run()
    finally:
        for worker in list(scheduler.workers):
            scheduler.kill(worker)
    [note] = notes
    assert f"dask worker {scheduler.address}" in note


def test_a_lost_scheduler_is_one_sentence(tmp_path):
    with running(tmp_path) as cluster:
        cluster.client.close()
        script = (
            "import sys; from scrabble_ref.cli import main; "
            "from scrabble_ref.tournament.crews import dask_link; dask_link.PATIENCE = 2; main()"
        )
        command = [sys.executable, "-c", script, "tournament", "--db", tmp_path / "r.db"]
        with subprocess.Popen(
            [*command, "--cluster", cluster.address], stderr=subprocess.PIPE, text=True
        ) as organiser:
            try:
                assert "no workers" in organiser.stderr.readline()
                cluster.scheduler.kill()
                [line] = organiser.stderr.read().splitlines()
                assert organiser.wait() == 2
            finally:
                organiser.kill()
    assert line.startswith("Error: Lost the dask scheduler")


def test_nothing_listening(contest, monkeypatch):
    monkeypatch.setattr(dask_link, "PATIENCE", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ScrabbleError, match=f"No dask scheduler answers at {address}"):
            contest(address).run()


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address(contest, address):
    with pytest.raises(ScrabbleError, match="Write tcp://HOST:PORT"):
        contest(address).run()


def test_the_missing_extra_is_named(contest, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ScrabbleError, match=r'pip install "\.\[cluster\]"'):
        contest("").run()


def test_a_bare_command_cannot_travel():
    with pytest.raises(ScrabbleError, match=r"true is an exec: command.*player\.toml"):
        Tournament(["greedy", "exec:true"], WORDS, cluster="", **RULES).run()
