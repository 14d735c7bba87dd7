"""A scripted model on loopback that speaks the APIs of all the agent CLIs, and records what it is asked.

    with Model(Shell("sh test.sh"), Say("Done.")) as model:
        ...  # point a CLI at model.url
    assert "error" in model.requests[1].text

Each of the agent's own turns takes the next step. A step may be a function of the request, which may block to hold
the turn open. Once the steps run out `model.otherwise` answers, and it may be such a function too.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.support.model_apis import APIS, Edit, Say, Shell, Tool
from tests.support.user import wait_for

__all__ = ["Edit", "Model", "Refusal", "Request", "Say", "Shell", "Tool"]


@dataclass
class Request:
    api: str  # the name of the CLI that speaks it
    body: dict

    @cached_property
    def text(self):
        """Every string in the request: system prompt, messages and tool results."""
        return "\n".join(_strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def is_turn(self):
        """Codex asks for a session's title in the background, at no fixed moment, and offers tools even then."""
        if '"thread_source":"thread_title"' in self.text:
            return False
        items = self.body.get("input", ())
        return bool(self.body.get("tools")) or any(item.get("type") == "additional_tools" for item in items)


@dataclass
class Refusal(Exception):
    """A step that answers with an HTTP error."""

    status: int
    kind: str
    message: str


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class Model:
    def __init__(self, *steps, otherwise=None, input_tokens=100):
        self.steps = deque(steps)
        self.otherwise = otherwise or Say("Done.")
        self.input_tokens = input_tokens  # the context size that each reply reports
        self.requests = []  # the agent's own turns
        self.side_requests = []  # titles, summaries and one-shot calls
        self.side_reply = Say("A title")
        self._numbers = count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def play(self, *steps, otherwise=None):
        """Start over with a new script, forgetting the requests so far."""
        self.steps, self.otherwise, self.requests = deque(steps), otherwise or Say("Done."), []

    def saw(self, text):
        return next((request for request in self.requests if text in request.text), None)

    def wait_for(self, text, timeout=90):
        return wait_for(lambda: self.saw(text), f"the model to be sent {text!r}", timeout)

    def answer(self, request):
        """The server-sent events that answer `request`."""
        if request.is_turn:
            self.requests.append(request)
            step = self.steps.popleft() if self.steps else self.otherwise
        else:
            self.side_requests.append(request)
            step = self.side_reply
        action = step(request) if callable(step) else step
        if isinstance(action, Refusal):
            raise action
        return APIS[request.api](action, f"{self._server.server_port}_{next(self._numbers)}", self.input_tokens)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    ENDINGS = (
        ("/copilot/chat/completions", "copilot"),
        ("/pi/chat/completions", "pi"),
        ("/v1/messages", "claude-code"),
        ("/v1/responses", "codex"),
        ("/v1/chat/completions", "opencode"),
        (":streamGenerateContent", "gemini"),
    )

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in self.ENDINGS if path.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        try:
            events = self.server.model.answer(Request(api, json.loads(body)))
        except Refusal as refusal:
            self._refuse(refusal)
            return
        with suppress(ConnectionError):  # An interrupted CLI hangs up.
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(map(_event, events)).encode())

    def _refuse(self, refusal):
        self.send_response(refusal.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        error = {"type": refusal.kind, "message": refusal.message}
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"
