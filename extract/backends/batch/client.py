"""The HTTP client of the batch APIs."""

import ssl
from collections.abc import Collection
from typing import Any

import httpx2

from extract.backends.http.endpoint import Endpoint
from extract.backends.http.keep_alive import keep_alive
from extract.backends.http.keys import Keys, Response

_CONNECT_SECONDS = 5


class BatchClient(httpx2.AsyncClient):
    """Adds the key and the pipeline's headers to each request, whose body has to be readable more than once."""

    # The names of headers to take off each request.
    withheld: Collection[str] = ()

    def __init__(self, endpoint: Endpoint, keys: Keys, **options: Any) -> None:
        keys.check()
        super().__init__(
            timeout=httpx2.Timeout(endpoint.settings.timeout, connect=_CONNECT_SECONDS),
            # Certificates are slow to load, and a plain local server needs none.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if endpoint.base_url.startswith("http:") else True,
            # A redirect could carry the key to a host that the pipeline does not name.
            follow_redirects=False,
            **options,
        )
        self._own_headers = endpoint.headers
        self._keys = keys

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        send = super().send
        # A transport of our own could set the socket's options, but the client would then ignore the proxy variables.
        request.extensions["trace"] = _keep_new_connections_alive
        kept = {name: value for name, value in request.headers.items() if name not in self.withheld}

        async def once(key_headers: dict[str, str]) -> tuple[httpx2.Response, Response]:
            request.headers = httpx2.Headers(kept | key_headers | self._own_headers)
            response = await send(request, **options)
            return response, Response(response.status_code, await response.aread() if response.is_error else b"")

        return await self._keys.send(once)


async def _keep_new_connections_alive(event: str, details: dict[str, Any]) -> None:
    if event.endswith(".connect_tcp.complete"):
        keep_alive(details["return_value"].get_extra_info("socket"))
