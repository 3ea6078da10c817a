"""Which course site a download is from, and whose each file is. Each site has a module here."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.collect.export import Uploads, open_export
from scrabble_ref.collect.sites import blackboard, brightspace, canvas, github, gradescope, moodle
from scrabble_ref.collect.sites.site import HandIn, Matches, Site
from scrabble_ref.errors import ScrabbleError

SITES = (
    moodle.SITE,
    blackboard.SITE,
    brightspace.SITE,
    gradescope.SITE,
    canvas.QUIZ,  # its paths would pass for an assignment's too
    canvas.ASSIGNMENT,
    github.CLASSROOM,
    github.CLASSROOM_50,
)
_MOST_WRAPPERS = 10


class Layout(NamedTuple):
    site: Site
    matches: Matches
    uploads: Uploads
    """By their paths from the folder that the site made."""
    strays: list[str]
    """The paths in the download of the files that are nobody's."""
    is_certain: bool


def hand_ins_in(uploads: Uploads, path: Path) -> tuple[Layout, list[HandIn]]:
    for layout in sorted(_layouts(uploads, path), key=lambda layout: not layout.is_certain):
        if hand_ins := layout.site.read(layout.matches, layout.uploads):
            for hand_in in hand_ins:
                if hand_in.earlier:  # the site lists every attempt, and the last one counts
                    _, hand_in.files = hand_in.earlier.popitem()
            return layout, hand_ins
    *others, last = sorted({site.name for site in SITES})
    raise ScrabbleError(
        f"{path} is not laid out as a download from {', '.join(others)} or {last}. Give the "
        "download as the site made it. If this is already a folder with one .py file, folder or "
        "zip for each entry, `scrabble-ref tournament` takes it as it is."
    )


def export_at(path: Path) -> tuple[Path, Site] | None:
    """The download that `path` is beyond doubt, or that is all that it holds, and its site."""
    if not (os.path.isdir(path) or (os.path.isfile(path) and path.suffix.lower() == ".zip")):
        return None
    # If it cannot be read, whoever reads it as an entry will say so.
    with suppress(ScrabbleError), open_export(path) as (uploads, _):
        for layout in _layouts(uploads, path):
            if layout.is_certain:
                return path, layout.site
        if len(uploads) == 1 and (only := next(iter(uploads))).lower().endswith(".zip"):
            return export_at(path / only)
    return None


def _layouts(everything: Uploads, path: Path) -> Iterator[Layout]:
    """Each site that accounts for most of the download, or of a folder that wraps it."""
    path = Path(os.path.abspath(path))
    folder = path.name if path.is_dir() else path.stem
    uploads, beside = everything, set[str]()
    for _ in range(_MOST_WRAPPERS):
        tops = set(map(_top, uploads))
        folders = [top for top in tops if top.endswith("/")]
        is_wrapped = folders == [f"{folder}/"]  # as when a zip is named after its one folder
        for site in SITES:
            slug = re.fullmatch(site.folder, folder) if site.folder else None
            if site.folder and (not slug or is_wrapped):
                continue
            pattern = re.compile(
                site.pattern.replace("{slug}", re.escape(slug[1] if slug else "")), re.S
            )
            matches = [(m, uploads[name]) for name in uploads if (m := pattern.fullmatch(name))]
            if not matches:
                continue
            known = {*(match.string for match, _ in matches), *site.claimed(matches, uploads)}
            known |= uploads.keys() & site.adds
            strays = tops - set(map(_top, known))
            if len(strays) <= len(tops) / 2:
                has_entries = any(n.lower().endswith(("/", ".py", ".zip")) for n in strays | beside)
                paths = everything.keys() - {uploads[name].path for name in known}
                is_certain = not has_entries and site.is_distinctive(matches)
                yield Layout(site, matches, uploads, sorted(paths), is_certain)
        if len(folders) != 1:
            return
        [inner] = folders
        folder, beside = inner.removesuffix("/"), beside | tops - {inner}
        uploads = {n.removeprefix(inner): u for n, u in uploads.items() if n.startswith(inner)}


def _top(name: str) -> str:
    top, slash, _ = name.partition("/")
    return top + slash
