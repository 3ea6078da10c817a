"""The one error that callers catch."""


class ScrabbleError(Exception):
    """Something that the caller can mend. A player's fault is an event, never this."""
