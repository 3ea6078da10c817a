"""Following a player's process through its set-up, and timing it."""

from collections.abc import Callable

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import wire
from scrabble_ref.isolation.output import Output
from scrabble_ref.isolation.peer import Peer
from scrabble_ref.isolation.wire import Message, broke_protocol
from scrabble_ref.plugin.faults import PlayerFailed, slow_setup
from scrabble_ref.plugin.loader import LoadError
from scrabble_ref.plugin.stages import SETUP_STAGES

_LONGEST_START = 120.0
"""For starting Python and reading the word list, which are not the player's doing."""


class SetUpWatch:
    """`check` is called often, and may raise to give up."""

    def __init__(self, limit: float, check: Callable[[], None]) -> None:
        self.interruptible = False
        self.output = Output()
        """What the last process followed has printed. It is still here if that one failed."""
        self._limit = limit
        self._check = check

    def __call__(self, peer: Peer) -> float:
        """Return the seconds that the peer took to be ready. Python counts from the import."""
        self.output = peer.output
        try:
            return self._follow(peer)
        except PlayerFailed as failure:
            raise PlayerFailed(peer.explained(failure.fault)) from None

    def _follow(self, peer: Peer) -> float:
        stage, spent = None if peer.is_python else "start-up", 0.0
        while spent <= (self._limit if stage else _LONGEST_START):
            self._check()
            message, seconds = peer.listen(0.005)
            spent += seconds
            match message:
                case None:
                    pass
                case {"type": "ready", "protocol": wire.PROTOCOL}:
                    self.interruptible = peer.is_python and message.get("interrupt") is True
                    return spent if stage else 0.0
                case {"type": "stage", "stage": name} if peer.is_python and name in SETUP_STAGES:
                    stage, spent = name, spent if stage else 0.0
                    peer.resume()
                    peer.send({"type": "continue"})
                case _:
                    raise _not_ready(peer, message)
        raise PlayerFailed(slow_setup(stage or "start-up", self._limit))


def _not_ready(peer: Peer, message: Message) -> ScrabbleError | PlayerFailed:
    match message:
        case {"type": "unloadable", "message": str(text)} if peer.is_python:
            return LoadError(peer.home.tidied(wire.text(text)[:2000]))
        case {"type": "leave"} if peer.is_python:
            return PlayerFailed(wire.fault_in(message) or Fault("exit", "left during set-up"))
        case {"type": "ready"}:
            return broke_protocol(f'"ready" must say "protocol": {wire.PROTOCOL}')
    return broke_protocol(f'it sent {wire.excerpt(message["type"])} before "ready"')
