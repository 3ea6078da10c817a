import pytest

from scrabble_ref.isolation import host
from tests.platforms import linux_only


@pytest.fixture(params=[pytest.param("forked", marks=linux_only), "fallback"])
def either_launcher(request, monkeypatch):
    if request.param == "fallback":
        monkeypatch.delattr("os.fork", raising=False)


@pytest.fixture
def temp(tmp_path, monkeypatch):
    """The folder in which referees, here or in a subprocess, make their temporary folders."""
    folder = tmp_path / "temp"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@pytest.fixture
def last_words(monkeypatch):
    """However busy the machine is, a player past its memory limit gets to say where it is."""
    if host.is_contest_platform():
        for name in ("_WATCH_INTERVAL", "_LAST_WORDS"):
            monkeypatch.setattr(f"scrabble_ref.isolation.linux.process.{name}", 30.0)
