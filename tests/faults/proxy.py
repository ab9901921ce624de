"""A proxy on loopback before the S3 server, to give the replies that other services give."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def error(status, code):
    return status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()


class Proxy(ThreadingHTTPServer):
    """`intercept(request)` gives a status and a body, or None to pass the request on."""

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Request)
        self.behind, self.intercept = endpoint.removeprefix("http://"), lambda request: None
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """Clients are killed in the middle of requests."""


class _Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, *headers = self.server.intercept(self) or self.passed_on()
        self.send_response_only(status)
        for name, value in headers or [("Content-Length", len(body))]:
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def passed_on(self):
        server = http.client.HTTPConnection(self.server.behind)
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        server.request(self.command, self.path, self.body, headers)
        with server.getresponse() as reply:
            kept = [(name, value) for name, value in reply.getheaders() if name != "Connection"]
            return reply.status, reply.read(), *kept

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer
