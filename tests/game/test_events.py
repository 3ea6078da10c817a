import dataclasses
import json

import pytest

from scrabble_ref import Board, Fault, Rules
from scrabble_ref.game import events
from scrabble_ref.game.result import result_of

BOARD, CELLS = Board.parse("At"), [[0, 0, "A"], [0, 1, "t"]]
START = events.Started(0.5, ("ada", "bob"), 2**127, Rules(), "wall")
RULES = {
    "start_tiles": 7,
    "final_tiles": 15,
    "tiles_per_go": 1,
    "min_word_length": 2,
    "bag": None,
    "deal": "shared",
    "round_timeout": 5.0,
    "setup_time": 10.0,
}
SOLVED = {"player": "ada", "round": 1, "board": CELLS, "took": 0.25}
EXAMPLES = {
    "start": (
        START,
        {"players": ["ada", "bob"], "seed": str(2**127), "rules": RULES, "clock": "wall"},
    ),
    "deal": (events.Dealt(0.5, 1, ("A?", "TO")), {"round": 1, "racks": ["A?", "TO"]}),
    "go": (events.Go(0.5, "ada", 1, BOARD, 0.25), SOLVED),
    "late": (events.Late(0.5, "ada", 1, BOARD, 0.25), SOLVED),
    "illegal": (
        events.Illegal(0.5, "ada", 1, BOARD, "no_blank", ((0, 1),), "No."),
        {
            "player": "ada",
            "round": 1,
            "board": CELLS,
            "reason": "no_blank",
            "squares": [[0, 1]],
            "message": "No.",
        },
    ),
    "pass": (events.Passed(0.5, "ada", 1), {"player": "ada", "round": 1}),
    "stall": (events.Stalled(0.5, 1, "timeout"), {"round": 1, "reason": "timeout"}),
    "fault": (
        events.Faulted(0.5, "ada", Fault("exit", "gone")),
        {
            "player": "ada",
            "fault": {"kind": "exit", "message": "gone", "traceback": "", "error": "", "cause": ""},
        },
    ),
    "abandoned": (events.Abandoned(0.5, "ada"), {"player": "ada"}),
    "end": (events.Ended(0.5, None), {"winner": None}),
}


@pytest.mark.parametrize("kind", EXAMPLES)
def test_to_dict_gives_plain_json(kind):
    event, values = EXAMPLES[kind]
    assert event.to_dict() == {"kind": kind, "time": 0.5, **values}
    assert json.loads(json.dumps(event.to_dict())) == event.to_dict()


@pytest.mark.parametrize("kind", EXAMPLES)
def test_events_are_frozen_values(kind):
    event, _ = EXAMPLES[kind]
    assert dataclasses.replace(event) in {event}
    with pytest.raises(dataclasses.FrozenInstanceError):
        event.time = 0


def test_a_result_is_read_from_the_events_and_keeps_a_players_first_fault():
    first, second = Fault("exception", "first"), Fault("timeout", "second")
    faults = [events.Faulted(1, "bob", first), events.Faulted(2, "bob", second)]
    record = (START, *faults, events.Ended(2, "ada"))
    result = result_of(record)
    assert (result.players, result.winner, result.seed) == (("ada", "bob"), "ada", 2**127)
    assert (result.faults, result.events) == ({"bob": first}, record)
