"""Projects as people lay them out. Each plays as a folder or zip called `ada`."""

import bz2
import io
import zipfile
from textwrap import dedent

from tests.entries.kit import CLASS, FUNCTION, IMPORTS

PASSER = IMPORTS + "@player\ndef passer(turn):\n    return None\n"
HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"
TESTS = {"tests/test_bot.py": "raise RuntimeError('ran')", "tests/conftest.py": PASSER}


def zip_of(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


PROJECTS = {
    "src beside tests": {"src/bot.py": "import h\n" + FUNCTION, "src/h.py": "", **TESTS},
    "a package in src": {
        "src/bot/__init__.py": "N = 1",
        "src/bot/bot.py": "from bot.a import A\nfrom . import a, N\nassert a.A is A\n" + FUNCTION,
        "src/bot/a.py": "class A: pass",
        **TESTS,
    },
    "a package by the entry's name": {
        "__init__.py": "from .bot import mine",
        "bot.py": "import ada.h\n" + FUNCTION,
        "h.py": "",
    },
    "a package with no __init__": {"team/bot.py": "from team import h\n" + CLASS, "team/h.py": ""},
    "a package that only its helpers name": {
        "team/bot.py": "from kit import a\n" + CLASS,
        "team/kit/a.py": "import team.kit",
    },
    "src imported by name": {"src/bot.py": "import src.h\n" + CLASS, "src/h.py": "", **TESTS},
    "a player above src": {"player.py": "import kit\n" + CLASS, "src/kit/__init__.py": ""},
    "a folder put on sys.path": {
        "bot.py": HERE + "import sys\nsys.path.append(str(HERE / 'lib'))\nimport h\n" + CLASS,
        "lib/h.py": "",
    },
    "data by __file__": {
        "src/bot.py": HERE + "(HERE.parent / 'data/w.txt').read_text()\n" + CLASS,
        "data/w.txt": "",
    },
    "data from the top": {"src/bot.py": "open('data/w.txt').close()\n" + CLASS, "data/w.txt": ""},
    "data from src": {"src/bot.py": "open('../data/w.txt').close()\n" + CLASS, "data/w.txt": ""},
    "data in src, from the top": {
        "src/bot.py": "open('src/w.txt').close()\n" + CLASS,
        "src/w.txt": "",
    },
    "data in a page": {"src/bot.py": "open('data/w.html').close()\n" + CLASS, "data/w.html": ""},
    "a zip beside that of a report": {
        "code.zip": zip_of({"bot.py": CLASS}),
        "doc.zip": zip_of({"a.pdf": ""}),
    },
    "relative imports by any means": {
        "bot.py": "from . import *\nimport importlib\nimportlib.import_module('.h', __package__)\n"
        + CLASS,
        "h.py": "",
    },
    "a zip in a folder": {"hw.zip": zip_of({"hw/bot.py": CLASS}), "report.pdf": ""},
    "a zip of data": {
        "bot.py": "open('d.zip').close()\n" + CLASS,
        "d.zip": zip_of({"a.py": PASSER}),
    },
    "importlib": {
        "bot.py": dedent("""
            import importlib.resources, pkgutil, kit
            from importlib import import_module
            assert import_module("kit") is kit and import_module(".a", "kit") is kit.a
            assert (importlib.resources.files("kit") / "w.txt").read_text() == "qi"
            assert pkgutil.get_data("kit", "w.txt") == b"qi"
        """)
        + CLASS,
        "kit/__init__.py": "",
        "kit/a.py": "",
        "kit/w.txt": "qi",
    },
    "a pickle made by running the player": {
        "bot.py": "import pickle\nclass Node: pass\n"
        "with open('t.pkl', 'rb') as file: assert type(pickle.load(file)) is Node\n" + CLASS,
        "t.pkl": b"c__main__\nNode\n)\x81.",
    },
    "a pickle read by _pickle": {
        "bot.py": "import _pickle\n_pickle.loads(b'ctrie\\nNode\\n)\\x81.')\n" + CLASS,
        "trie.py": "class Node: pass",
    },
    "data in bz2": {
        "bot.py": "import bz2\nwith bz2.open('w.bz2') as f: assert f.read() == b'qi'\n" + CLASS,
        "w.bz2": bz2.compress(b"qi"),
    },
    "a path in bytes, as shelve has": {"bot.py": "open(b'w.txt').close()\n" + CLASS, "w.txt": ""},
    "data at the top, and an empty folder of that name in src": {
        "src/bot.py": "open('data/w.txt').close()\n" + CLASS,
        "src/data/.gitkeep": "",
        "data/w.txt": "",
    },
    "an empty folder named as a module": {
        "src/bot.py": "from h import N\n" + CLASS,
        "src/h/.gitkeep": "",
        "h.py": "N = 1",
    },
    "Tests with a capital": {"app/bot.py": CLASS, "Tests/fake.py": PASSER},
    "src beside what pip built": {"src/player.py": CLASS, "build/lib/player.py": PASSER},
    "a broken leftover": {"player.py": CLASS, "old.py": PASSER + "def (", "b.py": PASSER + "1/0"},
    "a subclass of player.py's": {
        "player.py": CLASS.replace("seat.tiles", "self.word"),
        "bot.py": "from player import Mine\nclass Bot(Mine):\n    word = 'AA'",
    },
    "player.py in one of two folders": {"new/player.py": CLASS, "old/bot.py": PASSER},
    "a chosen file": {"player.toml": "player = 'b\\a.py'", "b/a.py": CLASS, "player.py": PASSER},
    "a chosen name": {"player.toml": 'player = "a.py:Mine"', "a.py": CLASS + PASSER},
    "a package that is named like one of Python's": {
        "code/__init__.py": "N = 1",
        "code/bot.py": "from . import N\n" + CLASS,
    },
    "src among several imports": {"src/bot.py": "import os, src.h\n" + CLASS, "src/h.py": ""},
    "src after a byte order mark": {"src/bot.py": "\ufeffimport src.h\n" + CLASS, "src/h.py": ""},
    "an only file that is named like a test": {"speed_test.py": CLASS},
    "zips that the code looks for": {
        "bot.py": "import glob\nassert glob.glob('*.zip')\n" + CLASS,
        "d.zip": zip_of({"w.txt": ""}),
    },
}
