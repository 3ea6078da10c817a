"""From a file to its text. Compression and encoding are known by content, never by name."""

import io
import re
import unicodedata
import zipfile
from pathlib import Path, PurePosixPath

from scrabble_ref.decoding import decode, read_file_past, read_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.reading.report import Reading

MOST_BYTES = 128 * 2**20
MOST_LINES = 10_000_000
MOST_MARKS = 30

_PACKINGS = {
    (b"PK\x03\x04", b"PK\x05\x06"): "zip",
    (b"\x1f\x8b",): "gzip",
    (b"BZh",): "bzip2",
    (b"\xfd7zXZ\0",): "xz",
    (b"\x28\xb5\x2f\xfd",): "zstd",
}
_CONTROLS = {chr(code) for code in range(32)} - set("\t\n\v\f\r\x1a")
_RUN_OF_MARKS = re.compile(rf"[^\x00-\x7f\w\s]{{{MOST_MARKS},}}")
_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<!doctype|<html|<\?xml)", re.IGNORECASE)
_ARRAY = re.compile(r"""^[\w .:\[\]]+= ?[\[({] ?["']\w+["'],\s*["']""", re.MULTILINE)


def text_of(encoding: str | None, reading: Reading) -> str:
    try:
        data = read_file_past(MOST_BYTES, Path(reading.source))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise reading.refusal(
            f"cannot be read: {cause}. Give the path of a word list, or 'english-clean'."
        ) from None
    data = _unpacked(_bounded(data, reading), reading)
    text = _decoded(_bounded(data, reading), encoding, reading)
    if text.startswith("SQLite format 3\0"):
        raise reading.refusal(
            "is a binary database. If it is a tournament's, `scrabble-ref words DB --list` prints "
            "its word list."
        )
    if any(control in text for control in _CONTROLS):
        raise reading.option_needed(
            "encoding",
            "is a binary file, or UTF-16 without a BOM. Give a text file with one word a line, "
            "or the encoding: --encoding utf-16-le or --encoding utf-16-be.",
        )
    if _DOCUMENT.match(text):
        raise reading.refusal("is a document or a web page, not plain text. Save it as text.")
    if _ARRAY.search(text[:1000]) and text.count("=") < 5:  # more would be definitions
        raise reading.refusal("is source code. Give one word a line, or a JSON array.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Marks from joined files and word processors, which nobody can see.
    for invisible in "\ufeff\u200b\u00ad\u200e\u200f\x1a":
        text = text.replace(invisible, "")
    text = text.replace("\xa0", " ")  # a no-break space, as in text copied from a web page
    if text.isascii():
        return text
    # Joining accents to their letter takes quadratic time, so a long run of them is cut short.
    return unicodedata.normalize("NFC", _RUN_OF_MARKS.sub(lambda m: m[0][:MOST_MARKS], text))


def _bounded(data: bytes, reading: Reading) -> bytes:
    if len(data) > MOST_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MOST_LINES:
        raise reading.refusal(
            f"is too large: the limit is {MOST_BYTES // 2**20} MB and {MOST_LINES:,} lines, also "
            "after unpacking. Leave out definitions or long words."
        )
    return data


def _unpacked(data: bytes, reading: Reading) -> bytes:
    kind = next((kind for starts, kind in _PACKINGS.items() if data.startswith(starts)), None)
    if kind is None:
        return data
    from xopen import xopen  # slow to import

    reading.how.append(kind)
    packed = io.BytesIO(data)  # given a path, xopen would go by the file's name
    try:
        if kind == "zip":
            return _only_member(zipfile.ZipFile(packed), reading)
        with xopen(packed, "rb", threads=0) as file:
            return read_past(MOST_BYTES, file)
    except ScrabbleError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        raise reading.refusal(
            f"is a damaged {kind} file ({error}). Fetch it again, or unpack it first."
        ) from None


def _only_member(archive: zipfile.ZipFile, reading: Reading) -> bytes:
    members = [
        member
        for member in archive.infolist()
        if not member.filename.endswith("/")
        and not any(p.startswith((".", "__MACOSX")) for p in PurePosixPath(member.filename).parts)
    ]
    names = [member.filename for member in members]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise reading.refusal("is a spreadsheet or a document. Save it as CSV or plain text.")
    if len(members) != 1:
        held = f"several files ({', '.join(names[:4])})" if names else "no file"
        raise reading.refusal(f"is a zip archive with {held}. Extract the word list and give that.")
    if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("an unusual compression")  # zipfile unpacks the others without a bound
    return read_past(MOST_BYTES, archive.open(members[0]))


def _decoded(data: bytes, encoding: str | None, reading: Reading) -> str:
    if not encoding:
        text, found = decode(data)
        reading.how.append(found.upper())
        return text
    reading.how.append(encoding)
    try:
        return data.decode(encoding)
    except UnicodeError as bad:
        line = data.count(b"\n", 0, getattr(bad, "start", 0)) + 1
        raise reading.option_needed(
            "encoding",
            f"is not all {encoding}: see line {line}. Save it as UTF-8, or give its --encoding.",
        ) from None
    except (LookupError, ValueError):
        raise ScrabbleError(
            f"{reading.source} cannot be read as {encoding!r}: no such encoding. "
            "Try utf-8, latin-1 or utf-16-le.",
            settings=["encoding"],
        ) from None
