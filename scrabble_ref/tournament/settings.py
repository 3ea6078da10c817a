"""What must be the same for all the games of one tournament or grading."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from scrabble_ref.game.game_log import rules_from
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_from


@dataclass(frozen=True)
class Settings:
    rules: Rules
    dictionary: str
    """The word list's digest."""
    language: str
    isolation: str
    clock: str
    memory: int
    table: int
    """It is 1 in a grading, where each entry plays alone, and apart from that only fixed rivals."""
    seed: int

    @property
    def is_grading(self) -> bool:
        return self.table == 1

    @property
    def kind(self) -> str:
        return "grading" if self.is_grading else "tournament"

    def flat(self) -> dict[str, Any]:
        """As JSON values."""
        values: dict[str, Any] = asdict(self) | {"seed": str(self.seed)}
        return dict(values.pop("rules"), **values)

    @classmethod
    def from_flat(cls, values: dict[str, Any]) -> "Settings":
        values = values | {"seed": seed_from(values["seed"])}
        kinds = {field.name: field.type for field in fields(cls) if field.name != "rules"}
        if any(type(values[name]) is not kind for name, kind in kinds.items()):
            raise ValueError("a setting has the wrong type")
        return cls(rules_from(values), **{name: values[name] for name in kinds})

    def differences(self, stored: "Settings") -> list[str]:
        """Each setting that differs, named by its flag."""
        before, now = stored.flat(), self.flat()
        return [
            "the word list (--dictionary) is another one"
            if name == "dictionary"
            else f"{flag(name)} was {_shown(name, before[name])} and is now {_shown(name, value)}"
            for name, value in now.items()
            if value != before[name]
        ]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _shown(name: str, value: object) -> str:
    if name == "memory" and isinstance(value, int):
        return f"{value / 2**20:g}MB"
    return "the default" if value is None else str(value)
