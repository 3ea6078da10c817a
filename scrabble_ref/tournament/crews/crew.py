"""What the tournament asks of its workers, whether they are on this machine or a cluster."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Protocol

from scrabble_ref.tournament.crews.venue import Job, Outcome

TICK = 0.2
"""A crew with no news yields None this often, so that its caller can store what it has."""
ATTEMPTS = 3
"""How many workers one job may be lost with before the tournament stops."""


class Crew(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome | None]:
        """Yield exactly one outcome for each job, in any order."""

    def close(self) -> None: ...


def next_batch(jobs: deque[Job], workers: int, most: int) -> list[Job]:
    """Long runs of jobs keep a worker's entries warm; short ones at the end keep all busy."""
    size = min(most, max(1, len(jobs) // (3 * workers)), len(jobs))
    return [jobs.popleft() for _ in range(size)]
