"""The script that starts a player's interpreter: `python boot.py warden|host ORDERS`.

It imports this package by its path, because a confined process may not list the folder above.
"""

import importlib.util
import json
import site
import sys
from pathlib import Path


def main() -> None:
    role, orders_file = sys.argv[1:]
    del sys.argv[1:]
    orders = json.loads(Path(orders_file).read_text(encoding="utf-8"))
    for folder in orders["libraries"]:
        if folder not in sys.path:
            site.addsitedir(folder)
    package = Path(__file__).parents[2]
    spec = importlib.util.spec_from_file_location("scrabble_ref", package / "__init__.py")
    assert spec is not None
    # An empty package for now: the warden is forked before anything large has been imported.
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if role == "warden":
        importlib.import_module("scrabble_ref.isolation.child.warden").fork_template(orders)
    assert spec.loader is not None
    spec.loader.exec_module(sys.modules[spec.name])
    name = "template" if role == "warden" else "host"
    importlib.import_module(f"scrabble_ref.isolation.child.{name}").main(orders)


if __name__ == "__main__":
    main()
