"""What a contest is given beside its players: its terms, its machines and its storage."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from scrabble_ref.entries.policy import NO_POLICY, Policy
from scrabble_ref.errors import BadSetting, require_count
from scrabble_ref.game.presets import variant
from scrabble_ref.game.rules import Rules
from scrabble_ref.words.dictionary import Dictionary

TOURNAMENT_RULES = Rules(deal="mirrored", round_timeout=1.0)


@dataclass(frozen=True)
class Terms:
    """What every game is played under. A `contest.toml` can give all of it but the seed."""

    dictionary: Dictionary
    rules: Rules = TOURNAMENT_RULES
    isolation: str = "process"
    clock: str | None = None
    memory: int | str | None = None
    policy: Policy = NO_POLICY
    seed: int | str | None = None
    cores: int | None = None

    def keywords(self) -> dict[str, Any]:
        """As `Tournament` takes them."""
        keywords = vars(self) | vars(self.policy)
        del keywords["policy"]
        return keywords


@dataclass(frozen=True)
class Machines:
    """Where the games are played."""

    workers: int | None = None
    cluster: str | None = None
    unconfined: bool = False
    """Whether a folder of entries may run where they cannot be kept from the user's files."""

    def __post_init__(self) -> None:
        if not isinstance(self.unconfined, bool):
            raise BadSetting("unconfined", f"must be true or false, not {self.unconfined!r}.")
        if self.workers is not None:
            require_count("workers", self.workers, least=1)


@dataclass(frozen=True)
class Storage:
    """The database, if there is to be a file, and whose games in it are to be played again."""

    db: str | os.PathLike[str] | None = None
    replay: Iterable[str] = ()
    replay_changed: bool = False

    @property
    def exists(self) -> bool:
        return self.db is not None and os.path.exists(self.db)


def given_for(kind: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that are fields of this dataclass, and are not None."""
    return {f.name: values[f.name] for f in fields(kind) if values.get(f.name) is not None}


def rules_from(
    values: Mapping[str, Any], language: str, table: int = 2, base: Rules = TOURNAMENT_RULES
) -> Rules:
    """`base`, changed by any `preset`, `blanks` and single rules among the values."""
    preset, blanks = values.get("preset"), bool(values.get("blanks"))
    return variant(base, language, table, preset, blanks, **given_for(Rules, values))


def terms_from(values: Mapping[str, Any], dictionary: Dictionary, table: int = 2) -> Terms:
    """The terms that flags give, or the `values` of a contest file."""
    rules = rules_from(values, dictionary.language, table)
    return replace(Terms(dictionary, rules), **given_for(Terms, {**values, "dictionary": None}))
