import json

import pytest

from tests.commands import run

TOY = ["--dictionary", "words.txt", "--bag", "A", "--start-tiles", 2, "--final-tiles", 4]
COMMON = """
import threading, time
from concurrent.futures import ThreadPoolExecutor
from scrabble_ref import *
def build_index(dictionary):
    return sorted(dictionary)
def search(tiles, dictionary):
    dictionary.words_from(tiles)
    rest()
    return Board().across(tiles)
def rest():
    time.sleep(0.01)
"""
FUNCTION = """
@player(setup=build_index)
def ada(turn):
    return search(turn.tiles, turn.dictionary)
"""
CLASS = """
class Ada(PlayScrabble):
    def set_dictionary(self, dictionary):
        build_index(dictionary)
    def work(self, seat):
        seat.submit(search(seat.tiles, seat.dictionary))
    def start_competition(self, seat):
        pool = ThreadPoolExecutor(2)
        while True:
            {}
            seat.queue.get()
"""
PLAYERS = {
    "function": FUNCTION,
    "class": CLASS.format("self.work(seat)"),
    "thread": CLASS.format("threading.Thread(target=self.work, args=[seat]).start()"),
    "pool": CLASS.format("pool.submit(self.work, seat)"),
}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "words.txt").write_text("aa\naaa\naaaa\n")

    def check(source, *flags):
        (tmp_path / "ada.py").write_text(COMMON + source)
        return run("check", "ada.py", "--profile", *TOY, "--games", 2, *flags, cwd=tmp_path).stdout

    return check


def profile_in(output):
    profile = json.loads(output)["players"][0]["profile"]
    return [{f["function"]: f for f in profile[part]["functions"]} for part in ("setup", "play")]


@pytest.mark.parametrize("kind", PLAYERS)
def test_the_players_own_functions_are_timed_with_set_up_apart(check, kind):
    setup, play = profile_in(check(PLAYERS[kind], "--json"))
    assert setup["build_index"]["calls"] == 1 and "build_index" not in play
    assert "search" not in setup
    assert [play[name]["calls"] for name in ("search", "rest", "Dictionary.words_from")] == [6] * 3
    assert (play["search"]["file"], play["search"]["line"]) == ("ada.py", 7)
    assert play["search"]["total_time"] >= play["rest"]["own_time"] > 0.05
    referees = {"player.py", "function_player.py", "link.py", "player_threads.py", "checker.py"}
    assert not referees & {function["file"] for function in play.values()}


def test_a_wait_for_a_tile_is_nobodys_time(check):
    source = CLASS.format("seat.queue.get(100)")
    flags = ["--clock", "wall", "--round-timeout", 0.3, "--final-tiles", 2, "--games", 1, "--json"]
    _, play = profile_in(check(source, *flags))
    assert play["Ada.start_competition"]["total_time"] < 0.15


def test_a_player_is_still_timed_after_a_new_tile_has_interrupted_it(check):
    source = """
@player
def ada(turn):
    while len(turn.tiles) < 4:
        turn.checkpoint()
    return search(turn.tiles, turn.dictionary)
"""
    _, play = profile_in(check(source, "--round-timeout", 0.1, "--json"))
    assert play["search"]["calls"] == 2


def test_the_table_shows_a_functions_name_as_text(check):
    source = FUNCTION + "rest.__code__ = rest.__code__.replace(co_qualname='[red]\\x1b[2J')"
    shown = check(source)
    assert "In play, over 2 games" in shown and "In set-up" in shown
    assert "[red]\\x1b[2J  ada.py:11" in shown


def test_a_process_that_dies_has_no_profile_whatever_it_printed(check, tmp_path):
    source = """
import os
@player
def ada(turn):
    os.write(2, b'\\nscrabble-ref profile: [[NaN, []], [1, [7]]]\\n')
    os._exit(3)
"""
    assert "end of a game, but it had a fault: exited with status 3" in check(source)
    warned = run("check", "ada.py", *TOY, "--games", 1, "--profile", "--json", cwd=tmp_path)
    assert json.loads(warned.stdout)["players"][0]["profile"] is None
    assert "There is no profile of ada" in warned.stderr
