"""Scripted models on loopback, behind each vendor's API and rules."""

import threading

from standin_server import Server
from standin_wire import Raw, chat_response, in_dialect

from tests.support.replies import sound

__all__ = ["Models", "Raw", "chat_response", "in_dialect"]


class Models:
    """Set `script` to a function from `Asked` to a reply. Where it returns None, the reply is `sound`."""

    def __init__(self):
        self.requests, self.script = [], lambda asked: None
        self.released = threading.Event()
        self.server = Server(self._reply)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def _reply(self, asked):
        self.requests.append(asked)
        reply = self.script(asked)
        return sound(asked) if reply is None else reply

    def asked(self, role=None, model=None):
        return [a for a in self.requests if role in (None, a.role) and model in (None, a.model)]

    def when(self, role, reply, model=None):
        """Give this reply (or this function's) in one role, on top of the script so far."""
        earlier = self.script

        def script(asked):
            if role in (None, asked.role) and model in (None, asked.model):
                return reply(asked) if callable(reply) else reply
            return earlier(asked)

        self.script = script

    def hang(self, asked):
        self.released.wait(30)

    def close(self):
        self.released.set()
        self.server.shutdown()
        self.server.server_close()
