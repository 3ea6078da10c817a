"""What each part of a mark is worth. A grading stores this, but no game depends on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scrabble_ref.errors import BadSetting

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
                raise BadSetting(
                    "points",
                    f"gives {name} {worth:g}. Give from 0 to {MOST_POINTS:,}, with at most two "
                    "decimals.",
                )
        if not self.total:
            raise BadSetting("points", "gives nothing any points. Add a line such as solved = 20.")
        if self.speed and not 0 < (self.speed_target or 0) < float("inf"):
            raise BadSetting(
                "points",
                "gives points for speed, so it needs the seconds for a board that earn them all, "
                "as in speed-target = 0.05.",
            )
        object.__setattr__(self, "against", {n: p for n, p in self.against.items() if p})

    @property
    def total(self) -> float:
        return round(sum(self._all().values()), 2)

    def _all(self) -> dict[str, float]:
        own = {"solved": self.solved, "concurrency": self.concurrency, "speed": self.speed}
        return own | {f"against.{rival}": worth for rival, worth in self.against.items()}

    def __str__(self) -> str:
        keys = self._all() | {"speed-target": self.speed_target or 0}
        return ", ".join(f"{key} = {value:.10g}" for key, value in keys.items() if value)


DEFAULT_POINTS = Points(solved=100)
