"""Where a worker plays: one referee, and the entries that it has been sent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.referee.mode import mode_for
from scrabble_ref.referee.referee import Referee
from scrabble_ref.tournament.record import Record
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary


class Audition(NamedTuple):
    """Can this entry be set up at all? When answered, `problem` says why not."""

    name: str
    problem: str | None = None


Job = Audition | Fixture
Outcome = Audition | Record


def names_in(jobs: Sequence[Job]) -> set[str]:
    return {
        name for job in jobs for name in (job.table if isinstance(job, Fixture) else [job.name])
    }


class _Heard(Exception):
    def __init__(self, problem: str | None) -> None:
        self.problem = problem


class Venue:
    def __init__(self, settings: Settings, dictionary: Dictionary) -> None:
        mode = mode_for(settings.isolation, settings.clock, settings.memory)
        if mode.clock != settings.clock:
            raise ScrabbleError(
                "A worker has no CPU clock. Run workers on Linux, or use --clock wall."
            )
        self._settings = settings
        self._referee = Referee(dictionary, rules=settings.rules, **mode._asdict())
        self._entries: dict[str, Entry] = {}

    def work(self, jobs: Sequence[Job], parcels: Mapping[str, Parcel]) -> Iterator[Outcome]:
        """`parcels` must hold the entries that these jobs need and no earlier ones brought."""
        for name, parcel in parcels.items():
            self._entries.setdefault(name, Entry(name, packed=parcel))
        for job in jobs:
            if isinstance(job, Audition):
                yield Audition(job.name, problem_with(self._entries[job.name], self._referee))
            else:
                seated = [self._entries[name] for name in job.seating()]
                yield Record.of(job, self._referee.play(seated, seed=job.seed(self._settings)))

    def close(self) -> None:
        self._referee.close()


def problem_with(entry: Entry, referee: Referee) -> str | None:
    """Why the entry cannot be set up, found by starting a game and calling it off."""

    def listen(event: events.Event) -> None:
        if isinstance(event, events.SetUp):
            raise _Heard(None)
        if isinstance(event, events.Faulted):
            fault = event.fault
            raise _Heard(fault.message if fault.kind == "import" else f"In set-up: {fault.message}")

    try:
        referee.play([entry], on_event=listen)
    except _Heard as heard:
        return heard.problem
    raise AssertionError("a game has either a set-up or a fault for each player")
