"""Time and peak memory of reading a word list, against its size. Needs Linux or macOS."""

import itertools
import resource
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from common import report, seconds

from scrabble_ref import Dictionary

SIZES = (100_000, 400_000, 1_600_000)
SHAPES = {"plain": ("", "{}\n"), "CSV": ("word,count\n", "{},7\n")}
POLISH = Path("/usr/share/dict/polish")


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def load_here(path: str) -> None:
    before = peak_megabytes()
    print(seconds(lambda: Dictionary.load(path)), peak_megabytes() - before)


def load_afresh(path: Path) -> tuple[float, float]:
    """A process has only one peak, so each list gets a process of its own."""
    printed = subprocess.check_output([sys.executable, __file__, str(path)], text=True)
    time, memory = map(float, printed.split())
    return time, memory


def growth(shape: str, path: Path) -> None:
    header, line = SHAPES[shape]
    costs = []
    for size in SIZES:
        words = map("".join, itertools.product(string.ascii_lowercase, repeat=8))
        with path.open("w", encoding="ascii") as file:
            file.write(header)
            file.writelines(map(line.format, itertools.islice(words, size)))
        time, memory = load_afresh(path)
        report(f"{shape}, {size:,} words", f"{time:.2f} s, {memory:.0f} MB")
        costs.append((time / size, memory / size))
    for what, small, large in zip(("time", "memory"), costs[0], costs[-1], strict=True):
        ratio = large / small
        report(f"{shape}, {what} a word: largest / smallest", f"{ratio:.2f}", "under 2", ratio < 2)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            growth(shape, Path(folder) / "list")
    if POLISH.is_file():
        time, memory = load_afresh(POLISH)
        report("Debian's wpolish", f"{time:.2f} s, {memory:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        load_here(sys.argv[1])
    else:
        main()
