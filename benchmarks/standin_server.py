"""Scripted models on loopback, for the stand-in and the tests."""

import json
import re
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

from standin_requests import Asked, Json
from standin_vendors import refusal, restyled
from standin_wire import Raw, chat_response, in_dialect, streamed, text_in, tokens_in

Script = Callable[[Asked], Raw | str | Json]

_MODEL_IN_PATH = re.compile(r"/models?/(.+)(?:/invoke[\w-]*|:\w*[rR]awPredict)$")
"""Bedrock and Vertex have it there, and not in the body."""


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script: Script, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.context = 10_000_000
        """Tokens. A longer request is refused in its vendor's words."""
        self.ollama_context = 4_096
        """Tokens. Under `/ollama`, a longer request is cut to half of it in silence."""
        self.last_path = ""
        self.refused = 0

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client may give up on a slow reply
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.last_path, path = self.path, unquote(self.path.partition("?")[0])
        in_path = _MODEL_IN_PATH.search(path)
        text = text_in((body.get("messages") or body["input"])[-1]["content"])
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(in_path[1] if in_path else body["model"], text, body, headers)
        if refused := refusal(path, asked.model, body, tokens_in(asked), self.server.context):
            self.server.refused += 1
            return self._respond(refused[0], {}, "application/json", json.dumps(refused[1]).encode())
        raw, response = chat_response(asked, self.server.script(asked))
        if raw.status == 200:
            response = in_dialect(path, restyled(path, response, self.server.ollama_context))
            if body.get("stream") or path.endswith("-stream"):
                return self._respond(200, raw.headers, *streamed(path, response))
        return self._respond(raw.status, raw.headers, "application/json", json.dumps(response).encode())

    def _respond(self, status: int, headers: dict[str, str], content_type: str, payload: bytes) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: object) -> None:
        pass
