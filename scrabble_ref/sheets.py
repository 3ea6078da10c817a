"""Somebody else's CSV file, in which we read and fill a few cells and keep every other byte.

`csv` would forget how each cell was quoted and each line ended, so cells are kept as they were
written. What cannot be read for certain is refused, with its row as a spreadsheet numbers it.
"""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.spreadsheets import as_text, from_text

MOST_BYTES = 10 * 2**20
MOST_ROWS = 100_000
MOST_COLUMNS = 1000

_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
_QUOTED = r' *"(?:[^"]|"")*+" *'
_SAVE_AS_UTF8 = 'Save it from your spreadsheet as "CSV UTF-8".'
_LEGACY = "Windows-1252"
_CERTAIN = {*map(chr, range(0x80)), *"\N{NO-BREAK SPACE}ÁÂÄÇÉËÍÎÓÔÖÚÜÝßáâäçéëíîóôöúüý"}
"""A file that is no Unicode does not say what it is. These are the same in Windows-1250 too."""


@dataclass(eq=False)
class Line:
    number: int
    cells: list[str]
    """As they are written, with their quotes."""
    end: str

    def __getitem__(self, place: int) -> str:
        cell = "".join(self.cells[place : place + 1]).strip()
        if re.fullmatch(_QUOTED, cell):
            cell = cell[1:-1].replace('""', '"')
        return from_text(unicodedata.normalize("NFC", cell).strip())

    def values(self) -> list[str]:
        return [self[place] for place in range(len(self.cells))]


class NoHeader(ScrabbleError):
    """No row is the header that was asked for."""


def has_headings(*headings: str) -> Callable[[Line], bool]:
    """Give them in lower case."""
    return lambda line: {value.lower() for value in line.values()}.issuperset(headings)


class Sheet:
    def __init__(
        self,
        data: bytes,
        label: str,
        is_header: Callable[[Line], object],
        has_full_rows: bool = False,
    ) -> None:
        """A program writes every cell of a row. People may leave out the last ones."""
        if len(data) > MOST_BYTES:
            raise ScrabbleError(f"{label} is too large: it may hold {MOST_BYTES // 2**20} MB.")
        self._label = label
        text, self._encoding = _decoded(data)
        self._mark = _BOM * text.startswith(_BOM)
        self._was_ascii = data.isascii()
        self._separator, self._lines, self.header = self._split(text.removeprefix(_BOM), is_header)
        self._fewest_separators = max(2, (len(self.header.cells) - 1) * has_full_rows)
        self._places = {h.lower(): n for n, h in reversed([*enumerate(self.header.values())])}
        self.rows = [line for line in self._lines[self.header.number :] if any(line.values())]
        """Those below the header that are not blank."""
        for line in self._lines:
            self._check(line)
        self._width = max(len(line.cells) for line in (self.header, *self.rows))

    def get(self, row: Line, heading: str) -> str:
        return row[self._places[heading]] if heading in self._places else ""

    def put(self, row: Line, heading: str, value: str) -> None:
        """A column that is missing is added at the end."""
        if self.get(row, heading) == value:
            return
        if heading not in self._places:
            self._places[heading] = self._width
            self.write(self.header, self._width, heading)
            self._width += 1
        self.write(row, self._places[heading], value)

    def add_row(self) -> Line:
        last = self._lines[-1]
        last.end = last.end or self.header.end or "\r\n"
        self._lines.append(Line(last.number + 1, [""] * self._width, last.end))
        self.rows.append(self._lines[-1])
        return self._lines[-1]

    def to_bytes(self) -> bytes:
        text = "".join(self._separator.join(line.cells) + line.end for line in self._lines)
        # Without the mark, Excel garbles accents.
        mark = _BOM if self._was_ascii and not text.isascii() else self._mark
        return (mark + text).encode(self._encoding, "replace")

    def write(self, line: Line, place: int, value: str) -> None:
        if self._encoding == _LEGACY and not _CERTAIN.issuperset(value):
            raise ScrabbleError(
                f"{self._label}, row {line.number}: {value} cannot be written for certain in the "
                f"file's encoding, {_LEGACY}. {_SAVE_AS_UTF8}"
            )
        cell = as_text(value)
        if re.search(f'["\r\n{self._separator}]', cell):
            cell = '"{}"'.format(cell.replace('"', '""'))
        line.cells += [""] * (place + 1 - len(line.cells))
        line.cells[place] = cell

    def _split(
        self, text: str, is_header: Callable[[Line], object]
    ) -> tuple[str, list[Line], Line]:
        for separator in ",;\t":
            lines = self._lines_in(text, separator)
            above = []
            for line in lines:
                above.append(line)
                if is_header(line):
                    return separator, [*above, *lines], line
        if "\0" in text:
            raise ScrabbleError(f"{self._label}, row 1, is in no known encoding. {_SAVE_AS_UTF8}")
        raise NoHeader(f"{self._label} does not have the headings that it needs.")

    def _lines_in(self, text: str, separator: str) -> Iterator[Line]:
        end = rf"{separator}|\r\n?|\n|\Z"
        number, cells = 1, list[str]()
        for found in re.finditer(rf"({_QUOTED}|[^{separator}\r\n]*+)({end})", text):
            if not (found[0] or cells):  # the file ends with a line break
                return
            cells.append(found[1])
            if number > MOST_ROWS or len(cells) > MOST_COLUMNS:
                raise ScrabbleError(
                    f"{self._label} is too large at row {number}: it may hold {MOST_ROWS:,} rows "
                    f"of {MOST_COLUMNS:,} cells."
                )
            if found[2] != separator:
                yield Line(number, cells, found[2])
                number, cells = number + 1, []

    def _check(self, line: Line) -> None:
        where = f"{self._label}, row {line.number}"
        for cell in line.cells:
            if self._encoding == _LEGACY and not _CERTAIN.issuperset(cell):
                data = cell.strip()[:60].encode("latin-1")
                raise ScrabbleError(
                    f"{where}: the encoding is not UTF-8, and the file does not say what it is. "
                    f"A cell reads {data.decode('cp1252', 'replace')} in {_LEGACY}, and "
                    f"{data.decode('cp1250', 'replace')} in Windows-1250. {_SAVE_AS_UTF8}"
                )
            if line.number > self.header.number:
                self._check_quotes(cell, where)
        if line.number > self.header.number and any(line.values()[len(self.header.cells) :]):
            raise ScrabbleError(
                f"{where} has more cells than there are headings. Give each column a heading, and "
                f"put quotes around a cell that holds {self._separator!r}."
            )

    def _check_quotes(self, cell: str, where: str) -> None:
        if cell.lstrip().startswith('"') and not re.fullmatch(_QUOTED, cell):
            raise ScrabbleError(
                f"{where}: a quote is not closed at the end of its cell. Close it or remove it."
            )
        # A stray quote further down may have closed it. In a sentence, a space follows a comma.
        is_spaced = any(heading.startswith(" ") for heading in self.header.cells)
        separator = self._separator + "(?! )" * (not is_spaced)
        rows = cell.splitlines()[1:]
        if any(len(re.findall(separator, row)) >= self._fewest_separators for row in rows):
            raise ScrabbleError(
                f"{where}: a quote takes in lines that look like rows. Close it or remove it. If "
                "the cell is meant to have several lines, join them."
            )


def _decoded(data: bytes) -> tuple[str, str]:
    """With any byte order mark left in. Writing the text back gives the same bytes."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    try:
        return data.decode(encoding := marks.get(data[:2], "utf-8")), encoding
    except UnicodeError:
        return data.decode("latin-1"), _LEGACY  # it differs only in bytes that are refused
