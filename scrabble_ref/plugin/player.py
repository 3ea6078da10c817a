"""The class that players subclass."""

from abc import ABC, abstractmethod

from scrabble_ref.plugin.seat import Seat
from scrabble_ref.words.dictionary import Dictionary


class PlayScrabble(ABC):
    """A player. It is made with no arguments, and every game starts from a clean one."""

    def set_dictionary(self, dictionary: Dictionary) -> None:  # noqa: B027 - optional
        """Build indexes here, before the clock starts."""

    @abstractmethod
    def start_competition(self, seat: Seat) -> None:
        """Play one whole game: submit boards, and take new tiles from `seat.queue`."""

    def stop_playing(self) -> None:  # noqa: B027 - optional
        """Tidy up after the game, within a quarter of a second."""
