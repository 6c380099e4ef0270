"""An OpenAI-compatible server on loopback that returns scripted responses."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def build_text_response(text, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


def build_tool_call_response(tool, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return build_text_response(None, tool_calls=[{"id": "call-1", "type": "function", "function": function}])


def build_error_response(status, message="", retry_after="0", **error_fields):
    return Response({"error": {"message": message, **error_fields}}, status, {"Retry-After": retry_after})


def is_probe_request(request):
    return [tool["function"]["name"] for tool in request.get("tools", [])] == ["read_station_clock"]


class ScriptedModel(ThreadingHTTPServer):
    """`script` maps a request to a `Response`. The probe for tool support gets `probe_response`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.probe_response = build_tool_call_response("read_station_clock")
        self.script = None

    def set_responses(self, *responses):
        """A string is shorthand for a text response, and a dictionary for a text response with its JSON."""
        texts = (json.dumps(response) if isinstance(response, dict) else response for response in responses)
        queue = [
            build_text_response(response) if isinstance(response, str) else response for response in texts
        ]
        self.script = lambda request: queue.pop(0)

    def get_last_message(self):
        return self.requests[-1]["messages"][-1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if is_probe_request(request):
            response = self.server.probe_response
        else:
            self.server.requests.append(request)
            self.server.headers.append(self.headers)
            response = self.server.script(request)
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(ConnectionError):  # A test may kill the client while it waits.
            self.send_response(response.status)
            for name, value in {**response.headers, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve_scripted_model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
