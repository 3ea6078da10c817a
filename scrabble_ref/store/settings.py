"""What must be the same for all the games of one contest."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

import msgspec

from scrabble_ref.command_lines import flag
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_from
from scrabble_ref.words.dictionary import Provenance

Kind = Literal["check", "comparison", "grading", "tournament"]


@dataclass(frozen=True)
class Settings:
    kind: Kind
    rules: Rules
    dictionary: str
    """The word list's digest."""
    language: str
    isolation: str
    clock: str
    memory: int
    cores: int | None
    table: int
    """It is 1 where each entry plays alone, and apart from that only fixed rivals."""
    seed: int
    provenance: Provenance = field(default=Provenance(), compare=False)
    """Of the word list. A later run may come by the same words in another way."""

    def for_referee(self, *, on_one_core: bool = False) -> dict[str, Any]:
        """The keywords of a `Referee` for these games."""
        keywords = {name: getattr(self, name) for name in ("rules", "isolation", "clock", "memory")}
        return keywords | {"cores": 1 if on_one_core else self.cores}

    @property
    def measures_speed_up(self) -> bool:
        """Whether each entry also plays alone on one core."""
        return self.kind in ("check", "grading") and (self.cores or 1) > 1

    def flat(self) -> dict[str, Any]:
        """As JSON values."""
        values: dict[str, Any] = asdict(self) | {"seed": str(self.seed)}
        return dict(values.pop("rules"), **values)

    @classmethod
    def from_flat(cls, values: dict[str, Any]) -> "Settings":
        rules = {rule.name: values[rule.name] for rule in fields(Rules)}
        return msgspec.convert(values | {"rules": rules, "seed": seed_from(values["seed"])}, cls)

    def differences(self, stored: "Settings") -> list[str]:
        """Each setting that differs, named by its flag."""
        before, now = stored.flat(), self.flat()
        return [
            "the word list (--dictionary) is another one"
            if name == "dictionary"
            else f"{flag(name)} was {_shown(name, before[name])} and is now {_shown(name, value)}"
            for name, value in now.items()
            if value != before[name] and name != "provenance"
        ]


def _shown(name: str, value: object) -> str:
    if name == "memory" and isinstance(value, int):
        return f"{value / 2**20:g}MB"
    return "the default" if value is None else str(value)
