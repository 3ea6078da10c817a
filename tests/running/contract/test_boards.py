"""What a player hands in."""

import itertools

from scrabble_ref import PlayScrabble, player
from tests.running.contract.modes import in_threads_and
from tests.toys import Idle, Quick, gos, line, of_kind, won_cleanly


@in_threads_and("cpu")
def test_a_player_pays_for_its_own_mistakes(play):
    class Clumsy(Quick):
        def start_competition(self, seat):
            for _ in range(50):
                verdict = seat.submit({(0, 0): "A", (5, 5): "A"})
                assert (verdict.reason, verdict.squares) == ("disconnected", ((5, 5),))
            super().start_competition(seat)

    result = play(Clumsy, Idle)
    won_cleanly(result, "Clumsy")
    assert [event.squares for event in of_kind(result, "illegal")] == [((5, 5),)] * 3


@in_threads_and("cpu")
def test_the_player_is_not_trusted(play):
    class Fickle:
        """Legal the first time that it is read, and never again."""

        def __init__(self, tiles):
            self.once = iter(line(tiles).items())

        def items(self):
            return self.once

    class Endless:
        def items(self):
            return (((0, column), "A") for column in itertools.count())

    class Sly(PlayScrabble):
        def start_competition(self, seat):
            assert seat.submit(Endless()).reason == "malformed"
            cells = dict(line(seat.tiles))
            seat.submit(cells)
            cells.clear()
            while True:
                seat.submit(Fickle(seat.queue.get().tiles))

    result = play(Sly)
    won_cleanly(result, "Sly")
    assert [str(go.board) for go in of_kind(result, "go")] == ["AA", "AAA", "AAAA"]


@in_threads_and("cpu")
def test_any_storage_will_do(play):
    class Column(list):
        def items(self):
            return (((row - 10**12, 7), letter) for row, letter in enumerate(self))

    @player
    def lists(turn):
        return Column(turn.tiles)

    won_cleanly(play(lists), "lists")


@in_threads_and("cpu")
def test_one_go_a_round(play):
    class Eager(PlayScrabble):
        def start_competition(self, seat):
            while True:
                assert not seat.submit(line(seat.tiles + "A"))
                for _ in range(5):
                    seat.submit(line(seat.tiles))
                seat.queue.get()

    result = play(Eager, Eager)
    assert result.faults == {}
    assert [number for _, number in gos(result)] == [1, 2, 3]
