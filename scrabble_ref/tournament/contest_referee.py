"""A Referee for entries whose authors are not there to mend them."""

from typing import Any

from scrabble_ref.core.faults import TRACEBACK, with_output
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.game.events import Fault
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation.build import BuildFailed
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.running.process_runner import ProcessRunner
from scrabble_ref.running.referee import Referee
from scrabble_ref.words.dictionary import Dictionary


class ContestReferee(Referee):
    def __init__(
        self, dictionary: Dictionary, *, builds: BuildCache | None = None, **options: Any
    ) -> None:
        """`builds` may be shared with other referees."""
        super().__init__(dictionary, **options)
        self._builds = builds or self._builds

    def play_undisturbed(self, entries: list[Entry], seed: int) -> GameResult | None:
        """None if the game was suspended: the little that the clock counts can lose a round."""
        before = heartbeat.suspensions()
        result = self.play(entries, seed=seed)
        return result if heartbeat.suspensions() == before else None

    def wipe_memories(self) -> None:
        """Every player is loaded afresh for its next game, but none is built again."""
        self._unload()

    def check_set_up(self, entry: Entry) -> str | None:
        """Build the entry and set it up, without playing a game. If that fails, say why."""
        try:
            with heartbeat.running(), self._table([entry], seed=0) as table:
                fault, [runner] = table.faults.get(0), table.runners
        except BuildFailed as failure:
            return failure.reason
        if fault is None:
            return None
        reason = fault.message if fault.kind == "import" else f"In set-up: {fault.message}"
        if fault.traceback:
            reason += TRACEBACK + fault.traceback.rstrip()
        return with_output(reason, runner.output if isinstance(runner, ProcessRunner) else "")

    def _on_load_error(self, error: LoadError) -> Fault:
        """The entry loses this game, and the others play on."""
        return Fault("import", str(error), error.traceback)
