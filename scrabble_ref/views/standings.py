"""The standings in a terminal, or as plain lines when piped."""

from functools import partial
from itertools import groupby
from operator import attrgetter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.knockout import Knockout, outcome_of
from scrabble_ref.contest.play_command import FaultReport
from scrabble_ref.contest.standings import PAIRED, STOPPED, SetAside, Standing, Standings
from scrabble_ref.formatting import count, duration, printable
from scrabble_ref.views.terminal import printed_output

TIED, SOLVER, UNRANKED = "=", "*", "-"
FIGURES = ("Rating", "95% interval", "Wins", "No winner", "Faults", "Per board", "Last round")


def show_standings(standings: Standings, console: Console, *, all_faults: bool = False) -> None:
    rows, say = standings.standings, partial(say_line, console)
    console.print(_table(rows, console))
    if any(row.tied_with_next for row in rows):
        say(f"{TIED} cannot be told apart from the next player", "dim")
    if any(row.uses_solver for row in rows):
        say(f"{SOLVER} imports scrabble_ref.solver", "dim")
    if any(row.rank is None for row in rows):
        say(f"{UNRANKED} has no rank, as it has been in no game with a winner", "dim")
    say(count(standings.games, "game"), "dim")
    if standings.stopped:
        say(STOPPED[standings.stopped])
        say(PAIRED, "dim")
    show_problems(
        standings.set_aside, standings.fault_reports, standings.db, console, all_faults=all_faults
    )
    if standings.knockout:
        _show_knockout(standings.knockout, console)


def _show_knockout(knockout: Knockout, console: Console) -> None:
    say = partial(say_line, console)
    say()
    say("Knockout (out of date)" if knockout.out_of_date else "Knockout", "bold")
    say(knockout.rules, "dim")
    if knockout.byes:
        say(f"Byes in the first round: {', '.join(knockout.byes)}", "dim")
    for round, matches in groupby(knockout.matches, attrgetter("round")):
        say(knockout.rounds[round - 1])
        for match in matches:
            say(f"  {outcome_of(match)}")
    if knockout.winner is not None:
        say(f"{knockout.winner} wins the knockout.", "bold")


def say_line(console: Console, line: str = "", style: str = "") -> None:
    console.print(Text(printable(line), style), soft_wrap=True)


def show_problems(
    set_aside: list[SetAside],
    reports: list[FaultReport],
    db: str | None,
    console: Console,
    *,
    all_faults: bool,
) -> None:
    say = partial(say_line, console)
    if set_aside:
        say()
        say("Set aside", "bold")
    for entry in set_aside:
        say(f"  {entry.name}: {entry.refusal.message}")
        if entry.refusal.output:
            console.print(printed_output(entry.refusal.output, margin=4), soft_wrap=True)
    if reports:
        say()
        say("Faults", "bold")
    faults = reports if all_faults else _first_of_each(reports)
    for fault in faults:
        say(f"  {fault.name}, game {fault.game}: {fault.message}")
        say(f"    {fault.command}", "dim")
    if more := len(reports) - len(faults):
        command = for_shell(["scrabble-ref", "standings", str(db), "--faults"])
        say(f"  {more:,} more. `{command}` lists them all.")


def _first_of_each(faults: list[FaultReport]) -> list[FaultReport]:
    firsts: dict[tuple[str, str], FaultReport] = {}
    for fault in faults:
        firsts.setdefault((fault.name, fault.kind), fault)
    return list(firsts.values())


def empty_table(console: Console) -> Table:
    lines = box.SIMPLE_HEAD if console.is_terminal else None
    return Table(box=lines, show_edge=False, pad_edge=False, padding=(0, 0 if lines else 1))


def _table(rows: list[Standing], console: Console) -> Table:
    table = empty_table(console)
    table.add_column("#", no_wrap=True)
    table.add_column("Player", overflow="fold")
    for title in FIGURES:
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            UNRANKED if row.rank is None else f"{row.rank}{TIED * row.tied_with_next}",
            Text(printable(row.name) + f" {SOLVER}" * row.uses_solver, "bold"),
            "-" if row.rating is None else f"{round(row.rating)}",
            "-"
            if row.low is None or row.high is None
            else f"{round(row.low)} to {round(row.high)}",
            f"{row.wins}/{row.games}",
            f"{row.no_winner}",
            Text(f"{row.faults}", "red" if row.faults else ""),
            "-" if row.median_time is None else duration(row.median_time),
            "-" if row.last_round_time is None else duration(row.last_round_time),
        )
    return table
