"""A game as plain lines, one or two for each event."""

from textwrap import indent

from scrabble_ref.formatting import duration, printable
from scrabble_ref.game import events
from scrabble_ref.game.rules import rack_sizes


class Commentary:
    def __init__(self) -> None:
        self._players: tuple[str, ...] = ()
        self._last_round = 0
        self._last_go: events.Go | None = None

    def __call__(self, event: events.Event) -> str:
        """The lines for `event`; empty if it is not worth one."""
        return "\n".join(map(printable, self._lines(event)))

    def _lines(self, event: events.Event) -> list[str]:
        match event:
            case events.Started(players=players, seed=seed, rules=rules):
                self._players, self._last_round = players, len(rack_sizes(rules))
                return [f"{' v '.join(players)}, seed {seed}"]
            case events.Dealt(round=number, racks=racks):
                held = (f"{name} {rack}" for name, rack in zip(self._players, racks, strict=True))
                return [f"Round {number}: {', '.join(held)}"]
            case events.Go(player=player, took=took, board=board):
                self._last_go = event
                return [f"  {player} calls go after {duration(took)}: {' '.join(board.words())}"]
            case events.Late(player=player) if self._last_go and event.round == self._last_round:
                behind = duration(event.time - self._last_go.time)
                return [f"  {player} finishes after {duration(event.took)}, {behind} too late."]
            case events.Illegal(player=player, message=message):
                return [f"  {player} hands in an illegal board. {message}"]
            case events.Stalled(reason=reason):
                return ["  Everyone passes." if reason == "passed" else "  Time runs out."]
            case events.Faulted(player=player, fault=fault):
                details = indent(fault.traceback, "    ").splitlines()
                return [f"  {player} has a fault: {fault.message}", *details]
            case events.Printed(player=player, raised=raised) if raised:
                details = indent(raised.traceback, "    ").splitlines()
                return [f"  {player}: {events.worker_failure(raised)}", *details]
            case events.Printed(player=player, text=text):
                return [f"  {player} printed:", *indent(text, "    ").splitlines()]
            case events.Left(player=player):
                return [f"  {player} has returned from start_competition, and plays no more."]
            case events.Lagged(player=player, round=number, seconds=seconds):
                return [f"  {player} left round {number}'s tile waiting for {duration(seconds)}."]
            case events.Abandoned(player=player):
                return [f"  {player} was still playing after the end."]
            case events.Ended(winner=str(winner)) if self._last_go:
                rows = str(self._last_go.board).splitlines()
                return [f"{winner} wins:", *(f"  {' '.join(row)}" for row in rows)]
            case events.Ended():
                return ["No winner: nobody finished the last rack."]
        return []
