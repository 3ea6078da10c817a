"""Making downloads, and collecting them as a teacher does."""

import csv
import io
import zipfile
from pathlib import Path

from scrabble_ref.contest.intake import take_in
from tests.commands import run

PLAYER = "from scrabble_ref import player\n\n@player\ndef play(turn):\n    return None\n"
NEWER = PLAYER + "# newer\n"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(files, folder):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def collect(files, *flags, output="entries", status=0):
    """`files` is what the zip holds, or the path of a download."""
    if isinstance(files, dict):
        Path("export.zip").write_bytes(zipped(files))
        files = "export.zip"
    return run("collect", files, "-o", output, "--roster", "roster.csv", *flags, status=status)


def roster(separator=","):
    with open("roster.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def aliases(by="id"):
    return {row[by]: row["entry"] for row in roster()}


def save(text, encoding="utf-8"):
    Path("roster.csv").write_bytes(text.encode(encoding))


def edit_roster(old, new):
    text = Path("roster.csv").read_bytes().decode()
    assert old in text
    save(text.replace(old, new))


def files_in(folder):
    paths = (p for p in Path(folder).rglob("*") if p.is_file() and p.name != ".collected.json")
    return {p.relative_to(folder).as_posix(): p.read_bytes().decode("latin-1") for p in paths}


def entries(folder="entries"):
    """The files of each entry, by id."""
    return {id: files_in(Path(folder, alias)) for id, alias in aliases().items()}


def taken_in(folder="entries"):
    """What a tournament makes of each entry, by id."""
    found = take_in(folder).entries
    return {id: found[alias] for id, alias in aliases().items() if alias in found}


def ada(files):
    """Ada's hand-in on Canvas, whose id is 1001."""
    return {f"ashgroveada_1001_{50001 + n}_{name}": files[name] for n, name in enumerate(files)}


def signed(who):
    """A player by which its author can be told."""
    return f"{PLAYER}# {who!a}\n"


def moodle(people):
    return {
        f"{name}_{id}_assignsubmission_file/player.py": signed(id) for id, name in people.items()
    }


def canvas(people):
    return {f"{name}_{id}_{90000 + id}_player.py": signed(id) for id, name in people.items()}


def gradescope(people):
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: {name!r}\n    :sid: '{id}'\n"
        for n, (id, name) in enumerate(people.items())
    )
    players = {f"submission_{n}/player.py": signed(id) for n, id in enumerate(people)}
    return players | {"submission_metadata.yml": metadata}
