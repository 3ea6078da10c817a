"""Why an entry is set aside."""

from dataclasses import dataclass

from scrabble_ref.game.events import Fault

LONGEST_OUTPUT = 4000


@dataclass(frozen=True)
class Refusal(Fault):
    """A fault that keeps an entry from playing at all, with what the entry printed before it."""

    output: str = ""

    @classmethod
    def of(cls, fault: Fault | str, output: str = "") -> "Refusal":
        """Both ends of long output are kept: a compiler's cause comes first, and a crash's last."""
        output, half = output.strip("\n").rstrip(), LONGEST_OUTPUT // 2
        if len(output) > LONGEST_OUTPUT:
            output = f"{output[:half]}\n[…]\n{output[-half:]}"
        fault = Fault("import", fault) if isinstance(fault, str) else fault
        return cls(**vars(fault), output=output)

    def __str__(self) -> str:
        """All of it as one text, as JSON and a private report give it."""
        parts = {"Its traceback": self.traceback.rstrip(), "It printed": self.output}
        return self.message + "".join(
            f"\n{title}:\n{text}" for title, text in parts.items() if text
        )
