"""A Maven repository on a loopback port that serves one jar."""

import http.server
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

COORDINATES = "org.example:library:1.0:sources"
JAR_PATH = "/maven/org/example/library/1.0/library-1.0-sources.jar"
JAR_CONTENT = b"a jar" * 1000


@dataclass
class Response:
    status_code: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes = JAR_CONTENT
    """Content-Length is always that of JAR_CONTENT, so a shorter body is a truncated download."""


@dataclass
class MavenRepository:
    address: str = ""
    responses: list = field(default_factory=list)
    """The responses to successive requests for the jar. After the last, it is not found."""
    request_headers: list = field(default_factory=list)


@contextmanager
def run_maven_repository(ssl_context=None):
    repository = MavenRepository()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            repository.request_headers.append(self.headers)
            if self.path.endswith(".sha1"):
                self.send_response(200)
                return self.end_headers()
            is_found = self.path == JAR_PATH and repository.responses
            response = repository.responses.pop(0) if is_found else Response(404)
            self.send_response(response.status_code)
            for name, value in {"Content-Length": len(JAR_CONTENT), **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(response.body)

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        if ssl_context:
            server.socket = ssl_context.wrap_socket(server.socket, server_side=True)
        repository.address = f"127.0.0.1:{server.server_port}/maven"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield repository
        finally:
            server.shutdown()
