"""From a file to its text. Compression and encoding are known by content, never by name."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from scrabble_ref.words.reading.account import Reading

MOST_BYTES = 128 * 2**20
MOST_LINES = 10_000_000

_BOMS = [
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
]
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    ValueError,
    RuntimeError,
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
_UTF8_LETTER = re.compile(rb"[\xc3-\xc5][\x80-\xbf]")
_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<!doctype|<html|<\?xml)", re.IGNORECASE)


def text_of(path: Path, encoding: str | None, reading: Reading) -> str:
    try:
        with path.open("rb") as file:
            data = _bounded(file, reading)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise reading.refusal(
            f"cannot be read: {cause}. Give the path of a word list, or 'english'."
        ) from None
    text = _decoded(_unpacked(data, reading), encoding, reading)
    if _CONTROL.search(text):
        raise _binary(reading)
    if _DOCUMENT.match(text):
        raise reading.refusal("is a document or a web page, not plain text. Save it as text.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MOST_LINES:
        raise _too_large(reading)
    # Marks from joined files and word processors, which nobody can see.
    for invisible in "\ufeff\u200b\u00ad\u200e\u200f\x1a":
        text = text.replace(invisible, "")
    return text


def _bounded(stream: IO[bytes] | io.BufferedIOBase, reading: Reading) -> bytes:
    data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise _too_large(reading)
    return data


def _unpacked(data: bytes, reading: Reading) -> bytes:
    packed = io.BytesIO(data)
    try:
        if data.startswith(b"\x1f\x8b"):
            reading.how.append("gzip")
            return _bounded(gzip.GzipFile(fileobj=packed), reading)
        if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
            reading.how.append("bzip2")
            return _bounded(bz2.BZ2File(packed), reading)
        if data.startswith(b"\xfd7zXZ"):
            reading.how.append("xz")
            return _bounded(lzma.LZMAFile(packed), reading)
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            reading.how.append("zip")
            return _only_member(zipfile.ZipFile(packed), reading)
    except _DAMAGE as error:
        raise reading.refusal(
            f"is a damaged {reading.how[-1]} file ({error}). Fetch it again, or unpack it first."
        ) from None
    return data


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
    return _bounded(archive.open(members[0]), reading)


def _decoded(data: bytes, encoding: str | None, reading: Reading) -> str:
    encoding = encoding or next((name for bom, name in _BOMS if data.startswith(bom)), None)
    if encoding is None and b"\0" in data:
        raise _with_nul(data, reading)
    try:
        text = data.decode(encoding or "UTF-8")
    except UnicodeError as error:
        # Read as Latin-1, the UTF-8 part of a mixed file would turn into other letters.
        if encoding or data.startswith(codecs.BOM_UTF8) or _UTF8_LETTER.search(data):
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise reading.refusal(
                f"is not all {encoding or 'UTF-8'}: see line {line}. "
                "Save it as UTF-8, or give its --encoding."
            ) from None
        encoding = "Latin-1"
        text = data.decode("cp1252", "replace")  # Latin-1, and also Windows's œ and quotes
    except (LookupError, ValueError):
        raise reading.refusal(
            f"cannot be read as {encoding!r}: no such encoding. Try utf-8, latin-1 or utf-16-le."
        ) from None
    reading.how.append(encoding or "UTF-8")
    return text


def _with_nul(data: bytes, reading: Reading) -> Exception:
    if data.startswith(b"SQLite format 3"):
        return reading.refusal(
            "is a binary database. If it is a tournament's, `scrabble-ref words DB --list` prints "
            "its word list."
        )
    start = data[:2000]
    for order, high, low in (("le", start[1::2], start[::2]), ("be", start[::2], start[1::2])):
        if high.count(0) > 0.8 * len(high) and 0 not in low:
            return reading.refusal(
                "has NUL bytes, so it is probably UTF-16 without a BOM. "
                f"Give the encoding: --encoding utf-16-{order}."
            )
    return _binary(reading)


def _binary(reading: Reading) -> Exception:
    return reading.refusal("is a binary file, not text. Give a text file with one word a line.")


def _too_large(reading: Reading) -> Exception:
    return reading.refusal(
        f"is too large: the limit is {MOST_BYTES // 2**20} MB and {MOST_LINES:,} lines, also after "
        "unpacking. Leave out definitions or long words."
    )
