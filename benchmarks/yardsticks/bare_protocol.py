"""The least that Python can do in a round: read a line of JSON, and write the rack as one row."""

import json
import os


def request(**message: object) -> dict[str, object]:
    os.write(1, json.dumps(message).encode() + b"\n")
    answer: dict[str, object] = json.loads(os.read(0, 4096))
    return answer


os.read(0, 4096)  # hello
answer = request(type="ready", protocol=1)
while answer["type"] != "over":
    if answer["type"] == "draw":
        answer = request(type="submit", board=answer["tiles"])
    else:
        answer = request(type="wait")
