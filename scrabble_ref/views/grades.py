"""The grades in a terminal, or as plain lines when piped."""

from functools import partial

from rich.console import Console
from rich.table import Table
from rich.text import Text

from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grades import Grade, Grades
from scrabble_ref.contest.standings import SetAside
from scrabble_ref.formatting import count, duration, number, percent, printable, some_of
from scrabble_ref.races.findings import ADVICE
from scrabble_ref.views.standings import SOLVER, empty_table, say_line, show_problems
from scrabble_ref.views.terminal import bar


def show_grades(book: Gradebook, console: Console, *, all_faults: bool = False) -> None:
    grades, say = book.grades, partial(say_line, console)
    console.print(_table(book, console))
    if grades.rivals:
        console.print()
        console.print(_rivals_table(grades, console))
        say("A win rate is of the games that had a winner, and has its 95% interval.", "dim")
    _show_speed_ups(grades, console)
    _show_threads([grade for grade in grades.grades if grade.set_aside is None], console)
    _show_parts(grades, console)
    if any(grade.uses_solver for grade in grades.grades):
        say(f"{SOLVER} imports scrabble_ref.solver", "dim")
    say(f"{count(grades.deals, 'deal')} for each entry", "dim")
    say(f"A mark is out of {number(grades.points.total)}: {grades.points}", "dim")
    aside = [SetAside(g.name, g.set_aside) for g in grades.grades if g.set_aside is not None]
    show_problems(aside, grades.fault_reports, grades.db, console, all_faults=all_faults)


def _table(book: Gradebook, console: Console) -> Table:
    table = empty_table(console)
    for title in ["Entry", *(["Id", "Name"] if book.roster else [])]:
        table.add_column(title, overflow="fold")
    for title in ("Mark", "Solved", "Racks", "Per board", "Timeouts", "Illegal", "Faults"):
        table.add_column(title, justify="right", no_wrap=True)
    for grade in book.grades.grades:
        row = book.people[grade.name]
        who = [] if book.roster is None else [row.id, row.name] if row else ["", ""]
        table.add_row(
            Text(printable(grade.name) + f" {SOLVER}" * grade.uses_solver, "bold"),
            *(Text(printable(cell)) for cell in who),
            Text(number(grade.mark.points), "bold"),
            *_figures(grade),
        )
    return table


def _figures(grade: Grade) -> list[Text | str]:
    if grade.set_aside is not None:
        return [Text("set aside", "red")]
    return [
        "-" if grade.solved is None else percent(grade.solved),
        f"{grade.solved_racks}/{grade.solvable_racks}",
        "-" if grade.median_time is None else duration(grade.median_time),
        f"{grade.timeouts}",
        f"{grade.illegal_racks}",
        Text(f"{grade.faults}", "red" if grade.faults else ""),
    ]


def _show_parts(grades: Grades, console: Console) -> None:
    if not (grades.grades and grades.grades[0].mark.parts[1:]):
        return
    table = empty_table(console)
    table.add_column("Points of", overflow="fold")
    for title in [*(part.title for part in grades.grades[0].mark.parts), "Mark"]:
        table.add_column(Text(printable(title)), justify="right", overflow="fold")
    for grade in grades.grades:
        points = [*(part.points for part in grade.mark.parts), grade.mark.points]
        table.add_row(Text(printable(grade.name), "bold"), *map(number, points))
    console.print()
    console.print(table)
    for grade in grades.grades:
        if grade.needs_decision:
            say_line(console, f"? {grade.name} is for you to decide. {grade.races_inconclusive}")


def _show_speed_ups(grades: Grades, console: Console) -> None:
    table = empty_table(console)
    table.add_column("Entry", overflow="fold")
    for title in ("1 core", f"{grades.cores} cores", "Speed-up"):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column(f"Of the ideal {grades.cores}", no_wrap=True)
    for grade in grades.grades:
        if found := grade.speed_up:
            times = [duration(t) if t else "-" for t in (found.time_on_one_core, found.time)]
            drawn = bar(found.share_of_ideal, width=10) + " GIL?" * (found.cause == "gil")
            table.add_row(Text(printable(grade.name), "bold"), *times, str(found), drawn)
    if table.row_count:
        console.print()
        console.print(table)
        key = "A speed-up has its 95% interval. An entry could dawdle on one core, so for speed, "
        say_line(console, f"{key}mark by its time on {grades.cores}.", "dim")
        if any(grade.speed_up and grade.speed_up.ratio is None for grade in grades.grades):
            key = "A dash means no board. A fault on one core is listed, but counts in no column."
            say_line(console, key, "dim")
        if any(grade.speed_up and grade.speed_up.cause == "gil" for grade in grades.grades):
            say_line(console, "GIL? It shows no gain, and the GIL is the likely reason.", "dim")


def _show_threads(grades: list[Grade], console: Console) -> None:
    table = empty_table(console)
    table.add_column("Entry", overflow="fold")
    table.add_column("Threads", justify="right")
    table.add_column("Races", overflow="fold")
    for grade in grades:
        if grade.threads or grade.races or grade.races_inconclusive:
            kinds = [f"{kind} (advice)" if kind == ADVICE else kind for kind in grade.races or ()]
            races = ", ".join(kinds) or ("inconclusive" if grade.races is None else "none found")
            threads = "-" if grade.threads is None else f"{grade.threads}"
            table.add_row(Text(printable(grade.name), "bold"), threads, races)
    if table.row_count:
        console.print()
        console.print(table)
        say_line(
            console, "An entry's private report shows each race, or why it is inconclusive.", "dim"
        )
    if unmeasured := [g.name for g in grades if g.races is None and not g.races_inconclusive]:
        names = printable(some_of(unmeasured, 5))
        say_line(console, f"Not searched for races until `grade` is run again: {names}", "dim")


def _rivals_table(grades: Grades, console: Console) -> Table:
    table = empty_table(console)
    table.add_column("Entry", overflow="fold")
    for rival in grades.rivals:
        table.add_column(Text(f"Against {printable(rival)}"), justify="right", overflow="fold")
    for grade in grades.grades:
        if grade.set_aside is None:
            table.add_row(Text(printable(grade.name), "bold"), *map(str, grade.against))
    return table
