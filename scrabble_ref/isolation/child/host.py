"""Running a Python player in its own process."""

import faulthandler
import mmap
import os
import pickle
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, NoReturn

from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation import wire
from scrabble_ref.isolation.child.channel import Channel
from scrabble_ref.isolation.child.wire_link import WireLink
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.plugin import stages
from scrabble_ref.plugin.entry import Entry, Pickled
from scrabble_ref.plugin.faults import fault_from
from scrabble_ref.plugin.loader import LoadError, load_player, namespace_for
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.seat import GameOver, Seat
from scrabble_ref.plugin.turn import Interrupted, TurnTaker
from scrabble_ref.words.dictionary import Dictionary

_HAS_SIGNALS = hasattr(signal, "SIGUSR1")
_RESERVE = mmap.mmap(-1, 2**22, access=mmap.ACCESS_COPY)
"""Never touched. Closing it gives a player that has filled its memory the room to say so."""


class Prepared(NamedTuple):
    player: PlayScrabble
    dictionary: Dictionary


def main(orders: dict[str, Any]) -> NoReturn:
    """Play one game in a fresh interpreter, speaking on standard input and output."""
    channel = Channel(*take_standard_streams())
    hello = channel.hear()
    play(prepare(orders, channel), channel, hello)


def prepare(orders: dict[str, Any], channel: Channel) -> Prepared:
    """Import, make and set up the player. If that fails, say why and exit."""
    faulthandler.enable()
    sys.setswitchinterval(0.0005)  # a player's own threads should not wait 5 ms for each other
    stage = "start-up"

    def enter(next_stage: str) -> None:
        nonlocal stage
        stage = next_stage
        channel.ask({"type": "stage", "stage": stage})

    try:
        with open(orders["words"], "rb") as stream:
            dictionary: Dictionary = pickle.load(stream)
        entry = _entry(orders)
        enter("import")
        instance = stages.set_up(load_player(entry, namespace_for(entry)), dictionary, enter)
    except BaseException as error:
        _RESERVE.close()
        if isinstance(error, LoadError) and stage == "import":
            channel.ask({"type": "unloadable", "message": str(error)})
        else:
            channel.ask({"type": "leave", "fault": asdict(fault_from(error))})
        os._exit(1)
    return Prepared(instance, dictionary)


def _entry(orders: dict[str, Any]) -> Entry:
    sys.path.append(orders["home"])
    entry = orders["entry"]
    path, sent = entry["path"], entry["pickle"]
    return Entry(
        entry["name"],
        path=Path(path) if path else None,
        module=entry["module"],
        attribute=entry["attribute"],
        pickled=Pickled(Path(sent).read_bytes(), "") if sent else None,
    )


def play(prepared: Prepared, channel: Channel, hello: wire.Message | None = None) -> NoReturn:
    try:
        _Game(prepared, channel, hello or channel.hear()).play()
        stages.stop(prepared.player, lambda stage: channel.tell({"type": "stage", "stage": stage}))
        with suppress(Exception):
            sys.stdout.flush()
        channel.tell({"type": "stage", "stage": "stopped"})
    finally:
        os._exit(0)


class _Game:
    def __init__(self, prepared: Prepared, channel: Channel, hello: wire.Message) -> None:
        self._player = prepared.player
        self._interruptible = _HAS_SIGNALS and isinstance(self._player, TurnTaker)
        rules = Rules(**hello["rules"])
        self._link = WireLink(channel, rules, self._interruptible)
        self._seat = Seat(self._link, prepared.dictionary, rules, Random(int(hello["seed"], 16)))
        self._playing = True

    def play(self) -> None:
        with suppress(GameOver):  # outside the `finally`, as the signal may come during it
            try:
                if _HAS_SIGNALS:
                    signal.signal(signal.SIGUSR1, self._on_tile)
                    signal.signal(signal.SIGUSR2, self._on_game_over)
                ready = {"type": "ready", "protocol": wire.PROTOCOL}
                self._link.begin({**ready, "interrupt": self._interruptible})
                self._link.leave(self._compete())
            finally:
                self._playing = False

    def _compete(self) -> wire.Message:
        pid = os.getpid()
        try:
            self._player.start_competition(self._seat)
        except GameOver:
            pass
        except BaseException as error:
            _RESERVE.close()
            if os.getpid() == pid:
                self._link.stop_the_clock()
            return {"type": "leave", "fault": asdict(fault_from(error))}
        finally:
            if os.getpid() != pid:  # a fork of the player's has ended, not the player
                os._exit(0)
        return {"type": "leave"}

    def _on_tile(self, *_: object) -> None:
        self._link.tile_signalled = True
        if isinstance(self._player, TurnTaker) and self._player.thinking:
            self._player.thinking = False
            raise Interrupted

    def _on_game_over(self, *_: object) -> None:
        if self._playing and not self._link.over:
            self._link.over = True
            raise GameOver
