"""Moving a file by copying it, for a Python player whose kernel lets it do no better.

The first Landlock answers EXDEV to every move between folders. As a rule the supervisor makes those
moves instead. Where it cannot, `mv` and `shutil.move` fall back on a copy, and so may `os.rename`.
"""

import errno
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path


def fall_back_on_copying() -> None:
    for name in ("rename", "replace"):  # pathlib calls these too
        setattr(os, name, partial(_move, getattr(os, name)))


def _move(rename: Callable[..., None], src: str, dst: str, **folders: int | None) -> None:
    try:
        return rename(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or any(folders.values()):
            raise
    source, target = Path(os.fsdecode(src)), Path(os.fsdecode(dst))
    # By way of a name beside the target, so that the target is replaced at once or not at all.
    copy = target.with_name(os.urandom(8).hex())
    try:
        _copy(source, copy)
        rename(copy, target)
    finally:
        _remove(copy)
    return _remove(source)


def _copy(source: Path, copy: Path) -> None:
    """Each file is made with its permissions, as they cannot be set afterwards here."""
    if source.is_symlink():
        copy.symlink_to(source.readlink())
    elif source.is_dir():
        copy.mkdir()
        for child in source.iterdir():
            _copy(child, copy / child.name)
    else:
        with open(copy, "xb", opener=partial(os.open, mode=source.stat().st_mode)) as stream:
            stream.write(source.read_bytes())


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
