"""The launchers that a referee keeps warm between games."""

import pickle
import threading
from functools import cached_property

from scrabble_ref.isolation import machine
from scrabble_ref.isolation.home import Terms
from scrabble_ref.isolation.peer import Launcher
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.parcel import pack
from scrabble_ref.words.dictionary import Dictionary, build_index

KEPT_WARM = 12
"""Each warm template holds a dictionary, so a large field must not keep one for every entry."""


class Pool:
    def __init__(self, dictionary: Dictionary, memory: int) -> None:
        self._dictionary = dictionary
        self._memory = memory
        self._idle: dict[Entry, Launcher] = {}  # the longest idle first
        self._lock = threading.Lock()

    @cached_property
    def _terms(self) -> Terms:
        words = "\n".join([*self._dictionary, ""]).encode()
        build_index(self._dictionary)  # once, for all players
        return Terms(words, pickle.dumps(self._dictionary), self._dictionary.language, self._memory)

    def borrow(self, entry: Entry) -> Launcher:
        with self._lock:
            if entry in self._idle:
                return self._idle.pop(entry)
            terms = self._terms
            if warning := machine.shortcomings():
                machine.say_once(warning)
        if machine.is_contest_platform():
            from scrabble_ref.isolation.linux.templates import TemplateLauncher

            return TemplateLauncher(pack(entry), terms)
        from scrabble_ref.isolation.fresh import FreshLauncher

        return FreshLauncher(pack(entry), terms)

    def give_back(self, entry: Entry, launcher: Launcher) -> None:
        with self._lock:
            surplus = [self._idle.pop(entry)] if entry in self._idle else []
            self._idle[entry] = launcher
        for twin in surplus:
            twin.close()

    def trim(self, keep: int) -> None:
        with self._lock:
            stale = list(self._idle)[: max(0, len(self._idle) - keep)]
            launchers = [self._idle.pop(entry) for entry in stale]
        for launcher in launchers:
            launcher.close()
