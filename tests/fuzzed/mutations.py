"""Hypothesis strategies that damage good input a little."""

import copy

from hypothesis import strategies as st

ODD_VALUES = [
    *(None, True, 0, -1, 10**400, 1e308, float("nan"), float("inf")),
    *("", "ada", "A", "ß", "中", "\ud800", "\x1b[2J", "\n", "[/bold]"),
    *([], {}, [[]], [0, 0], [[0, 0, "A"]], ["ada", "ada"]),
]


@st.composite
def damaged(draw, records):
    """A list of JSON objects, with up to three parts replaced, removed or repeated."""
    records = copy.deepcopy(records)
    for _ in range(draw(st.integers(0, 3))):
        holder, key = draw(st.sampled_from(list(_places(records))))
        change = draw(st.sampled_from(["replace", "replace", "remove", "repeat"]))
        if change == "remove":
            del holder[key]
        elif change == "repeat" and isinstance(holder, list):
            holder.insert(draw(st.integers(0, len(holder))), copy.deepcopy(holder[key]))
        else:
            holder[key] = copy.deepcopy(draw(st.sampled_from(ODD_VALUES)))
        if not records:
            break
    return records


def _places(value):
    if isinstance(value, (list, dict)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
