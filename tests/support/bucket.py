"""moto's S3 server on loopback, with a record of its requests and a way to answer in its place."""

import logging
from threading import Thread
from uuid import uuid4

from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends
from moto.server import create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.support.isolation import is_isolated


def refusal(status, code):
    return Response(f"<Error><Code>{code}</Code><Message>{code}</Message></Error>", status)


class BucketServer:
    """`before` sees each request first, and may return the response."""

    def __init__(self):
        assert is_isolated()
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto, self._objects = create_backend_app("s3"), s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.endpoint = f"http://127.0.0.1:{self._server.port}"
        self.new_bucket()
        Thread(target=self._server.serve_forever, daemon=True).start()

    def new_bucket(self):
        self.name, self.requests, self.before = f"test-{uuid4().hex[:8]}", [], lambda request: None
        self.url = f"s3://{self.name}"
        self._objects.create_bucket(self.name, "us-east-1")

    def put(self, key, content):
        self._objects.put_object(self.name, key, content if isinstance(content, bytes) else content.encode())

    def delete(self, key):
        self._objects.delete_object(self.name, key)

    def key_of(self, request):
        """Empty for a listing."""
        return request.environ["PATH_INFO"].encode("latin-1").decode().removeprefix(f"/{self.name}").removeprefix("/")

    def asked_for(self, method="GET"):
        """The keys in the requests so far, which are then forgotten."""
        requests, self.requests = self.requests, []
        return sorted(key for each, key in requests if key and method in (each, None))

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, environ, start_response):
        request = Request(environ, populate_request=False)
        self.requests.append((request.method, self.key_of(request)))
        return (self.before(request) or self._moto)(environ, start_response)
