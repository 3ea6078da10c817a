"""What the race finder found, in a terminal or as plain lines."""

from collections.abc import Callable
from textwrap import wrap

from rich.console import Console, RenderableType
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from scrabble_ref.formatting import count, printable
from scrabble_ref.races import findings
from scrabble_ref.races.findings import Exploration, Finding
from scrabble_ref.views.progress import LiveProgress

_STYLES = {"head": "bold", "code": "", "note": "yellow", "game": "cyan"}
_WIDEST_TEXT = 100
_WIDEST_TABLE = 160


class ExplorationProgress(LiveProgress):
    """Call it with what is known so far."""

    def __init__(self, console: Console, schedules: int) -> None:
        self._schedules = schedules
        self._known = Exploration()
        self._spinner = Spinner("dots", "Playing the plain schedule")
        super().__init__(console, self._picture)

    def __call__(self, known: Exploration) -> None:
        self._known = known

    def _picture(self) -> RenderableType:
        known, total = self._known, self._schedules
        if not known.schedules:
            return self._spinner
        status = f"{known.schedules:,}/{total:,} schedules, {count(len(known.findings), 'finding')}"
        bar = Table.grid(padding=(0, 2))
        bar.add_row(ProgressBar(total, known.schedules, width=36), status)
        return bar


def show_exploration(
    name: str, found: Exploration, command: Callable[[Finding], str], console: Console
) -> None:
    console.print(Text(printable(name), "bold"))
    for finding in found.findings:
        console.print()
        show_finding(finding, command(finding), console, margin=2)
    console.print(Text("\n" * bool(found.findings) + f"  {summary(found)}"), soft_wrap=True)


def show_finding(finding: Finding, command: str, console: Console, margin: int) -> None:
    def say(text: str, style: str = "") -> None:
        console.print(Text(" " * margin * bool(text) + text, style), soft_wrap=True)

    width = (console.width if console.is_terminal else _WIDEST_TEXT) - margin
    if finding.is_advice:
        say(f"{finding.kind} (advice)", "bold yellow")
    else:
        say(finding.kind, "bold red")
    message = printable(finding.message)
    for line in wrap(message, min(width, _WIDEST_TEXT)) if console.is_terminal else [message]:
        say(line)
    say("")
    for line, sort in findings.Table(finding.trace).lines(min(width, _WIDEST_TABLE)):
        say(line, _STYLES[sort])
    say("")
    say(f"To see it again: {printable(command)}", "dim")


def summary(found: Exploration) -> str:
    """It never says that a player is correct, which no number of schedules could show."""
    tried = count(found.schedules, "schedule")
    if found.is_sequential and found.schedules:
        return "It had no threads of its own in the finder's games, so there was no race to find."
    if found.is_sequential:
        return "It has no threads of its own, so it has no races to find."
    if found.inconclusive:
        so_far = f" after {tried}" if found.schedules else ""
        return f"Inconclusive{so_far}. {printable(found.inconclusive)}"
    if found.failures:
        return f"{count(len(found.failures), 'thing')} to mend, found in {tried}."
    if found.schedules == 1:
        return "No race was found in that schedule."
    return f"No race was found in {tried}. There may be one in a schedule that was not tried."
