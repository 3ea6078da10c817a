"""What the race finder found. It comes from a player's process, so it is read as plain data."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from textwrap import wrap
from typing import Any, Literal

from scrabble_ref.formatting import printable

Kind = Literal[
    "deadlock", "lost_wake_up", "wrong_rack", "exception", "leak", "busy_wait", "slow_to_cancel"
]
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


@dataclass(frozen=True)
class Finding:
    kind: Kind
    schedule: str
    """Give it to `--schedule` to see the same again."""
    message: str
    trace: list[Step] = field(repr=False)

    @property
    def is_advice(self) -> bool:
        return self.kind == "slow_to_cancel"

    @property
    def threads(self) -> list[str]:
        """The columns of its table."""
        return list(dict.fromkeys(step.thread for step in self.trace if step.thread != REFEREE))

    def place_of(self, step: Step) -> str:
        """The step's line number, with its file if the trace is of several."""
        several = len({each.file for each in self.trace} - {""}) > 1
        return f"{f'{step.file}:' * several}{step.line}" if step.line else ""

    def table(self, width: int) -> Iterator[tuple[str, Literal["head", "code", "note", "game"]]]:
        """The lines of its trace, each with its sort. Time runs down, and threads go across."""
        threads = self.threads
        code = [printable(f"{self.place_of(step)} {step.code}".strip()) for step in self.trace]
        notes = [printable(f"-> {step.note}") for step in self.trace if step.thread != REFEREE]
        longest = max(map(len, [*code, *notes, *threads]), default=0)
        column = max(_NARROWEST, min(longest, (width + 3) // max(1, len(threads)) - 3))

        def row(cells: dict[str, str]) -> str:
            return " | ".join(cells.get(thread, "").ljust(column) for thread in threads).rstrip()

        heading = row({thread: printable(thread)[:column] for thread in threads})
        yield heading, "head"
        for step, line in zip(self.trace, code, strict=True):
            if step.thread == REFEREE:
                rule = max(0, (column + 3) * len(threads) - 3)
                yield f"-- {printable(step.note)} ".ljust(rule, "-"), "game"
                continue
            for text in wrap(line, column, subsequent_indent="   "):
                yield row({step.thread: text}), "code"
            note = printable(f"-> {step.note}") if step.note else ""
            for text in wrap(note, column, subsequent_indent="   "):
                yield row({step.thread: text}), "note"

    def __str__(self) -> str:
        table = "\n".join(line for line, _ in self.table(100))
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
    def kinds(self) -> list[str] | None:
        """None if nothing is known: an empty list would say that a search came up clean."""
        if self.inconclusive and not self.findings:
            return None
        return [finding.kind for finding in self.findings]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


SEQUENTIAL = Exploration(threads=0, is_sequential=True)
