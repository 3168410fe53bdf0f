"""Scripted models on loopback, which speak Chat Completions, Messages and Responses."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.replies import Asked, sound


@dataclass
class Raw:
    """A reply with something wrong with it, or an HTTP error."""

    content: str | None = ""
    finish: str = "stop"
    refusal: str | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    model: str | None = None
    prompt_tokens: int | None = None


def chat_response(asked, reply):
    raw = reply if isinstance(reply, Raw) else Raw(reply if isinstance(reply, str) else json.dumps(reply))
    if raw.status != 200:
        return raw, {"error": {"message": raw.content}}
    message = {"role": "assistant", "content": raw.content, "refusal": raw.refusal}
    return raw, {
        "model": raw.model or asked.model,
        "choices": [{"index": 0, "finish_reason": raw.finish, "message": message}],
        "usage": {"prompt_tokens": raw.prompt_tokens or len(asked.text) // 4, "completion_tokens": 100},
    }


def in_dialect(path, response):
    """A whole reply from `chat_response`, as the vendor's API at this path gives it."""
    if "error" in response or not path.endswith(("/messages", "/responses")):
        return response
    text, usage = response["choices"][0]["message"]["content"], response["usage"]
    tokens = {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
    head = {"model": response["model"], "usage": tokens}
    if path.endswith("/messages"):
        return head | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    return head | {"output": [message], "status": "completed"}


class Models:
    """Set `script` to a function from `Asked` to a reply. Where it returns None, the reply is `sound`."""

    def __init__(self):
        self.requests, self.script = [], lambda asked: None
        self.released = threading.Event()
        models = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                content = (body.get("messages") or body["input"])[-1]["content"]
                text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
                asked = Asked(body["model"], text, body, {k.lower(): v for k, v in self.headers.items()})
                models.requests.append(asked)
                reply = models.script(asked)
                raw, response = chat_response(asked, sound(asked) if reply is None else reply)
                payload = json.dumps(in_dialect(self.path, response)).encode()
                self.send_response(raw.status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(payload),
                    **raw.headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request, client_address):
                if not models.released.is_set():
                    super().handle_error(request, client_address)

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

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
        self._server.shutdown()
        self._server.server_close()
