"""The files in page/, as a report and a timeline embed them."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files


def asset(name: str) -> str:
    return (files("scrabble_ref.report") / "page" / name).read_text(encoding="utf-8")


def script_fields(names: Iterable[str]) -> dict[str, str]:
    """A page's one script, and the hash by which its Content-Security-Policy allows no other."""
    script = "\n".join(asset(f"{name}.js") for name in names)
    digest = hashlib.sha256(script.encode()).digest()
    return {"script": script, "script_hash": base64.b64encode(digest).decode()}
