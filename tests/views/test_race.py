import io
from contextlib import nullcontext

from rich.cells import cell_len
from rich.console import Console

from scrabble_ref import Board, Fault, Rules
from scrabble_ref.game import events
from scrabble_ref.views.race import RaceView


def shown(players, *happened, width=80, pace=0, **console):
    screen = Console(file=io.StringIO(), width=width, **console)
    view = RaceView(screen, pace, hold=nullcontext)
    opening = [
        events.Started(0, players, 1, Rules(), "cpu"),
        events.Dealt(0, 1, ("CATOW",) * len(players)),
    ]
    for event in [*opening, *happened]:
        view(event)
    return screen.file.getvalue()


def test_players_stand_side_by_side_with_rack_board_and_time():
    go = events.Go(0.002, "bob", 1, Board.parse("CAT/O../W.."), 0.002)
    lines = shown(("ada", "bob"), events.Passed(0.001, "ada", 1), go).splitlines()
    assert [line.split() for line in lines[2:7]] == [
        ["ada", "bob", "1", "go"],
        ["CATOW", "CATOW"],
        ["passed", "Go!", "2.00", "ms"],
        [],
        ["C", "A", "T"],
    ]


def test_many_players_long_names_and_wide_boards_fit_80_columns():
    players = tuple(f"{'長い名前' * 20}{number}" for number in range(7))
    text = shown(players, events.Go(1, players[6], 1, Board().across("A" * 70), 1))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert text.count("CATOW") == 7


def test_control_codes_and_markup_are_shown_as_text():
    name = "[red]\x1b[2J"
    fault = events.Faulted(0, name, Fault("exception", "\x1b]0;title\x07", "\x9b1m"))
    text = shown(
        (name,), fault, events.Printed(0, name, "\x1b[H\rgone"), events.Stalled(0, 1, "passed")
    )
    assert "[red]\\x1b[2J" in text
    assert not set(text) & set("\x1b\x07\x9b\r")


def test_wrong_squares_are_marked_without_colour():
    illegal = events.Illegal(0, "ada", 1, Board.parse("CAT.O"), "disconnected", ((0, 4),), "Apart.")
    text = shown(("ada",), illegal, force_terminal=True, no_color=True)
    assert "[O]" in text
    assert "[41m" not in text and "[48;" not in text


def test_the_display_waits_between_rounds(monkeypatch):
    naps = []
    monkeypatch.setattr("scrabble_ref.views.race.time.sleep", naps.append)
    shown(("ada",), events.Stalled(0, 1, "passed"), events.Dealt(0, 2, ("CATOWS",)), pace=1000)
    assert naps[-1] > 900


def test_a_long_name_gives_way_to_the_count_of_gos():
    players = ("a" * 30, "b", "c", "d")
    assert "a… 1 go" in shown(players, events.Go(1, players[0], 1, Board().across("CAT"), 1))


def test_a_broad_board_gets_a_wider_column_and_loses_no_tile():
    word = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert word in shown(tuple("abcd"), events.Go(1, "a", 1, Board().across(word), 1))


def test_an_ascii_terminal_gets_an_ascii_board():
    file = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    view = RaceView(Console(file=file, width=80), 0, hold=nullcontext)
    view(events.Started(0, ("ada",), 1, Rules(), "cpu"))
    view(events.Go(1, "ada", 1, Board.parse("CAT/O../W.."), 1))
    assert b" O  .  ." in file.buffer.getvalue()


def test_a_long_line_of_a_traceback_stays_one_line():
    line = f'File "{"/some folder" * 10}/ada.py", line 3'
    assert line in shown(("ada",), events.Faulted(0, "ada", Fault("exception", "Oops", line)))
