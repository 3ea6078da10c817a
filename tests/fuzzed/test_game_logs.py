import io
import json
from contextlib import nullcontext

import pytest
from hypothesis import given, settings
from rich.console import Console

from scrabble_ref import Board, Rules, ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.store.game_log import FORMAT, events_from, read_log
from scrabble_ref.views.commentary import Commentary
from scrabble_ref.views.race import RaceView
from tests.fuzzed.mutations import damaged

BOARD = Board.parse("AT")
START, DEAL, ILLEGAL, *_, END = GAME = [
    event.to_dict()
    for event in [
        events.Started(0.0, ("ada", "bob"), 1, Rules(start_tiles=2, final_tiles=3), "cpu"),
        events.Dealt(0.0, 1, ("AT", "TA")),
        events.Illegal(0.1, "bob", 1, BOARD, "not_a_word", ((0, 1),), "No."),
        events.Faulted(0.1, "bob", events.Fault("exit", "left", "trace")),
        events.Stalled(0.2, 1, "timeout"),
        events.Dealt(0.2, 2, ("ATE", "TAX")),
        events.Go(0.3, "ada", 2, BOARD.across("ATE"), 0.1),
        events.Ended(0.3, "ada"),
    ]
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("logs") / "game.log"


@settings(max_examples=100)
@given(records=damaged(GAME))
def test_a_damaged_log_is_shown_or_clearly_refused(path, records):
    path.write_text("\n".join(map(json.dumps, [{"format": FORMAT, "version": 1}, *records])))
    try:
        result = read_log(path)
    except ScrabbleError as error:
        assert "is damaged" in str(error)
        return
    screen = io.StringIO()
    commentary, race = Commentary(), RaceView(Console(file=screen), 0, nullcontext)
    for event in result.events:
        screen.write(commentary(event))
        race(event)
    assert b"\x1b[2J" not in screen.getvalue().encode()


@pytest.mark.parametrize(
    ("records", "problem"),
    [
        ([START | {"players": []}, DEAL | {"racks": []}, END | {"winner": None}], "no players"),
        ([START | {"players": ["ada", "ada"]}, DEAL, END], "a player twice"),
        ([START | {"time": "\ud800"}, DEAL, END], "start event is not valid"),
        ([START, START | {"players": ["ada"]}, DEAL, END], "more than one start"),
        ([START, DEAL | {"racks": ["A" * 1001, "AT"]}, END], "more tiles than"),
        ([START, ILLEGAL | {"board": [[n, n, "A"] for n in range(104)]}, END], "more tiles than"),
        ([START, ILLEGAL | {"squares": [[0, 0]] * 104}, END], "more tiles than"),
    ],
)
def test_a_game_that_could_not_be_shown_is_refused(records, problem):
    with pytest.raises(ScrabbleError, match=problem):
        events_from(records)


def test_the_largest_board_that_a_referee_records_is_read():
    largest = ILLEGAL | {"board": [[n, n, "A"] for n in range(103)]}
    assert len(events_from([START, largest, END])[1].board) == 103
