"""A speed-up in a terminal, drawn against the ideal."""

from rich.console import Console
from rich.text import Text

from scrabble_ref.contest.speed_up import SpeedUp
from scrabble_ref.formatting import duration


def bar(ratio: float | None, ideal: int, width: int = 20) -> Text:
    """A whole bar is the ideal."""
    filled = min(width, round(width * (ratio or 0) / ideal))
    return Text.assemble(("#" * filled, "green"), ("." * (width - filled), "dim"))


def show_speed_up(found: SpeedUp, console: Console) -> None:
    console.print()
    if found.time and found.time_on_one_core:
        one, all = duration(found.time_on_one_core), duration(found.time)
        console.print(f"  A board takes {one} on one core, and {all} on {found.cores}.")
        for title, ratio, figure in [
            ("Speed-up", found.ratio, str(found)),
            ("Ideal", found.cores, f"{found.cores:.2f}"),
        ]:
            console.print(Text.assemble(f"  {title:10}", bar(ratio, found.cores), f" {figure}"))
    if explanation := found.explanation():
        console.print(f"  {explanation}", soft_wrap=True)
