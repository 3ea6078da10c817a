"""What the race finder found. It comes from a player's process, so it is read as plain data."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Kind = Literal[
    "deadlock", "lost_wake_up", "wrong_rack", "exception", "leak", "busy_wait", "slow_to_cancel"
]
REFEREE = "referee"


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
        names = dict.fromkeys(step.thread for step in self.trace)
        return sorted(names, key=lambda name: name != REFEREE)

    def cell(self, step: Step) -> str:
        """The step's line with its number, and with its file if the trace is of several."""
        several = len({each.file for each in self.trace} - {""}) > 1
        return f"{f'{step.file}:' * several}{step.line} {step.code}" if step.line else ""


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
