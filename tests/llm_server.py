"""An OpenAI-compatible server on loopback, for the real client to talk to. See the `llm` fixture."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from chatvane.config import Llm

HANG = object()
"""As an answer: says nothing until the test ends."""


@dataclass
class Raw:
    """As an answer: this HTTP status and body."""

    status: int
    body: object = field(default_factory=dict)


def error(status, code=None, message="No."):
    return Raw(status, {"error": {"message": message, "type": "error", "code": code}})


def completion(content, finish_reason="stop", refusal=None, tokens=500):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": {"total_tokens": tokens}})


def reading(mood="negative", **changes):
    """A valid answer about one ambiguous message."""
    plain = {"sarcasm": False, "confidence": 0.9, "kind": "other", "complaint": False}
    return plain | {"mood": mood, "other_moods": [], "aspects": []} | changes


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def text(self):
        """Everything that the model would read."""
        return "\n".join(turn["content"] for turn in self.body["messages"])

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def schema(self):
        """The name of the class that the answer should fit."""
        return self.body["response_format"]["json_schema"]["name"]


class LlmServer(ThreadingHTTPServer):
    """Set `answer` to a dict (the model's JSON), a str (its text), a Raw or HANG, or to a function from
    the Request to one of those. `config` has the LLM turned on, and `requests` lists what came in."""

    def __init__(self, config):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.config = config.model_copy(update={"llm": Llm(model="fake", base_url=self.url)})
        self.answer = reading()
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def configured(self, **settings):
        """`config`, with some of the LLM's settings changed."""
        return self.config.model_copy(update={"llm": self.config.llm.model_copy(update=settings)})

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        self.server.requests.append(request)
        answer = self.server.answer(request) if callable(self.server.answer) else self.server.answer
        if answer is HANG:
            self.server.closing.wait()
            return
        if not isinstance(answer, Raw):
            answer = completion(answer if isinstance(answer, str) else json.dumps(answer))
        content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        with suppress(ConnectionError):  # The client's deadline may have passed.
            self.send_response(answer.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
