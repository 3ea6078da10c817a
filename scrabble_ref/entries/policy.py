"""What a contest forbids its entries: the solver, other languages, or unlisted packages.

A `Policy` is applied twice, in the same words. Before any code runs, `screening` reads
an entry's imports, so that it is set aside with a reason. An import that the source does not show,
such as one of a computed name, is refused by the entry's `Modules` when it happens.
A confined process cannot read a forbidden solver at all: see `isolation.access`.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from scrabble_ref.errors import BadSetting

SOLVER = "scrabble_ref.solver"
_OBJECTION = f"This contest forbids the solver, {SOLVER}. Write a search of your own"
NO_SOLVER = f"{_OBJECTION}."
_CHAMPION = "scrabble_ref.players.champion"
"""It is built on the solver, and can be imported by this name from an installed wheel."""
_ALWAYS_ALLOWED = {*sys.stdlib_module_names, "__main__", "scrabble_ref"}


@dataclass(frozen=True)
class Policy:
    forbid_solver: bool = False
    forbid_other_languages: bool = False
    allowed_packages: Sequence[str] | None = None
    """By the names that import them. None allows all."""

    def __post_init__(self) -> None:
        for name in ("forbid_solver", "forbid_other_languages"):
            if not isinstance(value := getattr(self, name), bool):
                raise BadSetting(name, f"must be true or false, not {value!r}.")
        if self.allowed_packages is not None:
            object.__setattr__(self, "allowed_packages", _package_names(self.allowed_packages))

    def objection_to(self, module: str) -> str | None:
        """Why an entry may not import `module`, which is not one of its own. With no full stop."""
        is_solver = f"{module}.".startswith((f"{SOLVER}.", f"{_CHAMPION}."))
        if self.forbid_solver and is_solver:
            return _OBJECTION
        package = module.partition(".")[0]
        if self.allowed_packages is None or package in _ALWAYS_ALLOWED:
            return None
        if package in self.allowed_packages:
            return None
        allowed = ", ".join(["scrabble_ref", *self.allowed_packages])
        return (
            f"This contest does not allow the package {package}. "
            f"Use only your own files, {allowed} and the standard library"
        )


NO_POLICY = Policy()


def _package_names(names: object) -> tuple[str, ...]:
    if not isinstance(names, (list, tuple, set, frozenset)):
        raise BadSetting("allowed_packages", f'must be a list, such as ["numpy"], not {names!r}.')
    for name in names:
        if not (isinstance(name, str) and name.isidentifier()):
            raise BadSetting(
                "allowed_packages",
                f"holds {name!r}. Give each package by the one word that imports "
                'it, as in ["numpy", "sklearn"].',
            )
    return tuple(sorted(set(names)))
