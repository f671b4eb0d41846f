"""Where requests go, and in which protocol: a `[model]` or `[[fallback]]` section, resolved."""

import json
import os
import re
import socket
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import SplitResult, quote, urlsplit
from urllib.request import getproxies, proxy_bypass

from extract.backends.http import chat, messages, responses
from extract.backends.http.wire import Feature, Request, WireProtocol
from extract.config import secrets
from extract.config.pipeline import ModelSettings
from extract.errors import ConfigError
from extract.records import JsonObject
from extract.wording import setting

OPENAI_HOST = "api.openai.com"
ANTHROPIC_HOST = "api.anthropic.com"
PROTOCOLS: dict[str, WireProtocol] = {"chat": chat, "responses": responses, "messages": messages}
_ESCAPES = "In a password, write @ / ? and # as %40 %2F %3F and %23."
# Claude on Vertex, from a project's location down to as much of the model's path as was written.
_VERTEX_PATH = re.compile(
    r"(?P<location>.*/projects/[^/]+/locations/[^/]+)"
    r"(?P<publisher>/publishers/anthropic(?:/models(?:/(?P<model>[^/:]+)(?::\w+)?)?)?)?"
)
_VERTEX_VERSION = "vertex-2023-10-16"
# The first probe's delay has one name on macOS and another elsewhere.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 60, "TCP_KEEPCNT": 5}


@dataclass(frozen=True, repr=False)
class Endpoint:
    settings: ModelSettings
    api: str
    # With no query and no protocol path. It can hold a password, and stored batches know it by its hash.
    base_url: str
    query: str
    host: str
    # The address as the user wrote it, safe to print.
    shown: str
    headers: dict[str, str]
    is_vertex: bool

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        written = settings.base_url or _default_url(settings)
        expanded = secrets.expand(written, f"{settings.section}.base_url").strip()
        url = _split(expanded)
        if url is None or url.scheme not in ("http", "https"):
            # With no scheme it could be anything, even the key.
            shown = f": {secrets.masked(written)}" if "://" in written else ""
            key = (
                setting(settings.section, "base_url") if settings.base_url else "OPENAI_BASE_URL or ANTHROPIC_BASE_URL"
            )
            escape = f" {_ESCAPES}" * ("@" in expanded)
            raise ConfigError(f"{key} is not a URL{shown}. Write it like http://localhost:11434/v1.{escape}")
        host = url.hostname or ""
        vertex = _VERTEX_PATH.fullmatch(url.path.rstrip("/"))
        is_claude = host == ANTHROPIC_HOST or (vertex and (vertex["publisher"] or settings.name.startswith("claude")))
        api = settings.api or ("messages" if is_claude else "responses" if is_openais_host(host) else "chat")
        if api == "messages" and settings.mode == "json_object":
            raise ConfigError(
                "The messages protocol has no json_object mode. "
                f'Set {setting(settings.section, "mode")} to "auto" or "text".'
            )
        path = url.path.rstrip("/").removesuffix(PROTOCOLS[api].PATH)
        if vertex and api == "messages":
            model = vertex["model"] or quote(settings.name, safe="@")
            path = f"{vertex['location']}/publishers/anthropic/models/{model}"
        elif api == "messages":
            path = path.removesuffix("/v1")
        elif host == ANTHROPIC_HOST or is_openais_host(host):
            path = path or "/v1"
        base_url = f"{url.scheme}://{url.netloc}{path}"
        shown, is_vertex = secrets.masked(written), bool(vertex) and api == "messages"
        endpoint = cls(settings, api, base_url, url.query, host, shown, _headers(settings), is_vertex)
        endpoint._remember_secrets(written, expanded)
        _check_proxy_logins(url)
        return endpoint

    def _remember_secrets(self, written: str, expanded: str) -> None:
        """Mark all that is sent as secret, since a server could repeat it in an error."""
        secrets.remember_credential(os.environ.get(self.key_variable, ""))
        secrets.remember_url(expanded)
        for value in secrets.variables_in(" ".join([written, *self.settings.headers.values()])):
            # A variable that names the server is no secret.
            if self.host not in value.lower() and value.lower() not in self.host:
                secrets.remember(value, is_credential=False)
        for name, value in self.headers.items():
            _remember_header(name, value)
        secrets.remember_members(self.settings.extra_body)

    @property
    def protocol(self) -> WireProtocol:
        return PROTOCOLS[self.api]

    @property
    def url(self) -> str:
        path = ":rawPredict" if self.is_vertex else self.protocol.PATH
        return self.base_url + path + (f"?{self.query}" if self.query else "")

    @property
    def server(self) -> tuple[str, int]:
        url = urlsplit(self.base_url)
        return self.host, url.port or (443 if url.scheme == "https" else 80)

    @property
    def is_vendors(self) -> bool:
        """Whether the host is OpenAI's or Anthropic's own."""
        return self.host == ANTHROPIC_HOST or is_openais_host(self.host)

    @property
    def is_openai(self) -> bool:
        return is_openais_host(self.host) or self.host.endswith((".openai.azure.com", ".cognitiveservices.azure.com"))

    @property
    def features(self) -> frozenset[Feature]:
        """What is worth trying. OpenAI's own fields stay away from its imitators, which refuse them."""
        keeps_marks = self.is_openai or self.api == "messages"
        return self.protocol.FEATURES - (set() if keeps_marks else {Feature.CACHE_MARK})

    @property
    def default_key_variable(self) -> str:
        is_anthropic = self.host == ANTHROPIC_HOST if self.is_vendors else self.api == "messages"
        return "ANTHROPIC_API_KEY" if is_anthropic else "OPENAI_API_KEY"

    @property
    def uses_the_default_key(self) -> bool:
        return not (self.settings.api_key_env or self.settings.key_command)

    @property
    def key_variable(self) -> str:
        return self.settings.api_key_env or self.default_key_variable

    def body(self, request: Request) -> JsonObject:
        first: JsonObject = {"anthropic_version": _VERTEX_VERSION} if self.is_vertex else {"model": self.settings.name}
        return _merged(first | self.protocol.encode(request), self.settings.extra_body)


def is_openais_host(host: str) -> bool:
    """Return whether it is OpenAI's own, in any region."""
    return f".{host}".endswith(f".{OPENAI_HOST}")


def _default_url(settings: ModelSettings) -> str:
    from_environment = os.environ.get("OPENAI_BASE_URL")
    # An Anthropic key must not follow a variable that was set for OpenAI.
    if settings.api == "messages" or (settings.name.startswith("claude") and not from_environment):
        return os.environ.get("ANTHROPIC_BASE_URL") or f"https://{ANTHROPIC_HOST}"
    return from_environment or f"https://{OPENAI_HOST}/v1"


def _split(address: str) -> SplitResult | None:
    try:
        url = urlsplit(address)
        # A password with a bare / or # is cut there, and a piece of it would be taken for the host.
        is_cut = "@" in url.fragment or ("@" in url.netloc and "@" in url.path.replace("/@", ""))
        return url if url.hostname and url.port != 0 and not is_cut else None
    except ValueError:
        return None


def _check_proxy_logins(url: SplitResult) -> None:
    """Mark the proxies' passwords as secret, and refuse a malformed one, whose pieces an error could show."""
    for scheme, written in getproxies().items():
        if "@" in written and scheme != "no":
            secrets.remember_url(proxy := written if "://" in written else f"http://{written}")
            if scheme in (url.scheme, "all") and not _split(proxy) and not proxy_bypass(url.netloc.rpartition("@")[2]):
                raise ConfigError(f"The variable {scheme}_proxy is not a URL. {_ESCAPES}")


def fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _headers(settings: ModelSettings) -> dict[str, str]:
    headers = {}
    for name, written in settings.headers.items():
        value = secrets.expand(written, f"{settings.section}.headers.{name}").strip()
        if not (fits_a_header(name + value) and name.replace("-", "").replace("_", "").isalnum()):
            key = setting(settings.section, "headers")
            raise ConfigError(f"{key} has a bad entry, {name!r}. Use plain ASCII on one line.")
        headers[name.lower()] = value
    return headers


def _remember_header(name: str, value: str) -> None:
    # A server may repeat one part alone: the token after `Bearer`, or one cookie's value.
    parts = (
        [cookie.partition("=")[2] for cookie in value.split(";")] if name == "cookie" else [value.rpartition(" ")[2]]
    )
    is_credential = secrets.is_credential(name, value)
    for part in parts if is_credential else [value]:
        secrets.remember(part, is_credential=is_credential)
    with suppress(ValueError, RecursionError):
        secrets.remember_members(json.loads(value))
    if value.lower().startswith("basic "):
        with suppress(ValueError):
            secrets.remember(b64decode(parts[0]).decode().partition(":")[2])


def _merged(body: JsonObject, extra: JsonObject) -> JsonObject:
    """Merge deeply, so that `output_config.effort` or `text.verbosity` leaves the schema beside it alone."""
    for key, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(key), dict)
        body[key] = _merged(dict(body[key]), value) if both_objects else value
    return body


def keep_alive(connection: socket.socket) -> None:
    """Turn on TCP keep-alives, since a NAT drops a connection that is silent while the provider works."""
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEP_ALIVE.items():
            if hasattr(socket, name):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
