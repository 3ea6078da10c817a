"""The report in headless Chromium."""

import itertools
import shutil
from dataclasses import replace

import pytest

from scrabble_ref.tournament.standings import standings_of
from scrabble_ref.tournament.store import open_store
from tests.reports import GAMES, HOSTILE, MARKUP, page_of, store_games

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect

GO_TO = "view => new Promise(done => { onhashchange = () => done(); location.hash = view })"
LOADS = itertools.count()
VIEWS = ["", *(f"#player-{n}" for n in (1, 2, 3)), *(f"#game-{n}-end" for n in (1, 2, 3))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    db = store_games(folder / "class.db", GAMES)
    for name, author in (("public", None), ("private", HOSTILE)):
        (folder / f"{name}.html").write_text(page_of(db, author), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, as a new one is slow to open. Its clock moves only when told to."""
    tab, problems = browser.new_page(offline=True), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
    tab.clock.install(time=0)
    tab.clock.pause_at(1000)
    return tab, problems


@pytest.fixture
def page(tab):
    """Every test also shows that the page has no error and asks nothing of the network."""
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1100, "height": 800})
    yield page
    assert problems == []


@pytest.fixture
def visit(page, folder):
    def visit(view="", report="public"):
        # A new query loads the file afresh, as following a mailed link does.
        page.goto(f"{(folder / f'{report}.html').as_uri()}?{next(LOADS)}{view}")

    return visit


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def letters(place, tile=".tile"):
    return "".join(place.locator(f".board {tile} text").all_text_contents())


def test_the_first_page_needs_no_script(browser, folder):
    page = browser.new_page(java_script_enabled=False)
    page.goto((folder / "public.html").as_uri())
    expect(page.locator(".standings tbody .name").first).to_have_text("ada")
    expect(page.locator(".grid .ahead")).to_have_count(2)
    assert "0–2" in page.locator(".grid tbody tr", has_text="bob").inner_text()
    bar, dot = (page.locator(f"td.interval {part}").first.bounding_box() for part in "ib")
    assert bar["x"] < dot["x"] + dot["width"] / 2 < bar["x"] + bar["width"]
    page.close()


def test_replay_by_mouse(page, visit):
    visit()
    page.get_by_role("link", name="Game 1").click()
    caption, seats = page.locator(".caption"), page.locator(".seat")
    expect(caption).to_contain_text("Round 1: 3 tiles each")
    press(page, "Step forward")
    assert letters(seats.last, ".wrong") == "TC"
    press(page, "Round 2")
    assert letters(seats.first) == "CATS"
    assert seats.first.bounding_box()["y"] == seats.last.bounding_box()["y"]
    press(page, "Step back")
    assert letters(seats.first) == "CAT"
    expect(seats.first.locator(".rack")).to_have_text("TCAS")


def test_replay_by_keyboard(page, visit):
    visit("#game-1")
    for key, caption in [
        ("ArrowRight", "TC is not a word"),
        ("End", "ada wins"),
        ("ArrowRight", "ada wins"),
        ("ArrowLeft", "ada calls go after 4.00 ms"),
        ("Home", "Round 1"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(".caption")).to_contain_text(caption)


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_play_pauses_and_stops_at_the_end(page, visit, by):
    visit("#game-1")
    button = page.locator(".play")
    toggle = button.click if by == "mouse" else lambda: page.keyboard.press("Space")
    toggle()
    expect(button).to_have_text("Pause")
    toggle()
    page.clock.run_for(60_000)
    expect(page.get_by_role("slider")).to_have_value("1")
    toggle()
    page.clock.run_for(60_000)
    expect(page.locator(".caption")).to_contain_text("ada wins")
    expect(button).to_have_text("Play")


def test_a_players_page_shows_its_mistakes_and_links_to_their_games(page, visit):
    visit()
    page.locator(".standings").get_by_role("link", name="bob").click()
    expect(page.locator("#faults")).to_contain_text("scrabble-ref play bob.py ada.py")
    expect(page.locator("#illegal .wrong .cross")).to_have_count(2)
    assert letters(page.locator("#missed")) == "CAT"
    page.locator("#illegal a").click()
    expect(page.locator("#view h1")).to_have_text("Game 1")
    assert letters(page, ".wrong") == "TC"
    page.go_back()
    expect(page.locator("#view h1")).to_have_text("bob")


def test_times_are_drawn_for_each_rack_size(page, visit):
    visit("#player-1")
    expect(page.locator(".chart circle")).to_have_text(["3 tiles: 2.00 ms", "4 tiles: 4.00 ms"])


def test_games_can_be_listed_by_player(page, visit):
    visit()
    page.get_by_role("combobox").select_option(label="bob")
    expect(page.locator("#games li .fixed")).to_have_text(["Game 1", "Game 2"])


def test_a_link_to_an_absent_game_says_so(page, visit):
    visit("#game-1", "private")
    expect(page.locator("#view h1")).to_have_text("Game 1 is not in this report")


def test_a_seed_keeps_every_digit(page, visit, folder):
    with open_store(folder / "class.db") as store:
        seed = store.result(store.row(1)).seed
    visit("#game-1")
    assert seed > 2**64
    expect(page.locator("#view code")).to_have_text(str(seed))
    expect(page.locator(".command")).to_contain_text(f"--seed {seed} ")


def test_names_and_output_stay_text(page, visit):
    for view in ("#game-3-end", ""):
        visit(view, "private")
        assert f"{MARKUP}\\x1b[2J" in page.inner_text("main")
    page.get_by_role("link", name="See how your player did").click()
    expect(page.locator("#printed pre")).to_have_text(f"eve-output {MARKUP}")
    expect(page.locator("#faults details")).to_contain_text(f"eve-traceback {MARKUP}")
    assert page.evaluate("[document.images.length, window.ran]") == [0, None]


@pytest.mark.parametrize("report", ["public", "private"])
def test_nothing_scrolls_sideways_on_a_phone(page, visit, report):
    page.set_viewport_size({"width": 375, "height": 667})
    visit("#games", report)
    for view in VIEWS:
        page.evaluate(GO_TO, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, view
        assert page.evaluate("document.images.length") == 0


def test_the_page_follows_light_and_dark(page, visit):
    visit()
    reds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        reds.append(int(colour.removeprefix("rgb(").split(",")[0]))
    assert reds[0] > 200 > 50 > reds[1]


def test_a_players_page_rounds_as_the_standings_do(page, folder, monkeypatch):
    def with_halves(store):
        result = standings_of(store)
        result.standings[0] = replace(result.standings[0], low=-835.5, high=362.5)
        return result

    monkeypatch.setattr("scrabble_ref.views.report.render.standings_of", with_halves)
    (folder / "halves.html").write_text(page_of(folder / "class.db", None), encoding="utf-8")
    for view in ("", "#player-1"):
        page.goto(f"{(folder / 'halves.html').as_uri()}?{next(LOADS)}{view}")
        assert "\N{MINUS SIGN}836 to 362" in page.inner_text("body")
