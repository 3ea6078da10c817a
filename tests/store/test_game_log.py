import json
import math

import pytest

from scrabble_ref import Board, ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.store.game_log import events_from
from tests.toys import RULES

BOARD = Board().across("Aé", at=(-1, 10**30))
EVENTS = [
    events.Started(0.0, ("ada", "bob"), 2**127, RULES, "cpu"),
    events.Dealt(0.0, 1, ("AA", "AA")),
    events.Go(0.1, "ada", 1, BOARD, 0.1),
    events.Illegal(0.2, "bob", 1, BOARD, "not_a_word", ((0, 1),), "No."),
    events.Faulted(0.2, "bob", events.Fault("exit", "left", "trace")),
    events.SetUp(0.0, "ada", 0.5),
    events.Late(0.2, "bob", 1, BOARD, 0.2),
    events.Passed(0.2, "bob", 1),
    events.Left(0.2, "ada"),
    events.Stalled(0.3, 1, "timeout"),
    events.Abandoned(0.3, "ada"),
    events.Printed(0.3, "ada", "\x1b\ud800"),
    events.Ended(0.3, None),
]


@pytest.fixture
def stored():
    return json.loads(json.dumps([event.to_dict() for event in EVENTS]))


def test_every_kind_of_event_is_read_back(stored):
    assert events_from(stored) == EVENTS


def test_unknown_kinds_and_keys_are_ignored(stored):
    stored[0]["rules"]["new"] = stored[1]["new"] = 1
    assert events_from([*stored, {"kind": "new"}]) == EVENTS


@pytest.mark.parametrize(
    ("index", "key", "value", "message"),
    [
        (0, "kind", "new", "does not begin"),
        (-1, "kind", "new", "stops before the end"),
        (1, "kind", None, "has no kind"),
        (0, "seed", True, "seed must be"),
        (0, "players", "ab", "not valid: .*players"),
        (0, "rules", [], "not valid: .*rules"),
        (1, "racks", ["AA"], "one rack to each player"),
        (2, "time", math.nan, "no valid 'time'"),
        (2, "time", 10**400, "not valid: .*time"),
        (2, "took", -1, "no valid 'took'"),
        (2, "board", [[0, 0, "AA"]], "not valid: .*board"),
        (2, "board", [[0, 0, "A"], [0, 0, "A"]], "not valid: .*board"),
        (2, "player", "cy", "'cy', who did not play"),
        (3, "squares", [[0]], "not valid: .*squares"),
        (4, "fault", {}, "not valid: .*fault"),
        (-1, "winner", "cy", "'cy', who did not play"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_value_is_named(stored, index, key, value, message):
    stored[index][key] = value
    with pytest.raises(ScrabbleError, match=message):
        events_from(stored)


@pytest.mark.parametrize("stored", [None, {}, [], [3]])
def test_what_is_no_record_is_refused(stored):
    with pytest.raises(ScrabbleError):
        events_from(stored)
