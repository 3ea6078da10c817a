"""What a player's page tells its author, in headless Chromium."""

from scrabble_ref.game import events as e
from tests.reports import GAMES, crash, page_of, store_games, won_by_ada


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
    assert "If your own file or folder has another name" in faults  # as with an alias
    assert "score 3 /4/5" in printed
