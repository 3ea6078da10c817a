"""Which of an entry's files its code may use, so that they must keep their names and places.

Where there is no telling, the answer is yes: that only leaves a file as it was handed in.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from scrabble_ref.decoding import decode
from scrabble_ref.entries.files import MANIFEST, Files, python_in
from scrabble_ref.entries.imports import Source, is_test, scan

_NEVER_RUN = (".md", ".rst", ".txt", ".pdf", ".doc", ".docx", ".html", ".ipynb", ".zip", ".log")
_PICKLES = (".pkl", ".pickle")
_MOST_SEARCHED = 2**28


class BoundedSearch:
    """Thousands of names in megabytes of text would take minutes, so at last all count as found."""

    def __init__(self, text: bytes) -> None:
        self._text, self._budget = text, _MOST_SEARCHED

    def finds(self, name: str, after: bytes = b"") -> bool:
        """`after` is a pattern that must follow the name."""
        self._budget -= len(self._text)
        pattern = re.escape(name.encode(errors="replace")) + after
        return self._budget < 0 or re.search(pattern, self._text) is not None


class Mentions:
    """`name in mentions` says whether the code spells that name out."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __contains__(self, name: str) -> bool:
        # As (?<!\w)name(?!\w), but a pattern that begins with plain text is much quicker.
        length = len(name.encode(errors="replace"))
        return self._text.finds(name, rb"(?<!\w(?s:.{%d}))(?!\w)" % length)

    def may_open(self, name: str) -> bool:
        """Also as `f"words{n}.txt"` and `"words*"` may open words2.txt, or a list may name it."""
        return (
            any(name[:end] in self._beginnings for end in range(2, len(name) + 1))
            or PurePosixPath(name).stem in self
            or ("." in name and self._data.finds(name))
        )

    @cached_property
    def _sources(self) -> list[Source]:
        """A test counts only if other code imports it."""
        code = python_in(self._files)
        sources = [scan(code[path]) for path in code if not is_test(path)]
        used = {part for s in sources for found in s.imports for part in found.name.split(".")}
        return sources + [
            scan(code[p]) for p in code if is_test(p) and PurePosixPath(p).stem in used
        ]

    @cached_property
    def _beginnings(self) -> set[str]:
        strings = (unicodedata.normalize("NFC", s[:1000]) for c in self._sources for s in c.strings)
        steps = (step for string in strings for step in re.split(r"[/\\]", string, maxsplit=20))
        return {re.split(r"[*?\[{%]", step, maxsplit=1)[0] for step in steps}

    @cached_property
    def _data(self) -> BoundedSearch:
        named = (p for p in self._files if p.rpartition("/")[2] in self._beginnings)
        return BoundedSearch(b"\n".join(self._files[path].content for path in named))

    @cached_property
    def _text(self) -> BoundedSearch:
        text = unicodedata.normalize("NFC", "\n".join(self._texts()))
        return BoundedSearch(text.encode(errors="replace"))

    def _texts(self) -> Iterator[str]:
        for source in self._sources:
            yield from (found.name for found in source.imports)
            # A string with a space in it, such as an author's name, is seldom a file's.
            yield from (s for s in source.strings if " " not in s or re.search(r"/|\.\w+$", s))
        names = {path: path.rpartition("/")[2] for path in self._files}
        # Other code can run only if a manifest starts it, or the Python does.
        runs_all = not self._sources or any(name.lower() == MANIFEST for name in names.values())
        for path, name in names.items():
            content, lower = self._files[path].content, name.lower()
            is_text = b"\0" not in content and not lower.endswith((".py", *_NEVER_RUN))
            is_code = (is_text or name == "CMakeLists.txt") and (
                runs_all or name in self._beginnings
            )
            if lower.startswith(MANIFEST):
                yield decode(content)[0]
            elif is_code or lower.endswith(_PICKLES):  # a pickle names the modules of its classes
                yield content.decode(errors="replace")
