"""What each part of a mark is worth. A grading stores this, but no game depends on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from scrabble_ref.errors import ScrabbleError

MOST_POINTS = 10_000


@dataclass(frozen=True)
class Points:
    solved: float = 0
    concurrency: float = 0
    speed: float = 0
    speed_target: float | None = None
    """The seconds for a board that earn all the points for speed."""
    against: Mapping[str, float] = field(default_factory=dict)
    """By each rival's own name."""

    def __post_init__(self) -> None:
        for name, worth in self._all().items():
            if not (0 <= worth <= MOST_POINTS and round(worth, 2) == worth):
                raise ScrabbleError(
                    f"under [points], {name} is {worth:g}. Give from 0 to {MOST_POINTS:,}, with at "
                    "most two decimals."
                )
        if not self.total:
            raise ScrabbleError("nothing under [points] has any. Add a line such as solved = 20.")
        has_target = 0 < (self.speed_target or 0) < float("inf")
        if (self.speed and not has_target) or (self.speed_target is not None and not self.speed):
            raise ScrabbleError(
                "under [points], speed goes with the seconds for a board that earn it all. Give "
                "both, as in speed = 5 and speed-target = 0.05, or neither."
            )
        object.__setattr__(self, "against", {n: p for n, p in self.against.items() if p})

    @property
    def total(self) -> float:
        return round(sum(self._all().values()), 2)

    def require_rivals(self, present: Collection[str]) -> None:
        if missing := sorted(self.against.keys() - set(present)):
            raise ScrabbleError(
                f"There are points against {missing[0]}, and no such rival. Put {missing[0]}.py "
                "beside the contest file, or give it to `grade` with --against."
            )

    def _all(self) -> dict[str, float]:
        own = {"solved": self.solved, "concurrency": self.concurrency, "speed": self.speed}
        return own | {f"against.{rival}": worth for rival, worth in self.against.items()}

    def __str__(self) -> str:
        keys = self._all() | {"speed-target": self.speed_target or 0}
        return ", ".join(f"{key} = {value:.10g}" for key, value in keys.items() if value)


DEFAULT_POINTS = Points(solved=100)
