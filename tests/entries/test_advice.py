"""A common mistake gets a message that names its cause, and what to write instead."""

from textwrap import indent

import pytest

from scrabble_ref import Referee, ScrabbleError
from scrabble_ref.isolation.host import landlock_support
from scrabble_ref.testing import rehearse
from tests.entries.kit import CLASS, IMPORTS, ONE_ROUND, WORDS, write
from tests.platforms import needs_confinement

pytestmark = pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")

ADA = IMPORTS + "class Ada(PlayScrabble):\n"


def playing(body):
    return f"{ADA}    def start_competition(self, seat):\n{indent(body, ' ' * 8)}\n"


@pytest.fixture
def play(tmp_path):
    def play(source, isolation="thread"):
        # A warning is given once for each name, so every test has a name of its own.
        path = write(tmp_path / f"{tmp_path.name}.py", source)
        with Referee(WORDS, rules=ONE_ROUND, isolation=isolation) as referee:
            return referee.play([path], seed=1)

    return play


def fault_of(result):
    [fault] = result.faults.values()
    return fault.message


CANNOT_PLAY = {
    ADA + "    async def start_competition(self, seat): pass": "asyncio.run()",
    ADA + "    async def start_competition(self, seat): yield": "asyncio.run()",
    ADA + "    def start_competition(self, seat): yield": "seat.submit(board) in place of yield",
    ADA + "    def startCompetition(self, letters): pass": "def start_competition(self, seat)",
    IMPORTS + "@player\nasync def ada(turn): pass": "plain def ada(turn)",
    IMPORTS + "@player\ndef ada(turn): yield": "return in place of yield",
    "from scrabble_ref import IPlayScrabble": "subclasses PlayScrabble",
    "class Ada(IPlayScrabble): pass": "subclasses PlayScrabble",
}


@pytest.mark.parametrize("source", CANNOT_PLAY)
def test_a_player_that_could_never_play_is_refused_with_the_way_out(play, source):
    with pytest.raises(ScrabbleError) as caught:
        play(source)
    assert CANNOT_PLAY[source] in str(caught.value)


MISTAKES = {
    "self.getQueue().take()": "seat.queue.get()",
    "getQueue()": "seat.queue.get()",
    "seat.getQueue()": "seat.queue.get()",
    "seat.queue.take()": "seat.queue.get()",
    "seat.queue.poll()": "seat.queue.get(timeout=0)",
    "seat.queue.isEmpty()": "seat.queue.empty()",
    "self.submitSolution({})": "seat.submit(board)",
    "self.submit_solution({})": "seat.submit(board)",
    "super().submitSolution({})": "seat.submit(board)",
    "seat.submitSolution({})": "seat.submit(board)",
    "self.stopPlaying()": "spelt stop_playing",
    **dict.fromkeys(
        [
            "for letter in seat: pass",
            "len(seat)",
            "seat[0]",
            "'A' in seat",
            "''.join(seat)",
            "sorted(seat)",
            "list(seat)",
            "seat.count('A')",
            "seat.append('A')",
            "import collections; collections.Counter(seat)",
            "seat.dictionary.words_from(seat)",
            "from scrabble_ref.solver import Solver; Solver(seat.dictionary).solve(seat)",
            "from scrabble_ref import check; check(Board().across('AA'), seat, seat.dictionary)",
            "Board().across(seat)",
            "Board(seat)",
            "Board.parse(seat)",
        ],
        "seat.tiles",
    ),
}


@pytest.mark.parametrize("body", MISTAKES)
def test_a_fault_says_what_to_write_instead(play, body):
    message = fault_of(play(playing(body)))
    assert MISTAKES[body] in message
    assert "line 4" in message


def test_the_advice_is_the_same_in_a_process(play):
    assert "seat.queue.get()" in fault_of(play(playing("seat.queue.take()"), "process"))


@pytest.mark.parametrize("body", ["seat.queue.take()", "''.join(seat)"])
def test_and_in_a_rehearsal(tmp_path, body):
    with pytest.raises((AttributeError, TypeError), match=MISTAKES[body]):
        rehearse(write(tmp_path / "ada.py", playing(body)), "AA", WORDS)


def test_another_missing_attribute_gets_no_advice(play):
    assert fault_of(play(playing("self.index"))).endswith("line 4)")
    assert fault_of(play(playing("[].take()"))).endswith("line 4)")


@pytest.mark.parametrize(
    ("definition", "advice"),
    [("def setDictionary", "never calls setDictionary"), ("async def set_dictionary", "async def")],
)
def test_what_set_up_never_made_is_traced_to_set_up(play, definition, advice):
    source = playing("self.index") + f"    {definition}(self, words): self.index = 1"
    assert advice in fault_of(play(source))


@pytest.mark.parametrize(
    ("isolation", "definition", "advice"),
    [
        ("process", "def stopPlaying", "Write def stop_playing(self)"),
        ("thread", "async def set_dictionary", "plain def set_dictionary(self, dictionary)"),
    ],
)
def test_a_player_with_a_method_that_never_runs_is_warned_and_plays(
    play, caplog, isolation, definition, advice
):
    assert play(CLASS + f"    {definition}(self, *words): pass", isolation).winner
    assert caplog.text.count(advice) == 1


def test_helpers_of_any_name_or_kind_get_no_warning(play, caplog):
    helpers = (
        "    def set_dictionary(self, words): self.setDictionary(words)\n"
        "    def setDictionary(self, words): pass\n"
        "    def _stop_playing(self): pass\n"
        "    async def search(self): pass\n"
    )
    assert play(CLASS + helpers).winner
    assert caplog.text == ""


def test_a_misspelt_override_leaves_the_inherited_player_playing(play, caplog):
    assert play(CLASS + "class Ada(Mine):\n    def startCompetition(self, seat): pass").winner
    assert "never calls startCompetition" in caplog.text


def test_a_seat_is_true_and_is_no_collection(play):
    body = (
        "from collections.abc import Iterable\n"
        "if seat and not isinstance(seat, Iterable): seat.submit(Board().across(seat.tiles))"
    )
    assert play(playing(body)).winner


@pytest.mark.skipif(not landlock_support().version, reason="only Landlock denies /dev/shm")
def test_shared_memory_in_a_confined_player_is_pointed_to_what_works(play):
    code = "from multiprocessing import shared_memory; shared_memory.SharedMemory(None, True, 1)"
    assert "Value and Array" in fault_of(play(playing(code), "process"))
    with pytest.raises(ScrabbleError, match="Value and Array"):
        play(f"{code}\n{CLASS}", "process")


@needs_confinement
def test_so_is_a_manager(play):
    fault = fault_of(play(playing("import multiprocessing; multiprocessing.Manager()"), "process"))
    assert "the socket that a Manager needs" in fault


def test_a_pool_of_processes_that_breaks_in_a_thread_is_pointed_to_a_process(play):
    code = "from concurrent.futures.process import BrokenProcessPool as Broken; raise Broken"
    assert "Add --isolation process" in fault_of(play(playing(code)))
