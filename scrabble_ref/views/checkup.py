"""A check-up in plain words."""

import statistics
from textwrap import indent
from typing import Any

from rich.console import Console
from rich.text import Text

from scrabble_ref.authors.checkup import Checkup
from scrabble_ref.game.rules import Rules
from scrabble_ref.views import boards
from scrabble_ref.views.text import count, duration, printable

BAR = 20


def show_checkup(checkup: Checkup, rules: Rules, command: str, console: Console) -> None:
    """`command` plays the deal of the first fault again."""

    def say(good: bool, text: str) -> None:
        mark = ("  ok  ", "green") if good else ("  !!  ", "bold red")
        console.print(Text.assemble(mark, printable(text)), soft_wrap=True)

    console.print(Text(printable(checkup.name), "bold"))
    if checkup.set_aside is not None:
        say(False, f"It does not load, so a tournament would set it aside. {checkup.set_aside}")
        return
    for good, text in _findings(checkup, rules):
        say(good, text)
    if illegal := checkup.illegal:
        say(False, f"Its first illegal board, for {checkup.illegal_rack}: {illegal.message}")
        if illegal.board:
            console.print(boards.marked(illegal.board, illegal.squares))
    elif not any(size.times for size in checkup.sizes):
        advice = " A function returns its board; a class calls seat.submit(board)."
        say(False, f"It finished no board.{'' if checkup.fault else advice}")
    else:
        say(True, "It handed in no illegal board.")
    if fault := checkup.fault:
        say(False, f"It had a fault: {fault.message}")
        details = f"{fault.traceback.rstrip()}\nTo play that deal again: {command}".strip()
        console.print(Text(indent(printable(details, keep="\n"), " " * 6), "dim"), soft_wrap=True)
    _show_sizes(checkup, console)


def _findings(checkup: Checkup, rules: Rules) -> list[tuple[bool, str]]:
    findings = [(True, "It loads.")]
    if checkup.neighbours:
        needs = ", ".join(checkup.neighbours[:5])
        findings.append((False, f"It needs {needs}, so hand it in as a folder or a zip."))
    excess = checkup.setup_time - rules.setup_time
    setup = f"Set-up takes {duration(checkup.setup_time)} of the {rules.setup_time:g} s allowed."
    late = f" It starts every game {duration(excess)} late." if excess > 0 else ""
    findings.append((excess <= 0, setup + late))
    if checkup.returns_early:
        advice = "Loop, and wait for each new tile with seat.queue.latest()."
        findings.append((False, f"It misses new tiles: start_competition returns early. {advice}"))
    elif checkup.lag:
        advice = "Look at seat.queue.empty() while it works, and take tiles with latest()."
        findings.append(
            (False, f"It does not notice a new tile for up to {duration(checkup.lag)}. {advice}")
        )
    elif checkup.fault is None or any(size.times for size in checkup.sizes):
        findings.append((True, "It notices new tiles."))
    if checkup.timeouts:
        rounds = count(checkup.timeouts, "round")
        findings.append(
            (False, f"It ran out of time ({rules.round_timeout:g} s) in {rounds}. Pass when stuck.")
        )
    stuck = "It does not stop at the end of a game. Let GameOver pass, and keep stop_playing short."
    return [
        *findings,
        (checkup.stops, "It stops at the end of a game." if checkup.stops else stuck),
    ]


def _show_sizes(checkup: Checkup, console: Console) -> None:
    console.print(
        f"\n  Alone, in {count(checkup.games, 'game')}, not counting racks that have no board:"
    )
    console.print(f"  Tiles  {'Solved':{BAR + 14}}Per board", style="bold")
    for size in checkup.sizes:
        possible, solved = size.dealt - size.impossible, len(size.times)
        filled = round(BAR * solved / possible) if possible else 0
        share = f"{solved / possible:.0%}" if possible else "-"
        took = duration(statistics.median(size.times)) if solved else "-"
        figures = f" {share:>4} {f'{solved}/{possible}':>7} {took:>9}"
        bar = (("#" * filled, "green"), ("." * (BAR - filled), "dim"))
        console.print(Text.assemble(f"  {size.tiles:5}  ", *bar, figures))


def checkup_as_json(checkup: Checkup) -> dict[str, Any]:
    racks = [
        {
            "tiles": size.tiles,
            "dealt": size.dealt,
            "impossible": size.impossible,
            "solved": len(size.times),
            "median_time": statistics.median(size.times) if size.times else None,
        }
        for size in checkup.sizes
    ]
    played = {
        "setup_time": checkup.setup_time,
        "racks": racks,
        "notices_tiles": not (checkup.lag or checkup.returns_early),
        "stops": checkup.stops,
        "illegal": checkup.illegal and checkup.illegal.to_dict(),
        "fault": checkup.fault and vars(checkup.fault),
    }
    return {
        "name": checkup.name,
        "set_aside": checkup.set_aside,
        **({} if checkup.set_aside else played),
    }
