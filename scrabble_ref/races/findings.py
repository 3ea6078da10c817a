"""What the race finder found. It comes from a player's process, so it is read as plain data."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import chain
from textwrap import wrap
from typing import Any, Literal

from scrabble_ref.formatting import printable

Kind = Literal[
    "deadlock", "lost_wake_up", "wrong_rack", "exception", "leak", "busy_wait", "slow_to_cancel"
]
ADVICE: Kind = "slow_to_cancel"
"""The one kind that fails nothing."""
REFEREE = "referee"
"""In a trace, the thread of what happens to the game itself."""
_NARROWEST = 16


@dataclass(frozen=True)
class Step:
    """One row of a trace: a line of the author's, what became of it, or both."""

    thread: str
    file: str = ""
    line: int = 0
    code: str = ""
    note: str = ""


class Table:
    """A trace with a column for each thread. Time runs down."""

    def __init__(self, trace: list[Step]) -> None:
        names = dict.fromkeys(step.thread for step in trace if step.thread != REFEREE)
        self.threads = sorted(names, key=lambda name: name != "start_competition")
        self._trace = trace
        self._names_files = len({step.file for step in trace} - {""}) > 1

    def place_of(self, step: Step) -> str:
        return f"{f'{step.file}:' * self._names_files}{step.line}" if step.line else ""

    def lines(self, width: int) -> Iterator[tuple[str, Literal["head", "code", "note", "game"]]]:
        """As text, each line with its sort."""
        threads, own = self.threads, [step for step in self._trace if step.thread != REFEREE]
        cells = {
            step: (f"{self.place_of(step)} {step.code}".strip(), step.note and f"-> {step.note}")
            for step in own
        }
        longest = max(map(len, [*threads, *chain(*cells.values())]), default=0)
        column = max(_NARROWEST, min(longest, (width + 3) // max(1, len(threads)) - 3))

        def row(texts: dict[str, str]) -> str:
            return " | ".join(texts.get(thread, "").ljust(column) for thread in threads).rstrip()

        def rows(thread: str, text: str) -> Iterator[str]:
            for piece in wrap(printable(text), column, subsequent_indent="   "):
                yield row({thread: piece})

        yield row({thread: printable(thread)[:column] for thread in threads}), "head"
        for step in self._trace:
            if step in cells:
                yield from ((line, "code") for line in rows(step.thread, cells[step][0]))
                yield from ((line, "note") for line in rows(step.thread, cells[step][1]))
            else:
                rule = max(0, (column + 3) * len(threads) - 3)
                yield f"-- {printable(step.note)} ".ljust(rule, "-"), "game"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    schedule: str
    """Give it to `--schedule` to see the same again."""
    message: str
    trace: list[Step] = field(repr=False)

    @property
    def is_advice(self) -> bool:
        return self.kind == ADVICE

    def __str__(self) -> str:
        table = "\n".join(line for line, _ in Table(self.trace).lines(100))
        return f"{self.kind}: {printable(self.message)}\n{table}\nIts schedule: {self.schedule}"


@dataclass(frozen=True)
class Exploration:
    schedules: int = 0
    """How many were tried."""
    findings: list[Finding] = field(default_factory=list)
    inconclusive: str | None = None
    """Why the player could not be explored, or not as far as was asked."""
    threads: int | None = None
    """The most of its own that it had at once in a plain schedule. None if none was played."""
    is_sequential: bool = False
    """It has neither a thread of its own nor an event loop, so there is just one order."""

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_advice]

    @property
    def can_deadlock(self) -> bool:
        return any(finding.kind == "deadlock" for finding in self.findings)

    @property
    def kinds(self) -> list[str] | None:
        """None if nothing is known: an empty list would say that a search came up clean."""
        if self.inconclusive and not self.findings:
            return None
        return [finding.kind for finding in self.findings]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


SEQUENTIAL = Exploration(threads=0, is_sequential=True)
