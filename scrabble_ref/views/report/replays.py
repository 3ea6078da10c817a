"""Which games a report includes, and each of them as the steps of a replay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scrabble_ref.game import events
from scrabble_ref.tournament.store import Store
from scrabble_ref.views.report.packing import Budget, in_turns, packed
from scrabble_ref.views.report.privacy import Audience
from scrabble_ref.views.report.survey import Notes

MOST_ILLEGAL = 3
"""For one player in one round."""
MOST_MISFITS = 20


def wanted(notes: Notes, cited: Iterable[int]) -> list[int]:
    """A player's games: those that its page cites, then its wins and the others in turn."""
    games = sorted(notes.games)  # by number, which brings each rival up before any comes twice
    by_outcome = ([game for _, game, won in games if won is outcome] for outcome in (True, False))
    return list(dict.fromkeys([*cited, *in_turns(by_outcome)]))


def replays(
    wishes: Iterable[list[int]],
    store: Store,
    audience: Audience,
    places: Mapping[str, int],
    budget: Budget,
) -> list[dict[str, Any]]:
    """Each player gets a game in turn, until there is no more room."""
    games, misfits = [], 0
    for number in dict.fromkeys(in_turns(wishes)):
        row = store.row(number)
        result = store.result(row)
        game = {
            "id": number,
            "players": [places[name] for name in result.players],
            "winner": None if result.winner is None else places[result.winner],
            "seed": str(result.seed),  # a number in JavaScript holds only 53 bits
            "command": audience.command(row.fixture),
            "steps": list(_steps(result.events, result.players, audience)),
        }
        if budget.admits(game):
            games.append(game)
        elif (misfits := misfits + 1) == MOST_MISFITS:
            break
    return sorted(games, key=lambda game: game["id"])


def _steps(
    game: Iterable[events.Event], players: tuple[str, ...], audience: Audience
) -> Iterator[list[Any]]:
    """Each is its kind, its time in microseconds, a seat, and what page/replay.js says of it."""
    illegal: Counter[tuple[str, int]] = Counter()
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
                illegal[event.player, event.round] += 1
                if illegal[event.player, event.round] > MOST_ILLEGAL:
                    continue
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
