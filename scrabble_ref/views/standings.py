"""The standings in a terminal, or as plain lines when piped."""

import shlex

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scrabble_ref.tournament.standings import FaultReport, Standing, Standings
from scrabble_ref.views.text import count, duration, printable

TIED, SOLVER = "=", "*"


def show_standings(standings: Standings, console: Console, *, all_faults: bool = False) -> None:
    def say(line: str = "", style: str = "") -> None:
        console.print(Text(printable(line), style), soft_wrap=True)

    rows = standings.standings
    console.print(_table(rows, console))
    if any(row.tied_with_next for row in rows):
        say(f"{TIED} cannot be told apart from the next player", "dim")
    if any(row.uses_solver for row in rows):
        say(f"{SOLVER} imports scrabble_ref.solver", "dim")
    say(f"{count(standings.games, 'game')}, seed {standings.seed}", "dim")
    if standings.set_aside:
        say()
        say("Set aside", "bold")
    for entry in standings.set_aside:
        say(f"  {entry.name}: {entry.reason}")
    if standings.fault_reports:
        say()
        say("Faults", "bold")
    faults = standings.fault_reports if all_faults else _first_of_each(standings.fault_reports)
    for fault in faults:
        say(f"  {fault.name}, game {fault.game}: {fault.message}")
        say(f"    {fault.command}", "dim")
    if more := len(standings.fault_reports) - len(faults):
        command = shlex.join(["scrabble-ref", "standings", str(standings.db), "--faults"])
        say(f"  {more:,} more. `{command}` lists them all.")


def _first_of_each(faults: list[FaultReport]) -> list[FaultReport]:
    firsts: dict[tuple[str, str], FaultReport] = {}
    for fault in faults:
        firsts.setdefault((fault.name, fault.kind), fault)
    return list(firsts.values())


def _table(rows: list[Standing], console: Console) -> Table:
    lines = box.SIMPLE_HEAD if console.is_terminal else None
    table = Table(box=lines, show_edge=False, pad_edge=False, padding=(0, 0 if lines else 1))
    table.add_column("#", no_wrap=True)
    table.add_column("Player", overflow="fold")
    for title in ("Rating", "95% interval", "Wins", "No winner", "Faults", "Per board"):
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            f"{row.rank}{TIED * row.tied_with_next}",
            Text(printable(row.name) + f" {SOLVER}" * row.uses_solver, "bold"),
            f"{round(row.rating)}",
            f"{round(row.low)} to {round(row.high)}",
            f"{row.wins}/{row.games}",
            f"{row.no_winner}",
            Text(f"{row.faults}", "red" if row.faults else ""),
            "-" if row.median_time is None else duration(row.median_time),
        )
    return table
