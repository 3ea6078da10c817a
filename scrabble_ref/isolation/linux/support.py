"""What Landlock and the seccomp filter were seen to do on this machine."""

from typing import NamedTuple

from scrabble_ref.isolation.linux import landlock, seccomp


class Support(NamedTuple):
    version: int = 0
    """Of Landlock's ABI, or 0 if it cannot be used."""
    hides_files: bool = False
    stops_truncation: bool = False
    refusal: str = ""
    """The error, if the kernel has Landlock and would not apply it."""
    ungrantable: str = ""
    """A folder that players need, and that stayed closed although it was granted."""
    filters: bool = False
    listens: bool = False
    """The filter can refer calls to the supervisor."""

    @property
    def denies_moves(self) -> bool:
        """The first Landlock lets no file move to another folder, whatever has been granted."""
        return self.hides_files and self.version < landlock.MOVES_SINCE

    def apply_filter(self) -> int | None:
        """To the calling thread. Return its listener, if it has one."""
        return seccomp.restrict(
            listen=self.listens,
            truncation=self.hides_files and self.version < landlock.TRUNCATION_SINCE,
            moves=self.denies_moves,
        )
