import json
from dataclasses import replace

import pytest

from scrabble_ref import Referee
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.isolation.profiles import profile_from
from scrabble_ref.running.game_spec import GameSpec
from tests.commands import run
from tests.toys import RULES, WORDS

TOY = ["--dictionary", "words.txt", "--bag", "A", "--start-tiles", 2, "--final-tiles", 2]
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
    "class": CLASS.format("self.work(seat)"),
    "thread": CLASS.format("threading.Thread(target=self.work, args=[seat]).start()"),
    "pool": CLASS.format("pool.submit(self.work, seat)"),
}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "words.txt").write_text("aa\n")

    def check(source, *flags):
        (tmp_path / "ada.py").write_text(COMMON + source)
        return run("check", "ada.py", "--profile", *TOY, "--games", 2, *flags, cwd=tmp_path)

    return check


def by_name(functions):
    return {function["function"]: function for function in functions}


def profiled(folder, source, clock=None, **rules):
    """The functions of set-up and of play, in one game such as `check` plays under the profiler."""
    (folder / "ada.py").write_text(COMMON + source)
    entry, profiles = replace(entry_for(folder / "ada.py"), profiled=True), []
    with Referee(WORDS, rules=replace(RULES, **rules), isolation="process", clock=clock) as referee:
        referee.run(GameSpec([entry], 0, on_profile=profiles.append))
    [profile] = profiles
    return [by_name(f._asdict() for f in part.functions) for part in (profile.setup, profile.play)]


def assert_timed_with_set_up_apart(setup, play, rounds):
    assert setup["build_index"]["calls"] == 1 and "build_index" not in play
    assert "search" not in setup
    assert {play[name]["calls"] for name in ("search", "rest", "Dictionary.words_from")} == {rounds}
    assert (play["search"]["file"], play["search"]["line"]) == ("ada.py", 7)
    assert play["search"]["total_time"] >= play["rest"]["own_time"] > 0.008 * rounds
    referees = {"player.py", "function_player.py", "link.py", "player_threads.py", "checker.py"}
    assert not referees & {function["file"] for function in play.values()}


def test_a_players_own_functions_are_timed_over_all_its_games(check):
    profile = json.loads(check(FUNCTION, "--json").stdout)["players"][0]["profile"]
    setup, play = (by_name(profile[part]["functions"]) for part in ("setup", "play"))
    assert_timed_with_set_up_apart(setup, play, rounds=2)


@pytest.mark.parametrize("kind", PLAYERS)
def test_a_class_is_timed_in_all_its_threads(kind, tmp_path):
    assert_timed_with_set_up_apart(*profiled(tmp_path, PLAYERS[kind]), rounds=3)


def test_a_wait_for_a_tile_is_nobodys_time(tmp_path):
    source = CLASS.format("seat.queue.get(100)")
    _, play = profiled(tmp_path, source, clock="wall", round_timeout=0.3, final_tiles=2)
    assert play["Ada.start_competition"]["total_time"] < 0.15


def test_a_player_is_still_timed_after_a_new_tile_has_interrupted_it(tmp_path):
    source = """
@player
def ada(turn):
    while len(turn.tiles) < 4:
        turn.checkpoint()
    return search(turn.tiles, turn.dictionary)
"""
    _, play = profiled(tmp_path, source, round_timeout=0.1)
    assert play["search"]["calls"] == 1


def test_the_table_shows_a_functions_name_as_text(check):
    source = FUNCTION + "rest.__code__ = rest.__code__.replace(co_qualname='[red]\\x1b[2J')"
    shown = check(source).stdout
    assert "In play, over 2 games" in shown and "In set-up" in shown
    assert "[red]\\x1b[2J  ada.py:11" in shown


def test_a_process_that_dies_has_no_profile(check):
    source = "import os\n@player\ndef ada(turn): os._exit(3)"
    shown = check(source, "--games", 1).stdout
    assert "end of a game, but it had a fault: exited with status 3" in shown
    warned = check(source, "--games", 1, "--json")
    assert json.loads(warned.stdout)["players"][0]["profile"] is None
    assert "There is no profile of ada" in warned.stderr


@pytest.mark.parametrize("play", [[float("nan"), []], [1, [7]], [1, [["f", "a.py", 1, 1, -1, 1]]]])
def test_a_profile_that_makes_no_sense_is_dropped(play):
    assert profile_from([1, [0, []], play]) is None
