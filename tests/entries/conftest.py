import sys

import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder. Modules imported from it are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for name in [name for name in sys.modules if name.partition(".")[0] == "club"]:
        del sys.modules[name]
