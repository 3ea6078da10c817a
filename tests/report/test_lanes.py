"""`play --timeline`: what is recorded in each mode, and the page in headless Chromium."""

import json
import queue
import re
import shutil
import subprocess
import sys
import threading
import time

import pytest

from scrabble_ref.running.tracer import trace_from
from scrabble_ref.tracing.lanes import MOST_THREADS
from tests.commands import ROOT, run
from tests.platforms import linux_only, needs_thread_clock

MARKUP = "<img src=x onerror=alert(1)></script>"
HEAD = """\
import asyncio, contextlib, os, queue, threading, time
from scrabble_ref import Board, PlayScrabble, player
"""
# Every wait times out on something that cannot happen, so it is sure to be a wait.
WAITER = f"""{HEAD}
async def nap():
    await asyncio.sleep(0.001)  # its event loop to have work

class Waiter(PlayScrabble):
    def start_competition(self, seat):
        jobs, lock, self.busy, self.go = queue.Queue(), threading.Lock(), threading.Event(), False
        worker = threading.Thread(target=self.work, args=(jobs,), name={MARKUP!r})
        worker.start()
        with contextlib.ExitStack() as stack:
            stack.enter_context(lock)
            lock.acquire(timeout=0.001)  # a lock
        threading.Event().wait(0.001)  # an Event
        time.sleep(0.001)  # a sleep to end
        worker.join(0.001)  # {MARKUP} to end (join)
        with contextlib.suppress(queue.Empty):
            queue.SimpleQueue().get(timeout=0.001)  # an item in a queue
        with (condition := threading.Condition()):
            condition.wait(0.001)  # a Condition
        asyncio.run(nap())
        jobs.put(seat.tiles)
        self.busy.wait()
        seat.submit(Board().across(seat.tiles))
        seat.queue.get()  # a tile
        self.go = True
        worker.join()
        seat.submit(Board().across(seat.tiles))
        seat.queue.get()

    def work(self, jobs):
        jobs.get()
        self.busy.set()
        while not self.go:
            pass
        end = time.thread_time() + 0.005
        while time.thread_time() < end:
            pass
"""
FUNCTION = f"{HEAD}\n@player\ndef quick(turn):\n    return Board().across(turn.tiles)\n"
POLLER = f"""{HEAD}
@player
def poller(turn):
    for _ in range(60):
        thread = threading.Thread(target=int)
        thread.start()
        thread.join()
    for _ in range(2000):
        time.sleep(0)
    return Board().across(turn.tiles)
"""
STUCK = f"""{HEAD}
class Stuck(PlayScrabble):
    def start_competition(self, seat):
        with contextlib.suppress(BaseException):
            seat.give_up()
            threading.Event().wait(20)
        for _ in range(30):
            with contextlib.suppress(BaseException):
                threading.Event().wait(1)
"""
# It passes in round 1, so the game cannot end before every rival has begun and passed too.
PATIENT = f"""{HEAD}
@player
def patient(turn):
    return Board().across(turn.tiles) if len(turn.tiles) > 2 else None
"""
PROGRAM = """\
import sys
for line in sys.stdin:
    print('{"type": "ready", "protocol": 1}' if "hello" in line else '{"type": "wait"}', flush=True)
"""
RULES = ["--bag", "A", "--start-tiles", "2", "--final-tiles", "3", "--dictionary", "words.txt"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lanes")
    (folder / "words.txt").write_text("AA\nAAA\n")
    sources = {"waiter": WAITER, "quick": FUNCTION, "poller": POLLER, "stuck": STUCK}
    for name, source in (*sources.items(), ("patient", PATIENT), ("program", PROGRAM)):
        (folder / f"{name}.py").write_text(source)
    return folder


def drawn(folder, *arguments, file="game.html"):
    run("play", *arguments, *RULES, "--timeline", file, cwd=folder)
    page = (folder / file).read_text(encoding="utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def lanes_of(data, seat):
    return [lane for lane in data["lanes"] if lane["seat"] == seat]


def waits(data, seat):
    spans = (span for lane in lanes_of(data, seat) for span in lane["spans"])
    return {tuple(data["causes"][cause]) for *_, number, cause, _ in spans if number}


def arrows(data, kind):
    lanes = data["lanes"]
    return {
        (round, lanes[source]["name"], lanes[target]["name"])
        for each, round, source, _, target, _ in data["arrows"]
        if each == kind
    }


@pytest.mark.parametrize(
    "mode",
    [
        "threads",
        pytest.param("threads --clock cpu", marks=needs_thread_clock),
        pytest.param("fork --isolation process", marks=linux_only),
        "portable --isolation process",
    ],
)
def test_waits_arrows_and_stale_work_are_recorded(folder, mode, monkeypatch):
    name, *flags = mode.split()
    if name == "portable":
        monkeypatch.delattr("os.fork", raising=False)
    data = drawn(folder, "waiter.py", *flags)

    expected = {
        (line.partition("  # ")[2], f"waiter.py, line {number}", line.strip())
        for number, line in enumerate(WAITER.splitlines(), start=1)
        if "  # " in line
    }
    assert len(expected) == 8
    assert expected <= waits(data, 0)

    competitor = "CompetitorThread waiter"
    path = ["Referee", competitor, *(["MainThread"] if name != "threads" else [])]
    assert {lane["name"] for lane in data["lanes"]} == {*path, MARKUP}
    hops = [(round, *path[at : at + 2]) for round in (1, 2) for at in range(len(path) - 1)]
    assert arrows(data, "tile") == {*hops}
    assert arrows(data, "board") == {(round, target, source) for round, source, target in hops}
    assert arrows(data, "item") == {(1, path[-1], MARKUP)}
    assert data["players"][0]["stale"][0][0] > 0


@pytest.mark.parametrize("name", ["manager", "pool", "event_loop", "single"])
def test_an_examples_boards_reach_the_referee(folder, name):
    data = drawn(folder, ROOT / "examples" / "threads" / f"{name}.py")
    assert data["winner"] == name
    assert {(round, to) for round, _, to in arrows(data, "board")} == {
        (1, "Referee"),
        (2, "Referee"),
    }
    assert any(what == "a tile" and place.startswith(name) for what, place, _ in waits(data, 0))
    assert (len(lanes_of(data, 0)) == 1) == (name == "single")


def test_an_item_that_is_queued_twice_has_two_arrows_and_a_pass_names_its_rack(folder):
    source = f"""{HEAD}
class Twice(PlayScrabble):
    def start_competition(self, seat):
        jobs, dealt = queue.Queue(), threading.Event()
        jobs.put(True), jobs.put(True)
        worker = threading.Thread(target=self.work, args=(seat, jobs, dealt), name="worker")
        worker.start()
        jobs.join()
        seat.submit(Board().across(seat.tiles))
        seat.queue.get()
        dealt.set()
        worker.join()

    def work(self, seat, jobs, dealt):
        for _ in range(2):
            jobs.get(), jobs.task_done()
        dealt.wait()
        time.sleep(0.001)
        seat.give_up(round=1)
"""
    (folder / "twice.py").write_text(source)
    data = drawn(folder, "twice.py")
    assert [arrow[0] for arrow in data["arrows"]].count("item") == 2
    [worker] = [lane for lane in data["lanes"] if lane["name"] == "worker"]
    assert {span[-1] for span in worker["spans"]} == {1}


def test_a_player_that_polls_and_starts_many_threads_is_cut_short_with_a_note(folder):
    data = drawn(folder, "poller.py")
    assert len(lanes_of(data, 0)) == 1 + MOST_THREADS
    assert sum(len(lane["spans"]) for lane in data["lanes"]) < 1500
    assert "poller: 20 threads left out." in data["notes"]
    assert any("short waits merged" in note for note in data["notes"])


def test_a_process_that_never_stops_has_its_lanes_and_a_program_has_one(folder):
    program = f'exec:"{sys.executable}" program.py'
    data = drawn(folder, "patient.py", "stuck.py", program, "--isolation=process", "--clock=wall")
    assert [len(lanes_of(data, seat)) for seat in range(3)] == [2, 2, 1]
    assert lanes_of(data, 1)[-1]["isCutOff"]
    assert data["players"][2]["stale"] == []
    assert [note.split(".")[0] for note in data["notes"]] == [
        "program has only its CompetitorThread"
    ]


def trace_with(span, name="t"):
    return json.dumps([[[0, name, [span], False]], [], [["a lock", "", ""]], 0, 0])


def test_a_trace_from_a_process_is_checked():
    [thread] = trace_from(trace_with([0, 5, 0, 0, 1, 0, 1], "\x1b" + "n" * 999)).threads
    assert thread.name.startswith("\\x1bn") and len(thread.name) < 200
    spans = [[5, 0, 0, 0, 1, 0, 1], [0, 5, 0, 0, 1, 7, 1], [0, 5, 0, 0, 1, -1, 1], [0, "5"]]
    spans += [[0, 10**30, 0, 0, 1, 0, 1], [0, 0, 5, 0, 0, -1, 1]]
    for text in ("", "[[", "[" * 10**5, '"\ud800"', "null", *map(trace_with, spans)):
        assert trace_from(text) is None


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--timeline missing/game.html", "cannot be written"),
        ("--timeline quick.py", "is not a web page"),
        ("--timeline both.html --log both.html", "is also where --log writes"),
    ],
)
def test_an_unsuitable_file_is_refused_before_the_game(folder, flags, problem):
    done = run("play", "quick.py", *RULES, *flags.split(), cwd=folder, status=2)
    assert problem in done.stderr
    assert done.stdout == ""


def test_it_goes_with_json_and_a_log_and_leaves_the_library_as_it_was(folder):
    def library():
        return [time.sleep, threading.Lock, queue.SimpleQueue, *vars(threading.Thread).values()]

    before = library()
    flags = ["--json", "--log", "game.json", "--timeline", "with.html"]
    assert (
        json.loads(run("play", "quick.py", *RULES, *flags, cwd=folder).stdout)["winner"] == "quick"
    )
    assert (folder / "game.json").exists() and (folder / "with.html").exists()
    assert library() == before


def test_without_the_flag_no_recording_code_is_imported(folder):
    command = [sys.executable, "-X", "importtime", "-m", "scrabble_ref", "play", "greedy"]
    words = [*RULES[:-1], folder / "words.txt"]
    done = subprocess.run([*command, *words], capture_output=True, text=True, cwd=ROOT, check=True)
    assert "scrabble_ref.running.referee" in done.stderr
    assert not re.search(r"scrabble_ref\S*\.(tracing|tracer|lanes)", done.stderr)


@pytest.fixture(scope="module")
def tab(folder):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    drawn(folder, "waiter.py", file="page.html")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        tab, problems = browser.new_page(offline=True, has_touch=True), []
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
        yield tab, problems


@pytest.fixture
def open_page(tab, folder):
    """Every test also shows that the page has no error and asks nothing of the network."""
    page, problems = tab

    def open_page(width, scheme):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto((folder / "page.html").as_uri())
        return page

    yield open_page
    assert problems == []


def length_in_view(page):
    return page.evaluate("view.to - view.from")


def test_the_page_is_read_by_keyboard(open_page):
    page = open_page(1200, "light")
    assert "The axis shows real time" in page.inner_text("#lead")
    assert MARKUP in page.text_content("#lanes")
    assert page.locator("img").count() == 0
    assert re.search(r"Round 1\s+[\d.]+ m?s", page.inner_text("#stale"))

    whole = length_in_view(page)
    page.focus("#lanes")
    page.keyboard.press("+")
    assert length_in_view(page) == pytest.approx(whole / 2)
    for key in "nnp":
        page.keyboard.press(key)
    assert page.input_value("select") == "Round 1: go by waiter"

    page.keyboard.press("0")
    for key in ("Down", "Down", *["Left"] * 20):
        page.keyboard.press(f"Arrow{key}")
    while "a lock" not in (detail := page.inner_text("#detail")):
        page.keyboard.press("ArrowRight")
    assert re.search(r"waited .* for a lock at waiter.py, line 14: lock.acquire", detail)


def test_the_page_is_read_by_touch_on_a_phone_in_the_dark(open_page):
    page = open_page(375, "dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 27)"

    page.get_by_label("Next round").tap()
    page.get_by_label("Next round").tap()
    assert page.input_value("select") == "Round 2: go by waiter"
    box = page.locator("#lanes .bar.stale.held").last.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 9
    page.touchscreen.tap(x, y)
    assert page.inner_text("#detail").startswith(f"waiter, {MARKUP} worked for")
    assert "of that was stale" in page.inner_text("#detail")

    before, session = length_in_view(page), page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)):
        points = [{"x": 180 + side * gap, "y": y, "id": side + 1} for side in (-1, 1) if gap]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert length_in_view(page) < before / 2
