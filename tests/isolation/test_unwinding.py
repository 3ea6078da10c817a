"""`GameOver` and `Interrupted` never show in a player's output, wherever their signal finds it.

Each player here ends the round itself, and then stays at one place until the signal has come.
"""

import textwrap

import pytest

from tests.isolation.kit import case_in, isolated, play_case, printed, write_player
from tests.platforms import posix_only
from tests.toys import of_kind

pytestmark = posix_only

HELPERS = '''
import asyncio, functools, gc, weakref
from concurrent.futures import Future

def blocked(signal_number):
    """Returns a call, all in C, that lets the signal in. Its handler runs in the caller's frame."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal_number])
    return functools.partial(signal.pthread_sigmask, signal.SIG_UNBLOCK, [signal_number])

def await_pending(signal_number):
    end = time.monotonic() + 20
    while signal_number not in signal.sigpending() and time.monotonic() < end:
        time.sleep(0.001)

def stay(*_):
    time.sleep(20)

class Finalized:
    def __del__(self):
        let_in()

class Plain:
    pass

async def soon(callback):
    asyncio.get_running_loop().call_soon(callback)
    await asyncio.sleep(20)

async def call(function):
    function()

async def in_a_forgotten_task(function):
    asyncio.create_task(call(function))
    await asyncio.sleep(20)

async def in_a_task_group(function):
    async with asyncio.TaskGroup() as group:
        group.create_task(call(function))
'''

PLACES = {
    "asyncio itself": "asyncio.run(soon(let_in))",
    "a callback of asyncio": "asyncio.run(soon(lambda: let_in()))",
    "a forgotten task": "asyncio.run(in_a_forgotten_task(lambda: let_in()))",
    "an unstarted coroutine": "[call(int), let_in()]",
    "__del__": "Finalized(); stay()",
    "a weakref's callback": "kept = weakref.ref(Plain(), lambda _: let_in()); stay()",
}
PLACES_AT_THE_END = PLACES | {
    "a task group": "asyncio.run(in_a_task_group(lambda: let_in()))",
    "a loop that is not closed": """
        loop = asyncio.new_event_loop()
        loop.call_soon(loop.call_soon, let_in)
        loop.run_until_complete(asyncio.sleep(20))
    """,
    "a Future's callback": """
        future = Future()
        future.add_done_callback(lambda _: let_in())
        future.set_result(None)
    """,
    # As if the signal came while a new event loop registered its socket.
    "a named tuple that asyncio makes": """
        new = selectors.SelectorKey.__new__.__globals__
        new |= {"let_in": let_in, "make": tuple.__new__}
        new["_tuple_new"] = eval("lambda *fields: (let_in(), make(*fields))[1]", new)
        asyncio.run(call(stay))
    """,
    # As if the signal came just after the Event had taken its lock.
    "threading itself": """
        lock = self.done._cond._lock
        steps = map(operator.call, [lock.acquire, let_in])
        methods = {"__enter__": staticmethod(functools.partial(list, steps))}
        self.done._cond._lock = type("Lock", (), methods | {"__exit__": lock.__exit__})()
        try:
            self.done.set()
        finally:
            self.done._cond._lock = lock
        stay()
    """,
}


OWN_ERRORS = """
    async def main():
        asyncio.get_running_loop().call_soon(lambda: {}["in a callback"])
        task = asyncio.create_task(call(lambda: {}["in a task"]))
        kept = weakref.ref(Plain(), lambda _: {}["in a finalizer"])
        await soon(let_in)

    asyncio.run(main())
"""
ENDINGS = [*PLACES_AT_THE_END.values(), OWN_ERRORS]


def one_of(places, rules, depth):
    """Source that goes to the place that `play_case` names."""
    branches = (
        f"if {case_in(rules)} == {case}:\n{textwrap.indent(textwrap.dedent(place), '    ')}\n"
        for case, place in enumerate(places)
    )
    return textwrap.indent("".join(branches), " " * depth)


@pytest.fixture(scope="module")
def referee():
    with isolated() as referee:
        yield referee


@pytest.fixture(scope="module")
def play_to_the_end(referee, tmp_path_factory):
    source = f"""
import operator, selectors, signal, threading, time
from scrabble_ref import Board, PlayScrabble
{HELPERS}
class Ada(PlayScrabble):
    def start_competition(self, seat):
        global let_in
        self.done = threading.Event()
        let_in, let_repeats_in = blocked(signal.SIGUSR2), blocked(signal.SIGUSR1)
        try:
            seat.submit(Board().across(seat.tiles))
        finally:
            await_pending(signal.SIGUSR2)
        let_repeats_in()
{one_of(ENDINGS, "seat.rules", depth=8)}

    def stop_playing(self):
        self.done.set()
        gc.collect()
"""
    ada = tmp_path_factory.mktemp("class") / "ada.py"
    ada.write_text(source)

    def play(place):
        result = play_case(referee, [str(ada)], ENDINGS.index(place), final_tiles=2)
        assert (result.winner, result.faults, of_kind(result, "abandoned")) == ("ada", {}, [])
        return printed(result)

    return play


@pytest.fixture(scope="module")
def function_and_opener(tmp_path_factory):
    turn = f"""
        global let_in
        if len(turn.tiles) == 2:
            let_in = blocked(signal.SIGUSR1)
            await_pending(signal.SIGUSR1)
{one_of(PLACES.values(), "turn.rules", depth=12)}
        gc.collect()
    """
    folder = tmp_path_factory.mktemp("function")
    opener = write_player(folder, "if len(turn.tiles) == 3: return None", name="bob")
    return [write_player(folder, turn, set_up=HELPERS), opener]


@pytest.mark.parametrize("place", PLACES_AT_THE_END)
def test_the_end_of_the_game_is_quiet_in(play_to_the_end, place):
    assert play_to_the_end(PLACES_AT_THE_END[place]) == ""


@pytest.mark.parametrize("place", PLACES)
def test_a_new_tile_quietly_interrupts_a_function_in(referee, function_and_opener, place):
    case = list(PLACES).index(place)
    result = play_case(referee, function_and_opener, case, final_tiles=3, round_timeout=5)
    assert (result.winner, result.faults, printed(result)) == ("ada", {}, "")


def test_a_players_own_errors_still_show(play_to_the_end):
    output = play_to_the_end(OWN_ERRORS)
    for where in ("a callback", "a task", "a finalizer"):
        assert f"KeyError: 'in {where}'" in output


def test_a_coroutine_that_the_player_forgot_to_await_is_still_reported(tmp_path):
    ada = write_player(tmp_path, "call(int)", set_up=HELPERS)
    with isolated(final_tiles=2) as referee:
        assert "'call' was never awaited" in printed(referee.play([ada]))
