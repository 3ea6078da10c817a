import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.protocol import Lines
from scrabble_ref.store.game_log import events_from
from tests.fuzzed.fake_process import events_of
from tests.fuzzed.mutations import damaged

TALK = [
    {"type": "ready", "protocol": 1},
    {"type": "submit", "board": "TAC"},
    {"type": "submit", "malformed": "No board."},
    {"type": "submit", "round": 1, "board": [[0, 0, "C"], [0, 1, "A"], [0, 2, "T"]]},
    {"type": "wait", "timeout": 0.1},
    {"type": "poll", "pass": 2},
    {"type": "leave", "fault": {"kind": "exception", "message": "Oh", "traceback": "here"}},
]


def sent(messages):
    return b"".join(map(protocol.encode, messages))


def test_the_undamaged_talk_is_followed_to_its_end():
    kinds = " ".join(event.kind for event in events_of(sent(TALK), is_python=True))
    assert kinds == "start deal illegal illegal go deal pass stall deal fault stall end"


@settings(max_examples=120)
@given(damaged(TALK), st.booleans())
def test_whatever_a_player_sends_the_game_ends_and_can_be_stored(messages, is_python):
    events = events_of(sent(messages), is_python)
    stored = json.dumps([event.to_dict() for event in events], ensure_ascii=False, allow_nan=False)
    assert events_from(json.loads(stored.encode())) == events


@settings(max_examples=50)
@given(st.lists(st.sampled_from([b"", b"a", b"\n", b"b\nc", b"\n\nd\n"])))
def test_lines_do_not_depend_on_how_they_arrive(pieces):
    lines = Lines()
    for piece in pieces:
        lines.feed(piece)
    assert list(lines.whole) == b"".join(pieces).split(b"\n")[:-1]


@pytest.mark.parametrize("last", [b"a", b"a\n"])
def test_a_line_that_trickles_in_is_bounded(last):
    lines = Lines()
    for _ in range(protocol.LONGEST_LINE // 8):
        lines.feed(b"a" * 8)
    with pytest.raises(PlayerFailed, match="oversized"):
        lines.feed(last)
