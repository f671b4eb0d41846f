"""One HTTP transport for all three protocols."""

import asyncio
import os
import socket
import ssl
import sys
from functools import lru_cache, partial
from secrets import token_hex
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from extract.backends.http.decoding import MAX_REPLY_BYTES
from extract.backends.http.endpoint import Endpoint, keep_alive
from extract.backends.http.failures import Failure, Wait
from extract.backends.http.keys import Keys, Response
from extract.backends.http.response_reading import read_response, until_next_slot
from extract.backends.http.wire import Reply, Request, RequestTemplate
from extract.backends.pacer import Pacer
from extract.config.secrets import strike_from_error
from extract.errors import RunStopped
from extract.text import dump_json, excerpt
from extract.wording import setting

_CONNECT_SECONDS = 5
_IDLE_SECONDS = 5


class HttpTransport:
    concurrency: int | None = None

    def __init__(self, endpoint: Endpoint, keys: Keys, pacer: Pacer) -> None:
        self._endpoint = endpoint
        self._keys = keys
        self._pacer = pacer
        self._around_the_record = lru_cache(maxsize=64)(self._encode_around_the_record)

    async def open(self) -> None:
        await self._keys.load()
        url = URL(self._endpoint.url)
        login = {"authorization": aiohttp.encode_basic_auth(url.user, url.password or "")} if url.user else {}
        self._own_headers = login | self._endpoint.headers
        self._url, proxy = url.with_user(None), _proxy_for(url)
        certificates = _certificates() if url.scheme == "https" or proxy else None
        self._session = aiohttp.ClientSession(
            headers=self._keys.default_headers,
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=certificates or True, socket_factory=_kept_alive_socket
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            proxy=proxy,
        )

    async def send(self, request: Request) -> Reply | Failure:
        content = self._content(request)
        seconds = self._endpoint.settings.timeout_for(request.template.max_output_tokens)
        try:
            status, received, headers = await self._keys.send(partial(self._post, content, seconds))
        except RunStopped:
            raise
        except Exception as error:
            # Not only ClientError: aiohttp lets its parser's errors through as they are.
            unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            if isinstance(error, TimeoutError) and not unreachable:
                return Failure(
                    Wait.REPLY_LOST,
                    f"no whole reply within {seconds:g} s ({setting(self._endpoint.settings.section, 'timeout')})",
                )
            message = excerpt(strike_from_error(str(error) or type(error).__name__), 300)
            return Failure(Wait.UNREACHABLE if unreachable else Wait.FAULT, message)
        if (seconds_to_slot := until_next_slot(headers)) is not None:
            self._pacer.allowance_spent(seconds_to_slot)
        return read_response(self._endpoint, request, status, received, headers)

    async def _post(
        self, content: bytes, seconds: float, key_headers: dict[str, str]
    ) -> tuple[tuple[int, bytearray, dict[str, str]], Response]:
        sent = key_headers | self._own_headers
        # A deadline for the whole exchange: a server that drips spaces defeats a read timeout.
        # A redirect could carry the key to a host that the pipeline does not name.
        async with (
            asyncio.timeout(seconds),
            self._session.post(self._url, data=content, headers=sent, allow_redirects=False) as response,
        ):
            received = await _read_up_to_the_limit(response)
        headers = {name.lower(): value for name, value in response.headers.items()}
        return (response.status, received, headers), Response(response.status, received)

    def _content(self, request: Request) -> bytes:
        """Encode a request. First requests differ only in the record's message, so the rest is encoded once."""
        is_plain = len(request.turns) == 1 and not request.images
        if is_plain and len(around := self._around_the_record(request.template)) == 2:
            return dump_json(request.turns[0]).encode().join(around)
        return dump_json(self._endpoint.body(request)).encode()

    def _encode_around_the_record(self, template: RequestTemplate) -> list[bytes]:
        placeholder = token_hex(16)
        body = self._endpoint.body(Request(template, "", [placeholder]))
        return dump_json(body).encode().split(dump_json(placeholder).encode())

    async def close(self) -> None:
        await self._session.close()


def _certificates() -> ssl.SSLContext | None:
    """Return the certificates that OpenAI's SDK trusts. None if they are those that aiohttp has loaded already."""
    is_chosen = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if sys.platform == "linux" and not is_chosen and ssl.get_default_verify_paths().cafile:
        return None
    import httpx2

    return httpx2.create_ssl_context()


def _kept_alive_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    made = socket.socket(*address[:3])
    keep_alive(made)
    return made


def _proxy_for(url: URL) -> str | None:
    """Return the proxy for a URL. aiohttp's `trust_env` would read the environment in a thread for every request."""
    proxies = getproxies()
    proxy = None if proxy_bypass(url.host_port_subcomponent or "") else proxies.get(url.scheme) or proxies.get("all")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")


async def _read_up_to_the_limit(response: aiohttp.ClientResponse) -> bytearray:
    """Read the body in pieces, since a small compressed one can unpack to any size."""
    received, content = bytearray(), response.content
    while len(received) <= MAX_REPLY_BYTES and not content.at_eof():
        received += await content.readany()
    return received
