"""The keywords that `Tournament` and `Grading` share, turned into what a contest is given."""

from collections.abc import Mapping
from dataclasses import fields
from inspect import signature
from typing import Any, TypeVar

from scrabble_ref.contest.terms import Machines, Storage, Terms
from scrabble_ref.entries.policy import Policy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.presets import variant
from scrabble_ref.game.rules import Rules
from scrabble_ref.words.dictionary import Dictionary

T = TypeVar("T")


def from_keywords(who: str, given: Mapping[str, Any]) -> tuple[Terms, Machines, Storage]:
    """`given` is every argument of the constructor, by name."""
    words, rules, changes = given["dictionary"], given["rules"], given["rule_changes"]
    if not isinstance(words, Dictionary) or not isinstance(rules, Rules):
        raise ScrabbleError(
            f"{who} needs a Dictionary, as Dictionary.load gives, and any rules must be a Rules."
        )
    if unknown := set(changes) - {field.name for field in fields(Rules)}:
        raise TypeError(f"{who}() got an unexpected keyword argument {min(unknown)!r}")
    # In a grading, a marathon's racks are those of a table of two, as in `check`.
    table = given.get("table", 2)
    rules = variant(rules, words.language, table, given["preset"], given["blanks"], **changes)
    values = {**given, "rules": rules}

    def part(kind: type[T]) -> T:
        return kind(**{name: values[name] for name in signature(kind).parameters})

    values["policy"] = part(Policy)
    return part(Terms), part(Machines), part(Storage)
