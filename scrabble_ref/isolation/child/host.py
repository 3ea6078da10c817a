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
from scrabble_ref.plugin.entry import Entry, Pickled
from scrabble_ref.plugin.faults import fault_from
from scrabble_ref.plugin.loader import LoadError, load_player, namespace_for
from scrabble_ref.plugin.player import PlayScrabble
from scrabble_ref.plugin.seat import GameOver, Seat
from scrabble_ref.plugin.turn import Interrupted, TurnTaker, instance_of
from scrabble_ref.words.dictionary import Dictionary

_HAS_SIGNALS = hasattr(signal, "SIGUSR1")
_RESERVE = mmap.mmap(-1, 2**22, access=mmap.ACCESS_COPY)
"""Never touched. Closing it gives a player that has filled its memory the room to say so."""


class Prepared(NamedTuple):
    player: PlayScrabble
    dictionary: Dictionary


def main(orders: dict[str, Any]) -> NoReturn:
    """Play one game in a fresh interpreter, speaking on standard input and output."""
    channel = Channel(os.dup(0), os.dup(1))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)  # input() sees the end of the file
    os.dup2(2, 1)  # print() cannot garble a message
    hello = channel.hear()
    play(prepare(orders, channel), channel, hello)


def prepare(orders: dict[str, Any], channel: Channel) -> Prepared:
    """Import, make and set up the player, naming each stage so that a hang can be placed."""
    faulthandler.enable()
    sys.setswitchinterval(0.0005)  # a player's own threads should not wait 5 ms for each other
    stage = "start-up"
    try:
        with open(orders["words"], "rb") as stream:
            dictionary: Dictionary = pickle.load(stream)
        entry = _entry(orders)
        channel.ask({"type": "stage", "stage": (stage := "import")})
        player = load_player(entry, namespace_for(entry))
        channel.ask({"type": "stage", "stage": (stage := "the constructor")})
        instance = instance_of(player)
        channel.ask({"type": "stage", "stage": (stage := "set_dictionary")})
        instance.set_dictionary(dictionary)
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
        if type(prepared.player).stop_playing is not PlayScrabble.stop_playing:
            channel.tell({"type": "stage", "stage": "stop_playing"})
        _stop(prepared.player)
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


def _stop(player: PlayScrabble) -> None:
    try:
        player.stop_playing()
    except GameOver:
        pass
    except BaseException as error:  # too late to be a fault, but its author should know
        print(fault_from(error).traceback, end="", file=sys.stderr)
    with suppress(Exception):
        sys.stdout.flush()
