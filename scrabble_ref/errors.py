"""The one error that callers catch."""

from collections.abc import Collection


class ScrabbleError(Exception):
    """Something that the caller can mend. A player's fault is an event, never this."""

    def __init__(self, message: str, *, settings: Collection[str] = ()) -> None:
        super().__init__(message)
        self.settings = settings
        """The keywords that may be to blame, so that a command can say where they were set."""


class BadSetting(ScrabbleError):
    """A keyword has a value that will not do. A file may spell the keyword another way."""

    def __init__(self, name: str, problem: str, *related: str) -> None:
        super().__init__(f"{name} {problem}", settings=(name, *related))
        self.name = name
        self.problem = problem

    def __reduce__(self) -> tuple[object, ...]:
        return BadSetting, (self.name, self.problem), vars(self)


def require_count(name: str, value: object, *, least: int) -> None:
    if type(value) is not int or value < least:
        raise BadSetting(name, f"must be a whole number, {least} or more, not {value!r}.")
