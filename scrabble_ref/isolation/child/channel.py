"""The child's end of a conversation with the referee."""

import json
import os

from scrabble_ref.isolation.wire import Message, encode


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._unread = b""

    def tell(self, message: Message) -> None:
        data = encode(message)
        try:
            while data:
                data = data[os.write(self._outgoing, data) :]
        except BrokenPipeError:
            os._exit(0)  # the referee has gone

    def hear(self) -> Message:
        while b"\n" not in self._unread:
            data = os.read(self._incoming, 4096)
            if not data:
                return {"type": "over"}
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        message: Message = json.loads(line.decode())
        return message

    def ask(self, message: Message) -> Message:
        self.tell(message)
        return self.hear()
