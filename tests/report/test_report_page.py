"""The report in headless Chromium, opened from disk with no network."""

import itertools
import shutil
from dataclasses import replace

import pytest

from scrabble_ref import Board
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.game import events as e
from scrabble_ref.store.database import open_store
from tests.commands import ROOT
from tests.reports import (
    CAT,
    CATS,
    GAMES,
    HOSTILE,
    MARKUP,
    RULES,
    add_knockout,
    crash,
    dealt,
    page_of,
    store_games,
    won_by_ada,
)

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect

GO_TO = "view => new Promise(done => { onhashchange = () => done(); location.hash = view })"
ALL_IN_VIEW = """JSON.stringify([...document.querySelectorAll(".final, .final *")]
    .filter(part => part.checkVisibility())
    .map(part => [part.getBoundingClientRect(), part.getAttribute("class"), part.innerText]))"""
LOADS = itertools.count()
VIEWS = ["", *(f"#player-{n}" for n in (1, 2, 3)), *(f"#game-{n}-end" for n in (1, 2, 3))]
VIEWS += ["#games-of-1-against-3", "#final", "#final-3-end"]

GROUPS = [f"Introduction to Concurrency, group {n:02}" for n in range(28)]
FAR = Board().across("TCA", at=(-3, 10))
TOO_LARGE_BY = 50_000


def class_games():
    """ada wins 40 games against bob, loses 3 and draws 2, and beats every group ten times."""
    late = [e.Illegal(2, "bob", 1, CAT, "malformed", (), "No.")] * 4
    late += [e.Illegal(2, "bob", 1, FAR, "not_a_word", (*FAR,), "TCA (row -3, across) is wrong.")]
    start = [dealt(1, "TCA"), e.Go(1, "ada", 1, CAT, 0.1), dealt(2, "TCAS")]
    return [
        (("ada", "bob"), "ada", [*start, *late, e.Go(3, "ada", 2, CATS, 0.1)]),
        *[(("ada", "bob"), "bob", [*start, e.Go(3, "bob", 2, CATS, 0.1)])] * 3,
        *[(("ada", "bob"), None, [dealt(1, "TCA"), e.Go(1, "ada", 1, CAT, 0.1)])] * 2,
        *map(won_by_ada, ["bob"] * 39 + GROUPS * 10),
    ]


def marathon_of_four():
    """Its last board is 26 squares wide."""
    players, middle = ("ada", *GROUPS[:3]), []
    for number, size in enumerate(range(21, 73), start=1):
        board = Board({divmod(at, 26): "A" for at in range(size)})
        middle += [
            e.Dealt(number, number, ("A" * size,) * 4),
            e.Go(number, "ada", number, board, 1),
        ]
    short = [e.Dealt(1, 1, ("TCA",) * 4), e.Go(1, GROUPS[0], 1, CAT, 1)]
    return [(players, "ada", middle), (players, GROUPS[0], short)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    db = store_games(folder / "class.db", GAMES)
    for name, author in (("public", None), ("private", HOSTILE)):
        (folder / f"{name}.html").write_text(page_of(db, author), encoding="utf-8")
    db = store_games(folder / "large.db", class_games())
    (folder / "class.html").write_bytes(page_of(db).encode())
    with pytest.MonkeyPatch.context() as patch:
        limit = (folder / "class.html").stat().st_size - TOO_LARGE_BY
        patch.setattr("scrabble_ref.report.render.LARGEST", limit)
        (folder / "cut.html").write_bytes(page_of(db).encode())
    db = store_games(folder / "four.db", marathon_of_four(), replace(RULES, final_tiles=72))
    (folder / "four.html").write_bytes(page_of(db).encode())
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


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


def choose(page, **filters):
    for name, label in filters.items():
        page.locator(f"select[name={name}]:visible").select_option(label=label)


def address(page):
    return page.evaluate("location.hash")


def letters(place, tile=".tile"):
    return "".join(place.locator(f".board {tile} text").all_text_contents())


def test_a_faults_link_opens_its_round(page, visit):
    visit("#player-2")
    fault = page.locator("#faults .example")
    assert "".join(fault.locator(".rack b").all_inner_texts()) == "TCA"
    fault.get_by_role("link", name="round 1").click()
    expect(page.locator(".round")).to_have_text("Round 1")
    expect(page.locator(".caption")).to_contain_text("has a fault")


def test_the_standings_have_whole_names_and_legible_labels(page, tmp_path):
    names = ["correct_but_slow", "wandering-lighthouse", "a`b`c"]
    file = tmp_path / "names.html"
    db = store_games(tmp_path / "names.db", [won_by_ada(name) for name in names * 5])
    file.write_text(page_of(db), encoding="utf-8")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(file.as_uri())
    for name in names:
        link = page.locator(".standings").get_by_text(name, exact=True)
        assert link.bounding_box()["height"] < 24  # one line
    labels = [label.bounding_box() for label in page.locator(".axis span").all()]
    assert len(labels) > 1
    assert all(a["x"] + a["width"] + 4 < b["x"] for a, b in itertools.pairwise(labels))


@pytest.mark.parametrize(
    ("report", "view", "table", "columns"),
    [("class", "", ".grid", 30), ("four", "#game-1-end", ".timeline table", 52)],
)
def test_nothing_is_cut_off_on_paper(page, visit, report, view, table, columns):
    visit(view, report)
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    headings = page.locator(f"{table} thead tr > :not(:first-child)").all_inner_texts()
    cut = page.evaluate("""[...document.querySelectorAll("html, .scroll")].filter(box =>
        box.scrollWidth > box.clientWidth + 1).length""")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="screen")
    assert (headings, cut) == ([str(n + 1) for n in range(columns)], 0)
    expect(page.locator(table)).to_have_count(1)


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
    expect(page.locator("#faults")).to_contain_text("scrabble-ref play bob.py --seed")
    expect(page.locator("#illegal .wrong .cross")).to_have_count(2)
    assert letters(page.locator("#missed")) == "CAT"
    page.locator("#illegal a").click()
    expect(page.locator("#view h1")).to_have_text("Game 1")
    assert letters(page, ".wrong") == "TC"
    page.go_back()
    expect(page.locator("#view h1")).to_have_text("bob")


def test_a_private_page_says_what_went_wrong_and_how_to_see_it_again(page, tmp_path):
    talk = e.Printed(1, "bob", "score 3 /4/5")
    games = [GAMES[0], won_by_ada("bob", talk), won_by_ada("bob", *crash("bob", "bob"))]
    file = tmp_path / "bob.html"
    file.write_text(page_of(store_games(tmp_path / "class.db", games), "bob"), encoding="utf-8")
    page.goto(f"{file.as_uri()}#player-2")
    times, missed, faults, printed = (
        page.inner_text(f"#{name}") for name in ("times", "missed", "faults", "printed")
    )
    page.goto(f"{file.as_uri()}?replay#game-1-round-1-step-3")
    statuses = page.locator(".seat .status").all_inner_texts()
    assert "In 3 rounds it was outrun" in times and "median of 4.00 ms" in times
    assert "no legal board" not in times
    assert "It handed in an illegal board" in missed and "It passed" not in missed
    assert statuses[1] == "Illegal board"
    assert "scrabble-ref play bob.py --seed" in faults and "ada.py" not in faults
    assert "If your own copy is not named bob.py" in faults
    assert "score 3 /4/5" in printed


def test_times_are_drawn_for_each_rack_size(page, visit):
    visit("#player-1")
    expect(page.locator(".chart circle")).to_have_text(["3 tiles: 2.00 ms", "4 tiles: 4.00 ms"])


def test_games_can_be_listed_by_player(page, visit):
    visit()
    choose(page, player="bob")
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

    monkeypatch.setattr("scrabble_ref.report.render.standings_of", with_halves)
    (folder / "halves.html").write_text(page_of(folder / "class.db", None), encoding="utf-8")
    for view in ("", "#player-1"):
        page.goto(f"{(folder / 'halves.html').as_uri()}?{next(LOADS)}{view}")
        assert "\N{MINUS SIGN}836 to 362" in page.inner_text("body")


def test_the_address_and_the_link_follow_the_replay(page, visit):
    visit("#game-1")
    for move, suffix, caption in [
        (lambda: press(page, "Round 2"), "-round-2", "ada calls go after 4.00 ms"),
        (lambda: page.keyboard.press("Shift+ArrowLeft"), "-round-1", "go after 2.00 ms"),
        (lambda: press(page, "Step back"), "-round-1-step-3", "bob passes"),
        (lambda: page.get_by_role("slider").fill("6"), "-end", "ada wins"),
    ]:
        move()
        link = page.get_by_role("link", name="Link to this game").get_attribute("href")
        assert address(page) == link == f"#game-1{suffix}"
        visit(link)
        expect(page.locator(".caption")).to_contain_text(caption)
    expect(page.locator(".round")).to_have_text("Round 2")


@pytest.mark.parametrize("clicked", ["Round 1", "Step forward"])
def test_space_plays_on_after_a_click(page, visit, clicked):
    visit("#game-1")
    press(page, clicked)
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    assert address(page) == "#game-1-end"


def test_back_finds_a_players_page_as_it_was_left(page, visit):
    visit("#player-1", "class")
    choose(page, result="Won")
    page.get_by_role("button", name="Show more").click()
    link = page.locator("#own-games li a").nth(40)
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    link.press("Enter")
    page.keyboard.press("Space")
    page.go_back()
    page.clock.run_for(60_000)  # a replay that played on would change the address
    expect(link).to_be_focused()
    assert (address(page), link.bounding_box()) == ("#player-1", place)
    expect(page.locator("#own-games li")).to_have_count(48)


def test_a_late_illegal_board_opens_with_its_rack_and_its_numbers(page, visit):
    visit(report="class")
    page.locator(".standings").get_by_role("link", name="bob").click()
    page.locator("#illegal article", has_text="row -3").get_by_role("link").click()
    seat = page.locator(".seat").last
    expect(seat.locator(".rack")).to_have_text("TCA")
    assert letters(seat, ".wrong") == "TCA"
    expect(page.locator(".round")).to_have_text("Round 1")
    expect(seat.locator(".rows text")).to_have_text(["-3"])
    expect(seat.locator(".columns text")).to_have_text(["10", "11", "12"])
    parts = (".wrong .face", ".rows text", ".columns text")
    tile, row, column = (seat.locator(part).first.bounding_box() for part in parts)
    assert tile["y"] < row["y"] + row["height"] / 2 < tile["y"] + tile["height"]
    assert tile["x"] < column["x"] + column["width"] / 2 < tile["x"] + tile["width"]


def test_a_score_leads_to_its_games_and_they_filter_by_result(page, visit):
    visit(report="class")
    page.locator(".grid").get_by_role("link", name="ada", exact=True).focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#view [role=status]")).to_have_text("45 games.")
    for result, games in [("Lost to this rival", [2, 3, 4]), ("Neither won", [5, 6])]:
        choose(page, result=result)
        visit(address(page), "class")
        expect(page.locator("#view li .fixed")).to_have_text([f"Game {n}" for n in games])
        expect(page.locator("#view [role=status]")).to_have_text(f"{len(games)} games.")


def test_a_third_players_win_is_no_loss_to_a_rival(page, visit):
    visit(report="four")
    page.locator(".standings").get_by_role("link", name="ada").click()
    page.locator("#rivals a", has_text=GROUPS[1]).click()
    choose(page, result="Lost to this rival")
    expect(page.locator("#view [role=status]")).to_have_text("No such game was played.")
    choose(page, rival="Any rival")
    expect(page.locator("#view li .fixed")).to_have_text(["Game 2"])


def test_a_private_grid_leads_only_to_its_authors_games(page, visit):
    visit(report="private")
    expect(page.locator(".grid td a")).to_have_text(["1–0", "0–1"])
    page.locator(".grid td a").first.click()
    expect(page.locator("#view li .fixed")).to_have_text(["Game 3"])


def test_a_report_at_its_size_limit_says_what_each_list_lacks(page, visit, folder):
    whole, cut = ((folder / f"{name}.html").stat().st_size for name in ("class", "cut"))
    assert TOO_LARGE_BY <= whole - cut < TOO_LARGE_BY + 2000
    visit(report="cut")
    expect(page.locator("#games")).to_contain_text("of the 325 games can be replayed")
    choose(page, player="ada", rival=f"against {GROUPS[5]}", result="Won")
    kept = page.locator("#games li").count()
    assert 0 < kept < 9
    expect(page.locator("#games [role=status]")).to_have_text(
        f"{kept} of 10 games can be replayed. {10 - kept} were left out to keep this file small."
    )
    page.locator("#games li a").last.click()
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text("ada wins")


@pytest.mark.parametrize("width", [390, 820, 1000, 1280])
def test_the_standings_and_the_grid_hide_nothing(page, visit, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(report="class")
    expect(page.locator(".standings tbody tr").first.locator("td:visible")).to_have_count(9)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cut = "names => names.filter(name => name.scrollWidth > name.clientWidth).length"
    assert page.locator(".grid th div").evaluate_all(cut) == 0
    expect(page.get_by_text("Scroll sideways")).to_be_visible()
    visit()
    expect(page.get_by_text("Scroll sideways")).to_be_hidden()


def test_a_marathon_on_a_phone_has_legible_letters_under_its_timeline(page, visit):
    page.set_viewport_size({"width": 390, "height": 844})
    visit("#game-1-round-50", "four")
    size = "text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
    assert page.locator(".tile text").first.evaluate(size) >= 11
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator(".board").last.scroll_into_view_if_needed()
    for part in (".round", ".timeline [aria-current]"):
        expect(page.locator(part)).to_be_in_viewport()


@pytest.mark.parametrize(("width", "rows"), [(1280, [4]), (820, [2, 2])])
def test_a_table_of_four_has_even_rows(page, visit, width, rows):
    page.set_viewport_size({"width": width, "height": 800})
    visit("#game-2", "four")
    tops = [seat.bounding_box()["y"] for seat in page.locator(".seat").all()]
    assert [len(list(row)) for _, row in itertools.groupby(tops)] == rows


def test_finals_with_different_ends_look_the_same_until_they_differ(page, visit):
    """Games 2, 5 and 7 start alike. Then bob wins, the game stops a round early, or ada wins."""
    visit("#final", "class")
    choose(page, player="bob")
    assert set(page.locator("#view li span:not(.fixed)").all_inner_texts()) == {"ada v bob"}
    page.get_by_role("link", name="Game 2 ").click()
    expect(page.locator(".final")).to_be_visible()
    assert page.title() == "Game 2 · Tournament report"
    pictures = set()
    for game in (5, 7, 2):
        page.evaluate(GO_TO, f"#final-{game}")
        page.keyboard.press("End")
        expect(page.locator("a:visible")).to_have_text(["Other games"])
        pictures.add(page.evaluate(ALL_IN_VIEW))
    assert len(pictures) == 1
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    expect(page.locator(".caption")).to_contain_text("bob wins")
    assert address(page) == "#final-2-end"


def test_a_final_fills_a_projector(page, visit):
    page.set_viewport_size({"width": 1920, "height": 1080})
    visit("#final-1-round-52", "four")
    assert page.evaluate("document.documentElement.scrollHeight") == 1080
    last = page.locator(".seat").last.bounding_box()
    assert last["x"] + last["width"] > 1850 and last["y"] + last["height"] > 980
    press(page, "Full screen")
    expect(page.locator(":fullscreen")).to_have_count(1)
    press(page, "Full screen")
    expect(page.locator(":fullscreen")).to_have_count(0)


def test_the_standings_stay_unseen_until_the_script_has_run(page, folder):
    """A browser paints a large file as it reads it, which would give a final away."""
    text = (folder / "public.html").read_text(encoding="utf-8")
    (folder / "half.html").write_text(text.partition("<script")[0], encoding="utf-8")
    for name, opacity in (("half", "0"), ("public", "1")):
        page.goto((folder / f"{name}.html").as_uri())
        expect(page.locator("#overview")).to_have_css("opacity", opacity)


def test_a_gradings_pages_lead_from_a_grade_to_its_games(page, visit, folder):
    db = shutil.copy(ROOT / "tests" / "formats" / "grading-2.db", folder)
    (folder / "grading.html").write_text(page_of(db), encoding="utf-8")
    visit(report="grading")
    page.get_by_role("link", name="some", exact=True).click()
    expect(page.locator(".figures")).to_contain_text("66.6%4 of 6 racks")
    page.locator("#own-games a").first.click()
    expect(page.locator("#view h1")).to_contain_text("Game")


def open_knockout(page, folder, name, winners, view="#show-knockout"):
    db = add_knockout(store_games(folder / f"{name}.db", GAMES), ["ada", "bob", HOSTILE], winners)
    (folder / f"{name}.html").write_bytes(page_of(db).encode())
    page.goto(f"{(folder / f'{name}.html').as_uri()}{view}")


def test_a_bracket_shows_nothing_of_a_game_before_it_is_revealed(page, tmp_path):
    def pictures(name, winners):
        open_knockout(page, tmp_path, name, winners)
        for _ in range(len(winners) + 1):
            yield page.evaluate(ALL_IN_VIEW), page.title(), page.url.partition("#")[2]
            page.keyboard.press("Space")

    short = list(pictures("short", ["bob", None, "bob", "ada", "ada"]))
    assert "ada wins the knockout." in short[-1][0] and "knockout." not in short[-2][0]
    long = list(pictures("long", ["bob", None, HOSTILE, HOSTILE, "ada", HOSTILE, HOSTILE]))
    assert short[:3] == long[:3] and short[3] != long[3]
    assert len({picture for picture, *_ in long}) == 8 and page.evaluate("window.ran") is None


def test_the_keys_lead_from_the_bracket_to_its_next_game_and_back(page, tmp_path):
    open_knockout(page, tmp_path, "keys", ["bob", "bob", "ada", "ada"])
    for key in ("PageDown", "ArrowRight", "ArrowRight", "ArrowLeft", "w"):
        page.keyboard.press(key)
    expect(page.locator(".seat h2")).to_have_text(["Aada", "Bbob"])
    page.keyboard.press("Escape")
    expect(page.locator(".round")).to_have_text("Next: ada v bob, game 1")
    page.keyboard.press("Home")
    expect(page.locator(".match b:not(:empty)")).to_have_count(0)


def test_the_front_page_shows_a_knockouts_results_only_when_asked(page, tmp_path):
    open_knockout(page, tmp_path, "front", ["bob", "bob", "bob", "bob"], view="")
    assert "bob beats" not in page.inner_text("#knockout")
    expect(page.locator(".match b:not(:empty)")).to_have_count(0)
    expect(page.locator("#games .list li")).to_have_count(len(GAMES))
    page.click("#knockout summary")
    expect(page.locator(".match b")).to_have_text(["", "", "2", "0", "0", "2"])
    assert "Final: bob beats ada 2–0. Game 1 Game 2" in page.inner_text("#knockout")


def test_an_open_page_follows_its_file_and_keeps_the_readers_place(page, tmp_path):
    def write(name, games, live):
        db = store_games(tmp_path / f"{name}.db", games)
        (tmp_path / "live.html").write_bytes(page_of(db, live=live).encode())

    bob_wins = (("ada", "bob"), "bob", [dealt(1, "TCA"), e.Go(2, "bob", 1, CAT, 0.002)])
    write("early", [won_by_ada("bob")] * 2, live=True)
    page.set_viewport_size({"width": 1100, "height": 300})
    page.goto(f"{(tmp_path / 'live.html').as_uri()}#player-1")
    page.select_option("#view select[name=result]", "Won")
    page.evaluate("scrollTo(0, 150)")
    write("late", [won_by_ada("bob")] * 3 + [bob_wins] * 9, live=False)
    with page.expect_event("load"):
        page.clock.run_for(2000)
    expect(page.locator("#view h1")).to_have_text("ada")
    expect(page.locator("#view .list a[href^='#game-']")).to_have_count(3)
    assert page.url.endswith("#player-2") and page.evaluate("scrollY") == 150
    page.clock.run_for(9000)
    assert len(page.frames) == 1  # the last version looks for no other
