"""What `scrabble-ref compare` finds: the score as it goes, and the result in words or as JSON."""

import time
from collections.abc import Callable, Iterator
from textwrap import indent
from typing import Any

from rich.console import Console
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from scrabble_ref.authors.compare import Comparison, Side
from scrabble_ref.formatting import count, duration, printable
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation import host
from scrabble_ref.views.progress import LiveProgress

RACKS_SHOWN = 5
SECONDS_BETWEEN_LINES = 2.0
GAMES_WITHOUT_A_WINNER = 10
"""After this many, and no other, the author is told that waiting may be of no use."""

_VERDICTS = {
    "better": ("NEW is better.", "bold green"),
    "worse": ("NEW is worse.", "bold red"),
    "undecided": ("Undecided.", "bold yellow"),
}
_OUTCOMES = {"passed": "passed", "timeout": "ran out of time", "left": "had left the game"}


class ComparisonProgress(LiveProgress):
    """Call it after each game. A terminal gets one changing line, and a pipe a line at times."""

    def __init__(self, console: Console, comparison: Comparison) -> None:
        self._comparison = comparison
        self._next_line_at = 0.0
        self._spinner = Spinner("dots", "Setting up both players")
        super().__init__(console, lambda: self._spinner)

    def __call__(self) -> None:
        comparison = self._comparison
        if comparison.race_is_over:
            self._show(f"{_score(comparison)} Now each plays alone.")
            return
        if self._console.is_interactive or time.monotonic() >= self._next_line_at:
            self._next_line_at = time.monotonic() + SECONDS_BETWEEN_LINES
            low, high = comparison.test.interval
            self._show(f"{_score(comparison)} NEW wins {low:.0%} to {high:.0%}.")
        if comparison.games == comparison.no_winner == GAMES_WITHOUT_A_WINNER:
            self._console.print("Neither has finished a game yet. Ctrl-C stops the comparison.")

    def _show(self, status: str) -> None:
        if self._console.is_interactive:
            self._spinner.update(text=Text(status))
        else:
            self._console.print(status)


def warnings_about(comparison: Comparison) -> Iterator[str]:
    if comparison.same_files:
        yield "OLD and NEW are the same code, so any lead is luck."
    if comparison.settings.clock == "wall":
        yield _cost_of_the_wall_clock(comparison.settings.isolation)


def _cost_of_the_wall_clock(isolation: str) -> str:
    cost = "a race that is closer than a millisecond or so is partly luck"
    cost += ", and a small gain in speed needs more games to show."
    if host.is_contest_platform():
        return f"On the wall clock, {cost} --clock cpu is finer."
    way_out = "Linux has a finer clock."
    if host.thread_time_is_fine():
        way_out = "For Python players, --isolation thread --clock cpu is finer."
    slow = " Each game also starts fresh processes, which is slow."
    return (
        f"This machine cannot time processes as Linux does. On the wall clock, {cost}"
        f"{slow if isolation == 'process' else ''} {way_out}"
    )


def _score(comparison: Comparison) -> str:
    no_winner = f", no winner {comparison.no_winner:,}" if comparison.no_winner else ""
    wins = f"NEW {comparison.new.wins:,}, OLD {comparison.old.wins:,}"
    return f"After {count(comparison.games, 'game')}: {wins}{no_winner}."


def show_comparison(
    comparison: Comparison, command: Callable[[GameResult], str], console: Console
) -> None:
    """`command` gives the command that plays a game's deal again."""

    def say(text: str, style: str = "") -> None:
        console.print(Text(printable(text, keep="\n"), style), soft_wrap=True)

    for side in comparison.sides:
        say(f"{side.name} is {printable(side.spec)}")
    console.print()
    console.print(Text.assemble(_VERDICTS[comparison.test.verdict], " ", _score(comparison)))
    for line in _explanation(comparison):
        say(line)
    for side in comparison.sides:
        if side.first_fault is not None:
            fault, game = side.first_fault
            where = f"{side.faults:,} of {count(comparison.games, 'game')}"
            when = f"in {where}. The first" if side.faults else "when it played alone"
            say(f"\n{side.name} had a fault {when}: {fault.message}", "bold red")
            details = f"{fault.traceback.rstrip()}\nTo play that deal again: {command(game)}"
            say(indent(details.strip(), "  "), "dim")
    if comparison.old.alone:
        console.print()
        console.print(_table_of_games_alone(comparison))
        say("Times from so few deals are rough. The verdict rests on the races only.", "dim")
        for side, rival in (comparison.sides, comparison.sides[::-1]):
            say(_only_solved_by(side, rival))
    say(f"\nFor the same deals again, add --seed {comparison.settings.seed}", "dim")


def _explanation(comparison: Comparison) -> list[str]:
    if not comparison.games:
        return []
    if comparison.win_rate is None:
        return ["Neither finished a last board. `scrabble-ref check` tells what stops each."]
    low, high = comparison.test.interval
    games = "the games that had a winner" if comparison.no_winner else "the games"
    lines = [
        f"NEW won {comparison.win_rate:.0%} of {games}. "
        f"With 95% confidence, its true rate is {low:.1%} to {high:.1%}."
    ]
    if comparison.test.verdict == "undecided" and comparison.race_is_over:
        lines.append("They may be equal, or differ too little to show in this many --games.")
    return lines


def _table_of_games_alone(comparison: Comparison) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(f"Each alone, on {count(len(comparison.old.alone), 'deal')}")
    solved, finished, times = [], [], []
    for side in comparison.sides:
        table.add_column(side.name, justify="right")
        solved.append(f"{sum(a.solved for a in side.attempts):,}/{len(side.attempts):,}")
        finished.append(f"{len(side.last_round_times)}/{len(side.alone)}")
        times.append("-" if side.last_round_time is None else duration(side.last_round_time))
    table.add_row("Racks solved", *solved)
    table.add_row("Last racks solved", *finished)
    table.add_row("Last round, median", *times)
    return table


def _only_solved_by(side: Side, rival: Side) -> str:
    if not (missed := rival.missed(side)):
        return f"\nNo rack was solved only by {side.name}."
    some = ", among them" if len(missed) > RACKS_SHOWN else ""
    shown, width = missed[:RACKS_SHOWN], len(missed[0].rack)
    lines = [f"  {a.rack:{width}}  {rival.name} {_OUTCOMES[a.outcome]}" for a in shown]
    return "\n".join([f"\nOnly {side.name} solved {count(len(missed), 'rack')}{some}:", *lines])


def comparison_as_json(comparison: Comparison) -> dict[str, Any]:
    low, high = comparison.test.interval
    return {
        "verdict": comparison.test.verdict,
        "games": comparison.games,
        "win_rate": comparison.win_rate,
        "low": low,
        "high": high,
        "no_winner": comparison.no_winner,
        "deals_alone": len(comparison.old.alone),
        "old": _side_as_json(comparison.old, comparison.new),
        "new": _side_as_json(comparison.new, comparison.old),
        "seed": str(comparison.settings.seed),
    }


def _side_as_json(side: Side, rival: Side) -> dict[str, Any]:
    return {
        "wins": side.wins,
        "faults": side.faults,
        "fault": side.first_fault and vars(side.first_fault.fault),
        "last_round_time": side.last_round_time,
        "only_solved": [attempt.rack for attempt in rival.missed(side)],
    }
