"""Where a player's time went, for `check --profile`: as tables or as JSON."""

from typing import Any

from rich.console import Console
from rich.text import Text

from scrabble_ref.formatting import count, duration, printable
from scrabble_ref.isolation.profiles import Profile, Timings

ROWS_FOR_PLAY = 12
ROWS_FOR_SETUP = 5


def show_profile(profile: Profile, console: Console) -> None:
    _show(f"In play, over {count(profile.games, 'game')}", profile.play, ROWS_FOR_PLAY, console)
    _show("In set-up", profile.setup, ROWS_FOR_SETUP, console)
    note = "Total includes the functions that it calls. Profiling slows a player: trust the shares."
    console.print(f"\n  {note}", style="dim", soft_wrap=True)


def _show(title: str, timings: Timings, rows: int, console: Console) -> None:
    console.print(Text(f"\n  {title}, its own code took {duration(timings.time)}:"))
    if not timings.time:
        return
    console.print(f"  Share  {'Own':>9}  {'Total':>9}  {'Calls':>9}  Function", style="bold")
    for function in timings.functions[:rows]:
        own, total = duration(function.own_time), duration(function.total_time)
        share = function.own_time / timings.time
        figures = f"  {share:5.0%}  {own:>9}  {total:>9}  {function.calls:9,}  "
        place = f"  {function.file}:{function.line}" if function.file else ""
        row = Text.assemble(figures, printable(function.function), (printable(place), "dim"))
        console.print(row, soft_wrap=True)


def profile_as_json(profile: Profile) -> dict[str, Any]:
    def part(timings: Timings) -> dict[str, Any]:
        return {"time": timings.time, "functions": [f._asdict() for f in timings.functions]}

    return {"games": profile.games, "play": part(profile.play), "setup": part(profile.setup)}
