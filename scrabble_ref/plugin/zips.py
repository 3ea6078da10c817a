"""Reading a zipped entry into memory, within limits."""

import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.plugin.gather import File, Files, check_size, is_clutter

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


def read_zip(path: Path) -> Files:
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = _wanted(archive, path.name)
                # zipfile stops at a member's stated size, so the stated sizes bound the work.
                check_size(path.name, len(members), sum(m.file_size for m in members.values()))
                return {name: _read(archive, member) for name, member in members.items()}
        except (*_DAMAGE, OSError) as error:
            cause = "it has a password" if "encrypted" in str(error) else str(error)
            raise ScrabbleError(f"{path.name} cannot be unzipped: {cause}. Zip it again.") from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    with archive.open(member) as stream:
        return File(stream.read(member.file_size + 1), bool(member.external_attr >> 16 & 0o100))


def _wanted(archive: zipfile.ZipFile, label: str) -> dict[str, zipfile.ZipInfo]:
    members = {_path_of(member, label): member for member in archive.infolist()}
    markers = [path for path in members if path.name == "pyvenv.cfg"]
    markers += [path.parent for path in members if path.parent.name == "conda-meta"]
    venvs = {marker.parent for marker in markers if marker.parent.name}
    wanted = {
        path: member
        for path, member in members.items()
        if path.name
        and not member.filename.endswith(("/", "\\"))
        and not stat.S_ISLNK(member.external_attr >> 16)
        and not any(map(is_clutter, path.parts))
        and venvs.isdisjoint(path.parents)
    }
    for path, member in wanted.items():
        if any(parent in wanted for parent in path.parents):
            raise ValueError(f"{path} lies inside a file")
        if max(len(part.encode()) for part in path.parts) > 255 or len(str(path)) > 800:
            raise ValueError("a file in it has too long a name")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it does not use the usual compression, deflate")
    return {str(path): member for path, member in wanted.items()}


def _path_of(member: zipfile.ZipInfo, label: str) -> PurePosixPath:
    name = member.filename.replace("\\", "/")  # some Windows tools write backslashes
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(name).drive:
        raise ScrabbleError(
            f"{label} is refused: {name} would escape its folder. Zip the entry's own files only."
        )
    return path
