"""A speed-up in a terminal, drawn against the ideal."""

from rich.console import Console
from rich.text import Text

from scrabble_ref.contest.speed_up import SpeedUp
from scrabble_ref.formatting import duration
from scrabble_ref.views.terminal import bar


def show_speed_up(found: SpeedUp, console: Console) -> None:
    console.print()
    if found.time and found.time_on_one_core:
        one, all = duration(found.time_on_one_core), duration(found.time)
        console.print(f"  A board takes {one} on one core, and {all} on {found.cores}.")
        console.print(Text.assemble("  Speed-up  ", bar(found.share_of_ideal), f" {found}"))
        console.print(Text.assemble("  Ideal     ", bar(1), f" {found.cores:.2f}"))
    if explanation := found.explanation():
        console.print(f"  {explanation}", soft_wrap=True)
