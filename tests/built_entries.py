"""Entries for the toy game whose build is a Python script, so that they need no compiler."""

import json
import sys

from tests.classroom import hand_in
from tests.toys import of_kind

STAMP = "import uuid; open('stamp', 'w').write(uuid.uuid4().hex)"
"""A build whose product differs each time that it runs."""

_PROGRAM = """\
import json, sys

def ask(**message):
    print(json.dumps(message), flush=True)
    answer = json.loads(input())
    return sys.exit() if answer["type"] == "over" else answer

print(open("stamp").read(), end="", file=sys.stderr)
open("stamp", "w").write("spoiled")
input()
draw = ask(type="ready", protocol=1)
while True:
    ask(type="submit", board=draw["tiles"])
    draw = ask(type="wait")
"""


def built_entry(folder, build=STAMP):
    """Its program prints the file `stamp`, and then overwrites it."""
    folder.parent.mkdir(exist_ok=True)
    commands = {"build": "make.py", "command": "run.py"}
    lines = [f"{key} = {json.dumps([sys.executable, '-S', v])}" for key, v in commands.items()]
    return hand_in(folder, {"player.toml": "\n".join(lines)}, make=build, run=_PROGRAM)


def stamps(results):
    assert not any(result.faults for result in results)
    return [event.text for result in results for event in of_kind(result, "output")]
