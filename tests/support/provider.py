"""A scripted model behind real HTTP on loopback, in all three protocols."""

import json
import re
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.rules import broken_rule, too_much_for
from tests.support.wire import Http, Says, Seen, error, render

PROSE = "Certainly! This looks like an order to me."


def order_in(seen):
    """The default script: "2 from Acme" is that order, and a text without one is no match."""
    found = re.search(r"(\d+) from (\w+)", seen.record)
    return {"vendor": found[2], "qty": int(found[1])} if found else {"no_match": True}


class Provider:
    """Set its attributes to shape it.

    `script(seen)` gives a dict (a right answer, sent as the mode asks), a `Says`, an `Http`, or a function
    that takes the socket's handler. `modes` maps a mode to "refuse" (a 400) or "ignore" (prose).
    The prompt and the output limit have to fit in `context` together, and every error echoes the request.
    """

    def __init__(self):
        self.script = order_in
        self.modes = {}
        self.key = None
        self.context = 1_000_000
        # Seconds by which its clock is ahead of ours.
        self.clock_ahead = 0
        self.requests = []
        self.broken_rules = []
        # Set when the test ends, for scripts that hang.
        self.closing = threading.Event()
        self._counts = Counter()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        with self._server:
            while not self.closing.is_set():
                self._server.handle_request()

    def close(self):
        if self.closing.is_set():
            return
        self.closing.set()
        # A connection wakes the listener at once, where `serve_forever` would have to poll.
        with suppress(ConnectionError):
            socket.create_connection(self._server.server_address).close()
        self._listener.join()

    def replies(self, *replies):
        """Give each record these in turn, and then the last again."""
        self.script = lambda seen: replies[min(seen.nth, len(replies) - 1)]

    def sent(self):
        """The records' texts in the order that they came, and forget them."""
        with self._lock:
            texts, self.requests = [seen.record for seen in self.requests], []
        return texts

    def handle(self, method, path, headers, content):
        """Override to serve more than completions."""
        if method != "POST" or not re.match(r".*/v1/(chat/completions|responses|messages)(\?|$)", path):
            return error(404, "Not found")
        return self.complete(Seen(path, headers, json.loads(content)))

    def complete(self, seen):
        reply = self._complete(seen)
        failed = isinstance(reply, Http) and isinstance(reply.body, dict) and reply.body.get("error")
        if not isinstance(failed, dict):
            return reply
        return Http(reply.status, reply.body | {"error": {"input": seen.body} | failed}, reply.headers)

    def _complete(self, seen):
        with self._lock:
            seen.nth = self._counts[seen.record]
            self._counts[seen.record] += 1
            self.requests.append(seen)
        given = seen.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        if rule := broken_rule(seen):
            self.broken_rules.append(rule)
            return error(400, rule)
        if refusal := too_much_for(self.context, seen):
            return error(400, refusal, type="BadRequestError", code=400)
        reply = self._reply(seen)
        return Http(200, render(seen, reply)) if isinstance(reply, Says) else reply

    def _reply(self, seen):
        treatment = self.modes.get(seen.mode)
        if treatment == "refuse" and seen.mode != "tool":
            return error(400, f"'response_format' of type '{seen.mode}' is not supported with this model.")
        if treatment == "refuse" and seen.choice != "auto":
            return error(400, 'tool_choice: type "tool" and "any" are not supported for this model.')
        if treatment == "ignore":
            return Says(PROSE)
        reply = self.script(seen)
        if not isinstance(reply, dict):
            return reply
        return Says(calls=[(seen.tools[0]["name"], reply)]) if seen.tools else Says(json.dumps(reply))


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Tests kill their clients.
        with suppress(ConnectionError):
            super().handle()

    def serve(self):
        length = int(self.headers.get("content-length", 0))
        if len(content := self.rfile.read(length)) < length:
            raise ConnectionError
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.provider.handle(self.command, self.path, headers, content)
        if callable(reply):
            self.close_connection = True
            reply(self)
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": "application/json", "content-length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = serve

    def date_time_string(self, timestamp=None):
        return super().date_time_string(time.time() + self.server.provider.clock_ahead)

    def log_message(self, *_):
        pass
