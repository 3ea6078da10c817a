import io

from rich.console import Console

from scrabble_ref.contest.play_command import FaultReport
from scrabble_ref.contest.standings import SetAside
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.views.standings import show_standings
from scrabble_ref.views.terminal import console_for
from tests.platforms import WINDOWS
from tests.views.samples import row, standings


def test_a_row_has_every_figure_and_its_marks_are_explained(capsys):
    show_standings(standings(row("ada", tied_with_next=True, uses_solver=True)), console_for())
    _, line, tied, solver, total = capsys.readouterr().out.splitlines()
    assert " ".join(line.split()) == "1= ada * 100 -20 to 210 31/40 2 0 0.250 ms -"
    assert "cannot be told apart" in tied and "scrabble_ref.solver" in solver
    assert total == "60 games"


def test_names_and_reasons_stay_text(capsys):
    name = "[red]:smile:\x1b[2J"
    show_standings(
        standings(row(name), set_aside=[SetAside(name, Refusal.of(name))]), console_for()
    )
    assert capsys.readouterr().out.count("[red]:smile:\\x1b[2J") == 3


def test_repeated_faults_are_folded_and_commands_are_never_wrapped():
    command = "scrabble-ref play " + "ada.py " * 30 + "--seed 1"
    faults = [FaultReport(game, "ada", "exit", "left", command) for game in (1, 2, 3)]
    console = Console(file=io.StringIO(), width=80)
    show_standings(standings(row("ada"), fault_reports=faults), console)
    assert console.file.getvalue().count(command) == 1
    db = '"my class.db"' if WINDOWS else "'my class.db'"
    assert f"2 more. `scrabble-ref standings {db} --faults`" in console.file.getvalue()
