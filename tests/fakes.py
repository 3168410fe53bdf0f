"""Scripted models on loopback, which speak Chat Completions, Messages and Responses."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECTIONS = {
    "evidence": "extractor",
    "scores": "judge",
    "challenges": "challenger",
    "changes": "extractor",
    "rows": "rows",
}


@dataclass
class Asked:
    """One request, as a model would see it."""

    model: str
    text: str
    body: dict
    headers: dict = field(default_factory=dict)

    def __post_init__(self):
        if self.text.startswith('Under the key "word"'):
            self.role = "doctor"
            return
        self.section, keys = re.findall(r'under "(\w+)", as an object with exactly these keys: (.*)\.', self.text)[-1]
        self.role, self.criteria = SECTIONS[self.section], json.loads(keys)
        artifact = re.search(r"<(artifact-\w{16})>\n(.*)\n</\1>", self.text, re.DOTALL)[2]
        self.passages = {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)", artifact, re.MULTILINE)}

    def find(self, words=""):
        return [[number, number] for number, text in self.passages.items() if words in text]

    def answer(self, entry):
        """A reply with `entry(criterion id)` for each criterion."""
        entries = {name: entry(name) for name in self.criteria}
        if self.section == "changes":  # the search of an edit, where each criterion has one entry or none
            entries = {name: [found] if isinstance(found, dict) else found for name, found in entries.items()}
        return {self.section: entries}

    def rows(self, answer=lambda question, row: "no"):
        """A reply with `answer(question id, row key)` for each row of each question."""
        keys = dict(zip(self.criteria, re.findall(r"^Rows: (.*)", self.text, re.MULTILINE), strict=True))
        return self.answer(lambda question: {row: answer(question, row) for row in json.loads(keys[question])})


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


def found(ranges, against=(), sufficiency="sufficient", gaps=()):
    return {"for": ranges, "against": against, "class": "observed", "gaps": gaps, "sufficiency": sufficiency}


def scored(score, cite, **changes):
    plain = {"cite": cite, "rationale": "It is there.", "applies": True, "score": score, "confidence": "high"}
    return plain | {"missing": [], "actions": ["Say more."]} | changes


def dispute(score, cite, **changes):
    plain = {"type": "over_scored", "cite": cite, "missing": [], "argument": "Not so.", "score": score}
    return plain | {"confidence": "high"} | changes


def sound(asked, score=4):
    """Every role done validly: the first passage is the evidence, and the challenger agrees."""
    if asked.role == "doctor":
        return {"word": "marmalade"}
    if asked.role == "rows":
        return asked.rows()
    first = asked.find()[:1]
    return asked.answer(
        lambda _: {"extractor": found(first), "judge": scored(score, first), "challenger": []}[asked.role]
    )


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
