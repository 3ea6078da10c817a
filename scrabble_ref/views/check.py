"""What `scrabble-ref check` found, in plain words or as JSON."""

from collections.abc import Callable, Iterator
from textwrap import indent
from typing import Any, NamedTuple

from rich.console import Console
from rich.text import Text

from scrabble_ref.authors.check import Assessment
from scrabble_ref.authors.remarks import about_lag, about_set_up
from scrabble_ref.authors.timeouts import TimeoutCause
from scrabble_ref.contest.marks import Mark
from scrabble_ref.contest.speed_up import figures_of
from scrabble_ref.formatting import count, duration, printable
from scrabble_ref.game.attempts import median_time, solved_share
from scrabble_ref.game.events import worker_failure
from scrabble_ref.game.rules import Rules
from scrabble_ref.races.findings import Exploration, Finding
from scrabble_ref.views import terminal
from scrabble_ref.views.profile import profile_as_json, show_profile
from scrabble_ref.views.races import show_finding
from scrabble_ref.views.speed_up import show_speed_up

_MARKS = {True: ("  ok  ", "green"), False: ("  !!  ", "bold red"), None: ("  ??  ", "yellow")}


class _Advice(NamedTuple):
    """How to do each thing, in the terms that the entry's author works in."""

    submit: str
    notice: str
    speed: str
    give_up: str
    unstick: str
    stop: str


_PYTHON = _Advice(
    submit="A function returns its board; a class calls seat.submit(board).",
    notice="In a long search, a function calls turn.checkpoint(). A class looks at "
    "seat.queue.empty(), and takes tiles with latest().",
    speed="check --profile shows where its time goes.",
    give_up="Put a limit on its search, and then pass: return None from a function, or call "
    "seat.give_up(). A wait for a tile is no pass if it has a time-out, or while a thread of its "
    "own is working.",
    unstick="Look for a loop with no end, a search with no limit, or a wait for something that "
    "never comes.",
    stop="Let GameOver pass, which a bare `except:` does not. In a long search, call "
    "turn.checkpoint() or seat.queue.empty(), or loop on a flag that stop_playing clears.",
)
_FLUSH = "End each message with a newline, and flush standard output."
_PROTOCOL = _Advice(
    submit='Send {"type":"submit","board":...} before {"type":"wait"}, which passes.',
    notice='While it works, send {"type":"poll"} every few milliseconds.',
    speed="A profiler for its language shows where its time goes.",
    give_up='Put a limit on its search, and then pass: send {"type":"wait"}. A poll is no pass, '
    'and nor is a wait with a "timeout".',
    unstick="Look for a loop with no end, a search with no limit, or a read when no answer is "
    f"due: the referee speaks only to answer a message. {_FLUSH}",
    stop='Exit on reading {"type":"over"}, which may be the answer to any message, or at the end '
    "of standard input. It learns of the end only when it reads, so poll in a long search.",
)


def show_assessment(
    assessment: Assessment,
    rules: Rules,
    command: Callable[[int, bool], str],
    races_command: Callable[[Finding], str],
    console: Console,
) -> None:
    """`command` gives, for a game's seed and whether it had one core, what plays its deal again."""

    def say(good: bool | None, text: str) -> None:
        console.print(Text.assemble(_MARKS[good], printable(text)), soft_wrap=True)

    def say_details(details: str) -> None:
        console.print(Text(indent(printable(details, keep="\n"), " " * 6), "dim"), soft_wrap=True)

    def say_error(line: str, traceback: str, seed: int, on_one_core: bool = False) -> None:
        say(False, line)
        again = command(seed, on_one_core)
        say_details(f"{traceback.rstrip()}\nTo play that deal again: {again}".strip())

    advice = _PYTHON if assessment.is_python else _PROTOCOL
    console.print(Text(printable(assessment.name), "bold"))
    if refusal := assessment.set_aside:
        say(False, f"A tournament would set it aside. {refusal.message}")
        if refusal.traceback.strip() not in refusal.output:  # a program's is what it printed
            say_details(refusal.traceback.rstrip())
        if refusal.output:
            console.print(terminal.printed_output(refusal.output, margin=6), soft_wrap=True)
        if not assessment.is_python and refusal.cause == "slow_setup":
            say(False, f'The referee read no "ready" from it. {_FLUSH}')
        _show_mark(assessment.mark, console)
        return
    for good, text in _remarks(assessment, rules, advice):
        say(good, text)
    if illegal := assessment.illegal:
        say(False, f"Its first illegal board, for {assessment.illegal_rack}: {illegal.message}")
        if illegal.board:
            console.print(terminal.marked_board(illegal.board, illegal.squares))
    elif not any(attempt.solved for attempt in assessment.attempts):
        say(False, _why_no_board(assessment, advice))
    else:
        say(True, "It handed in no illegal board.")
    if fault := assessment.fault:
        say_error(f"It had a fault: {fault.message}", fault.traceback, assessment.fault_seed)
        if not assessment.is_python and fault.cause == "finished":
            say(False, 'It ended before the game did. Loop until it reads {"type":"over"}.')
    elif assessment.fault_on_one_core:
        fault, seed = assessment.fault_on_one_core
        say_error(f"On one core it had a fault: {fault.message}", fault.traceback, seed, True)
    if raised := assessment.worker_failure:
        say_error(worker_failure(raised), raised.traceback, assessment.worker_failure_seed)
    if assessment.is_python and not (races := assessment.races).is_sequential:
        say(False if races.failures else None if races.inconclusive else True, _about_races(races))
        for finding in races.findings:
            console.print()
            show_finding(finding, races_command(finding), console, margin=6)
    _show_sizes(assessment, console)
    if assessment.speed_up:
        show_speed_up(assessment.speed_up, console)
    if assessment.profile:
        show_profile(assessment.profile, console)
    if why := why_no_profile(assessment):
        console.print()
        say(False, f"There is no profile. {why}")
    _show_mark(assessment.mark, console)
    if assessment.min_solved is not None:
        console.print()
        say(assessment.ok, _against_the_minimum(assessment, assessment.min_solved))


def _show_mark(mark: Mark, console: Console) -> None:
    console.print(Text(f"\n  Mark on these deals: {mark}", "bold"))
    width = max(len(printable(part.title)) for part in mark.parts)
    for part in mark.parts:
        line = f"  {printable(part.title):{width}}  {part!s:>12}  {printable(part.feedback)}"
        console.print(line, soft_wrap=True)


def _about_races(races: Exploration) -> str:
    if races.inconclusive:
        return f"The race finder could not finish. {races.inconclusive}"
    found = count(len(races.failures), "thing") + " to mend" if races.failures else "no race"
    tried = count(races.schedules, "schedule")
    return f"Its threads showed {found} in {tried}. `scrabble-ref races` tries more."


def why_no_profile(assessment: Assessment) -> str | None:
    """None if there is one, or if none was asked for."""
    if assessment.profile or not assessment.wants_profile:
        return None
    if not assessment.is_python:
        return (
            "--profile sees only into Python players, and this entry is a program that speaks "
            "the protocol. Use a profiler for its own language."
        )
    fault = assessment.profiled_fault
    cause = f"had a fault: {fault.message}" if fault else "did not stop when told to"
    return f"A player's process hands over its profile at the end of a game, but it {cause}."


def _remarks(assessment: Assessment, rules: Rules, advice: _Advice) -> list[tuple[bool, str]]:
    remarks = [(True, "It loads.")]
    if assessment.neighbours:
        needs = ", ".join(assessment.neighbours[:5])
        remarks.append((False, f"It needs {needs}, so hand it in as a folder or a zip."))
    excess = assessment.setup_time - rules.setup_time
    remarks.append((excess <= 0, about_set_up(assessment.setup_time, rules.setup_time)))
    cause = assessment.timeout_cause
    if assessment.returns_early:
        loop = "Loop, and wait for each new tile with seat.queue.latest()."
        remarks.append((False, f"It misses new tiles: start_competition returns early. {loop}"))
    elif assessment.lag:
        lag = about_lag(assessment.lag)
        is_stuck = cause is not None and cause.kind == "stuck"  # which has advice of its own
        remarks.append((False, lag if is_stuck else f"{lag} {advice.notice}"))
    elif excess <= 0 and any(attempt.outcome != "left" for attempt in assessment.attempts):
        remarks.append((True, "It notices new tiles."))
    if cause:
        rounds = count(assessment.timeouts, "round")
        timeouts = f"It ran out of time ({rules.round_timeout:g} s) in {rounds}."
        remarks.append((False, f"{timeouts} {_why_timeouts(cause, advice)}"))
    if assessment.stops:
        return [*remarks, (True, "It stops at the end of a game.")]
    if assessment.races.can_deadlock:
        return [*remarks, (False, "It can deadlock, and then it neither plays on nor stops.")]
    is_slow = assessment.fault and assessment.fault.cause == "slow_stop"
    how = "Keep stop_playing short." if is_slow else advice.stop
    return [*remarks, (False, f"It does not stop at the end of a game. {how}")]


def _why_timeouts(cause: TimeoutCause, advice: _Advice) -> str:
    rack, seconds = cause.attempt.rack, duration(cause.seconds)
    if not cause.attempt.solvable:
        rack += ", which has no board"
    neither = f"given {seconds} for {rack}, it neither solved it nor passed"
    return {
        "slow": f"It is too slow: given more time, it solved {rack} in {seconds}. {advice.speed}",
        "slow_to_pass": f"It is too slow: given more time, it took {seconds} to give up on {rack}. "
        f"{advice.speed}",
        "no_pass": f"It does not pass: {neither}. {advice.give_up}",
        "stuck": f"It is stuck: {neither}, and it leaves new tiles untaken. {advice.unstick}",
        "late_start": "That is because it starts late. Shorten its set-up.",
    }[cause.kind]


def _why_no_board(assessment: Assessment, advice: _Advice) -> str:
    if not any(attempt.solvable for attempt in assessment.attempts):
        return "It finished no board, but no rack had one. Look at the word list and the rules."
    if assessment.timeouts:
        return "It finished no board in time."
    if assessment.fault or assessment.worker_failure:
        return "It finished no board."
    if assessment.returns_early:
        return f"It finished no board. {advice.submit}"
    return f"It finished no board: it passed on every rack. {advice.submit}"


def _against_the_minimum(assessment: Assessment, minimum: float) -> str:
    solved = [attempt.solved for attempt in assessment.attempts if attempt.solvable]
    asked = f"--min-solved asks for {minimum * 100:g}%"
    asked += ", and for no fault" * bool(assessment.fault)
    asked += ", and for no race." if assessment.races.failures else "."
    if not solved:
        return f"No rack had a board, so it has no share. {asked}"
    percent = 1000 * sum(solved) // len(solved) / 10  # rounded down, or a miss could read as a hit
    racks = count(len(solved), "solvable rack")
    return f"It solved {sum(solved)} of {racks}, or {percent:g}%. {asked}"


def _show_sizes(assessment: Assessment, console: Console) -> None:
    games = count(len(assessment.games), "game")
    console.print(f"\n  Alone, in {games}, not counting racks that have no board:")
    console.print(f"  Tiles  {'Solved':{terminal.BAR + 14}}Per board", style="bold")
    for size in _sizes(assessment):
        possible, solved = size.dealt - size.impossible, size.solved
        share = f"{solved / possible:.0%}" if possible else "-"
        took = "-" if size.median_time is None else duration(size.median_time)
        figures = f" {share:>4} {f'{solved}/{possible}':>7} {took:>9}"
        bar = terminal.bar(solved / possible if possible else 0)
        console.print(Text.assemble(f"  {size.tiles:5}  ", bar, figures))


class _RackSize(NamedTuple):
    tiles: int
    dealt: int
    impossible: int
    solved: int
    median_time: float | None


def _sizes(assessment: Assessment) -> Iterator[_RackSize]:
    for attempts in zip(*assessment.games.values(), strict=True):  # one round of every game
        solved = sum(attempt.solved for attempt in attempts)
        impossible = sum(not attempt.solvable for attempt in attempts)
        yield _RackSize(
            len(attempts[0].rack), len(attempts), impossible, solved, median_time(attempts)
        )


def assessment_as_json(assessment: Assessment) -> dict[str, Any]:
    raised = assessment.worker_failure
    played = {
        "setup_time": assessment.setup_time,
        "games": len(assessment.games),
        "solved": solved_share(assessment.attempts),
        "median_time": median_time(assessment.attempts),
        **figures_of(assessment.speed_up),
        "racks": [size._asdict() for size in _sizes(assessment)],
        "timeouts": assessment.timeouts,
        "timeout_cause": assessment.timeout_cause and assessment.timeout_cause.kind,
        "notices_tiles": not (assessment.lag or assessment.returns_early),
        "stops": assessment.stops,
        "illegal": assessment.illegal and assessment.illegal.to_dict(),
        "fault": assessment.fault and vars(assessment.fault),
        "thread_error": raised and worker_failure(raised, whole=True),
        "threads": assessment.races.threads,
        "races": assessment.races.kinds,
        "races_inconclusive": assessment.races.inconclusive,
        "findings": assessment.races.to_dict()["findings"],
        "profile": assessment.profile and profile_as_json(assessment.profile),
    }
    return {
        "name": assessment.name,
        "ok": assessment.ok,
        "set_aside": assessment.set_aside and str(assessment.set_aside),
        **({} if assessment.set_aside else played),
        **assessment.mark.to_dict(),
        "out_of": assessment.points.total,
    }
