"""Which games a report includes, and each of them as the steps of a replay."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scrabble_ref.game import events
from scrabble_ref.report.packing import Budget, interleave, packed
from scrabble_ref.report.privacy import Audience
from scrabble_ref.report.tally import Tally
from scrabble_ref.store.database import Store

MOST_ILLEGAL = 3
"""For one player in one round. The first with each reason is kept too, as its page may cite it."""
MOST_SKIPPED = 20
"""After this many games that were too large for the room left, no more are tried."""


def by_priority(tally: Tally, cited: Iterable[int]) -> list[int]:
    """A player's games: those that its page cites, then its wins and the others in turn."""
    # Sorted by number at the table, the first game against every rival comes before any second.
    games = sorted(tally.games)
    by_outcome = ([game for _, game, won in games if won is outcome] for outcome in (True, False))
    return list(dict.fromkeys([*cited, *interleave(by_outcome)]))


def replays(
    candidates: Iterable[list[int]],
    store: Store,
    audience: Audience,
    places: Mapping[str, int],
    budget: Budget,
) -> list[dict[str, Any]]:
    """Each player gets a game in turn, until there is no more room."""
    games, skipped = [], 0
    for number in dict.fromkeys(interleave(candidates)):
        row = store.row(number)
        with store.reading(f"game {number}"):
            result = store.record(row).result()
            game = {
                "id": number,
                "players": [places[name] for name in result.players],
                "winner": None if result.winner is None else places[result.winner],
                "seed": str(result.seed),  # a number in JavaScript holds only 53 bits
                **({"note": ", on one core"} if row.fixture.is_on_one_core else {}),
                "command": audience.command(row, result),
                "steps": list(_steps(result.events, result.players, audience)),
            }
        if budget.spend(game):
            games.append(game)
        elif (skipped := skipped + 1) == MOST_SKIPPED:
            break
    return sorted(games, key=lambda game: game["id"])


def _steps(
    game: Iterable[events.Event], players: tuple[str, ...], audience: Audience
) -> Iterator[list[Any]]:
    """A step is [kind, time in microseconds, seat, *details], as page/frames.js reads it."""
    reasons: dict[tuple[str, int], list[str]] = defaultdict(list)
    racks: tuple[str, ...] = ("",) * len(players)
    for event in game:
        details: list[Any]
        match event:
            case events.Dealt():
                details = [[new[len(old) :] for old, new in zip(racks, event.racks, strict=True)]]
                racks = event.racks
            case events.Solved():
                details = [event.round, packed(event.board), round(event.took * 1e6)]
            case events.Illegal():
                kept = reasons[event.player, event.round]
                if len(kept) >= MOST_ILLEGAL and event.reason in kept:
                    continue
                kept.append(event.reason)
                details = [event.round, packed(event.board, event.squares), audience.verdict(event)]
            case events.Stalled():
                details = [event.reason]
            case events.Faulted(player=name, fault=fault):
                traceback = audience.text(fault.traceback) if name == audience.author else ""
                details = [audience.fault(name, fault), traceback]
            case events.Printed() if event.player == audience.author:
                details = [audience.text(event.text)]
            case events.Passed() | events.Left() | events.Ended():
                details = []
            case _:
                continue
        seat = players.index(event.player) if hasattr(event, "player") else None
        yield [event.kind, round(event.time * 1e6), seat, *details]
