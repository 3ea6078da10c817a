"""What `scrabble-ref collect` costs as the class grows, and with bad files. Needs Linux or macOS.

The whole command is timed. Each class is collected with a class list as its roster, which is the
most work to match, and then again with a new hand-in from everybody.
"""

import io
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from common import report

from scrabble_ref.bundled import bundled

PLAYER = (bundled("players") / "incremental.py").read_text(encoding="utf-8")
PATHS: dict[str, Callable[[int, str, str], str]] = {
    "Moodle": lambda id, first, last: f"{first} {last}_{id}_assignsubmission_file/work.zip",
    "Canvas": lambda id, first, last: f"{(last + first).lower()}_{id}_{id + 900_000}_work.zip",
}


def zipped(files: dict[str, str | bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def collect(home: str) -> tuple[float, float]:
    """The seconds and the peak megabytes."""
    command = [sys.executable, "-m", "scrabble_ref", "collect", "download.zip", "-o", "entries"]
    # The peak of a process starts at its parent's, so a small one comes between.
    launcher = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    os.sync()
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", launcher, *command], cwd=home)
    return time.perf_counter() - started, int(peak) / 2 ** (20 if sys.platform == "darwin" else 10)


def cost_of_class(site: str, size: int) -> tuple[float, float]:
    rng = random.Random(size)
    words = ["".join(rng.choices(string.ascii_lowercase, k=7)).title() for _ in range(2 * size)]
    people = list(zip(range(1000, 1000 + size), words[::2], words[1::2], strict=True))
    with tempfile.TemporaryDirectory() as home:
        rows = [f",{2026 * 10**4 + id},{first} {last}\n" for id, first, last in people]
        Path(home, "roster.csv").write_text("".join(["entry,id,name\n", *rows]))
        costs = []
        for version in (1, 2):
            download = {
                PATHS[site](*who): zipped(
                    {"player.py": f"{PLAYER}# {who[0]} {version}\n", "a.md": ""}
                )
                for who in people
            }
            Path(home, "download.zip").write_bytes(zipped({**download}))
            costs.append(collect(home))
        assert len(os.listdir(Path(home, "entries"))) == size
    return sum(seconds for seconds, _ in costs), max(peak for _, peak in costs)


def cost_of_bad_files() -> tuple[float, float]:
    """One hand-in past each limit, in a class of 30."""
    bad: list[dict[str, str | bytes]] = [
        {"player.toml": ".".join("a" * 20_000) + " = 1"},
        {"a/" * 25_000 + "x.txt": ""},
        {f"{n}/" + "a/" * 60 + "x.txt": "" for n in range(4000)},
        {f"{n}.txt": "" for n in range(6000)},
        {f".venv/{n}": "" for n in range(250_000)},
        {"data.bin": bytes(200 * 2**20)},
        {"table.py": "x = [" + "1," * 10**7 + "]"},
    ]
    uploads = [zipped({"player.py": PLAYER, **files}) for files in bad + [{}] * 22]
    many = zipped({"data.bin": bytes(90 * 2**20)})
    uploads.append(zipped({f"{n}.zip": many for n in range(20)}))
    with tempfile.TemporaryDirectory() as home:
        download = {PATHS["Moodle"](n, "Student", f"No{n}"): u for n, u in enumerate(uploads)}
        Path(home, "download.zip").write_bytes(zipped({**download}))
        cost = collect(home)
        assert len(list(Path(home).glob("entries/*/SET-ASIDE.txt"))) == len(bad) + 1
    return cost


def main() -> None:
    for site in PATHS:
        before, large, after = (cost_of_class(site, size) for size in (300, 3000, 300))
        for at, (what, unit) in enumerate([("time", "s"), ("memory", "MB")]):
            small = statistics.mean([before[at], after[at]])
            measured = f"{large[at] / small:.1f} times ({large[at]:.1f} {unit} against {small:.1f})"
            figure = f"{site}, 3,000 students against 300, {what}"
            report(figure, measured, "at most 12", large[at] <= 12 * small)
    seconds, peak = cost_of_bad_files()
    measured, met = f"{seconds:.1f} s, {peak:.0f} MB", seconds <= 20 and peak <= 2048
    report("A class with eight hand-ins past the limits", measured, "20 s, 2 GB", met)


if __name__ == "__main__":
    main()
