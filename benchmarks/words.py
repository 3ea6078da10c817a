"""Time and peak memory of reading a word list. Needs Linux or macOS.

With no arguments, it measures how they grow with the list's size. With `--against`, it compares
this checkout with another, on the bundled lists and on any files given.
"""

import argparse
import itertools
import os
import statistics
import string
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import report

HERE = Path(__file__).resolve().parents[1]
SIZES = (100_000, 400_000, 1_600_000)
SHAPES = {"plain": ("", "{}\n"), "CSV": ("word,count\n", "{},7\n")}
POLISH = Path("/usr/share/dict/polish")

# It uses only public names, so that any checkout can run it.
LOAD = """
import resource, sys, time
from scrabble_ref import Dictionary

def timed(name):
    started = time.process_time()
    Dictionary.load(name)
    return time.process_time() - started

def peak():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20

imports, before = timed("tiny.txt") if sys.argv[2:] else 0, peak()
print(imports, timed(sys.argv[1]), peak() - before)
"""


class Cost(NamedTuple):
    imports: float
    """The CPU seconds of a first load of two words, which imports what files need."""
    seconds: float
    megabytes: float


def load_afresh(name: str | Path, checkout: Path = HERE) -> Cost:
    """A process has only one peak, and keeps a bundled list, so each load gets its own."""
    command = [sys.executable, "-c", LOAD, name, *(["file"] if isinstance(name, Path) else [])]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiny.txt").write_text("cat\ndog\n", encoding="ascii")
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        printed = subprocess.check_output(command, cwd=folder, env=environment)
    return Cost(*map(float, printed.split()))


def compare(other: Path, files: list[Path], repeats: int) -> None:
    # A checkout from before the clean list has only the full one to set against it.
    has_clean = (other / "dictionaries" / "english-clean-omits.txt").exists()
    for name in ("english", "english-clean", *files):
        their_name = "english" if name == "english-clean" and not has_clean else name
        # They take turns, so that a change in the machine's load falls on both.
        pairs = [(load_afresh(name), load_afresh(their_name, other)) for _ in range(repeats)]
        label = Path(name).name
        side_by_side(label, [(ours.seconds, theirs.seconds) for ours, theirs in pairs])
        if name in files:
            cold = [(a.imports + a.seconds, b.imports + b.seconds) for a, b in pairs]
            side_by_side(f"{label}, with its imports", cold)


def side_by_side(figure: str, pairs: list[tuple[float, float]]) -> None:
    ours, theirs = (1000 * statistics.median(side) for side in zip(*pairs, strict=True))
    measured = f"{ours:.0f} ms against {theirs:.0f} ms, {ours / theirs:.2f} times"
    report(figure, measured, "no slower", ours <= theirs)


def growth(shape: str, path: Path) -> None:
    header, line = SHAPES[shape]
    costs = []
    for size in SIZES:
        words = map("".join, itertools.product(string.ascii_lowercase, repeat=8))
        with path.open("w", encoding="ascii") as file:
            file.write(header)
            file.writelines(map(line.format, itertools.islice(words, size)))
        _, time, memory = load_afresh(path)
        report(f"{shape}, {size:,} words", f"{time:.2f} s, {memory:.0f} MB")
        costs.append((time / size, memory / size))
    for what, small, large in zip(("time", "memory"), costs[0], costs[-1], strict=True):
        ratio = large / small
        report(f"{shape}, {what} a word: largest / smallest", f"{ratio:.2f}", "under 2", ratio < 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE")
    given = parser.parse_args()
    if given.against or given.files:
        if not (given.against and (given.against / "scrabble_ref").is_dir()):
            parser.error("--against needs a folder that holds scrabble_ref/")
        compare(given.against.resolve(), [file.resolve() for file in given.files], given.repeats)
        return
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            growth(shape, Path(folder) / "list")
    if POLISH.is_file():
        _, time, memory = load_afresh(POLISH)
        report("Debian's wpolish", f"{time:.2f} s, {memory:.0f} MB")


if __name__ == "__main__":
    main()
