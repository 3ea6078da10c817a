"""What the organiser should know before the first game."""

import logging
import os
from pathlib import Path

from scrabble_ref.isolation import access, machine
from scrabble_ref.tournament.intake import Intake
from scrabble_ref.tournament.settings import Settings

_log = logging.getLogger("scrabble_ref")


def warn_of_plans(settings: Settings, intake: Intake, games: int) -> None:
    if intake.ignored:
        _log.warning(f"Not entries, so left out: {', '.join(intake.ignored)}.")
    sources = {name: intake.entrants[name].source for name in intake.namesakes}
    if len(set(sources.values())) > 1:  # one player entered twice cannot be mixed up
        who = "; ".join(f"{name} is {source}" for name, source in sources.items())
        _log.warning(f"Entries with equal names are numbered: {who}.")
    if settings.rules.deal == "shared" and games % settings.table:
        _log.warning(
            "The last shared deal is not played from every seat. "
            f"Make --games a multiple of {settings.table} to even out the luck."
        )


def warn_of_exposure(intake: Intake, db: str | os.PathLike[str] | None) -> None:
    """Say what this machine cannot hide from a player's process."""
    if shortcomings := machine.shortcomings():
        machine.say_once(shortcomings)
        return
    private = [e.source for e in intake.entrants.values() if os.path.isabs(e.source)]
    for path in map(Path, [*private[:1], *([db] if db else [])]):
        if access.is_readable_by_all(path):
            _log.warning(f"Every player can read {path}, as it lies among installed software.")
