"""Where requests go, in which protocol and with which key: a `[model]` or `[[fallback]]` section, resolved."""

import json
import os
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

from extract import secrets
from extract.backends.protocols import chat, messages, responses
from extract.backends.protocols.wire import Feature, Request, WireProtocol
from extract.errors import ConfigError, RunStopped, StopReason
from extract.pipeline import ModelSettings
from extract.records import JsonObject

OPENAI_HOST = "api.openai.com"
ANTHROPIC_HOST = "api.anthropic.com"
PROTOCOLS: dict[str, WireProtocol] = {"chat": chat, "responses": responses, "messages": messages}
_ESCAPES = "In a password, write @ / ? and # as %40 %2F %3F and %23."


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

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        written = settings.base_url or _default_url(settings)
        expanded = secrets.expand(written, f"{settings.section}.base_url").strip()
        url = _split(expanded)
        if url is None or url.scheme not in ("http", "https"):
            # With no scheme it could be anything, even the key.
            shown = f": {secrets.masked(written)}" if "://" in written else ""
            key = f"`{settings.section}.base_url`" if settings.base_url else "OPENAI_BASE_URL or ANTHROPIC_BASE_URL"
            escape = f" {_ESCAPES}" * ("@" in expanded)
            raise ConfigError(f"{key} is not a URL{shown}. Write it like http://localhost:11434/v1.{escape}")
        host = url.hostname or ""
        api = settings.api or {OPENAI_HOST: "responses", ANTHROPIC_HOST: "messages"}.get(host, "chat")
        if api == "messages" and settings.mode == "json_object":
            raise ConfigError(
                f'The messages protocol has no json_object mode. Set `{settings.section}.mode` to "auto" or "text".'
            )
        path = url.path.rstrip("/").removesuffix(PROTOCOLS[api].PATH)
        if api == "messages":
            path = path.removesuffix("/v1")
        elif host in (OPENAI_HOST, ANTHROPIC_HOST):
            path = path or "/v1"
        base_url = f"{url.scheme}://{url.netloc}{path}"
        endpoint = cls(settings, api, base_url, url.query, host, secrets.masked(written), _headers(settings))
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
        return self.base_url + self.protocol.PATH + (f"?{self.query}" if self.query else "")

    @property
    def is_openai(self) -> bool:
        return self.host == OPENAI_HOST or self.host.endswith((".openai.azure.com", ".cognitiveservices.azure.com"))

    @property
    def features(self) -> frozenset[Feature]:
        """What is worth trying. OpenAI's own fields stay away from its imitators, which refuse them."""
        keeps_marks = self.is_openai or self.api == "messages"
        return self.protocol.FEATURES - (set() if keeps_marks else {Feature.CACHE_MARK})

    @property
    def key_variable(self) -> str:
        is_anthropic = self.api == "messages" or self.host == ANTHROPIC_HOST
        return self.settings.api_key_env or ("ANTHROPIC_API_KEY" if is_anthropic else "OPENAI_API_KEY")

    def key(self) -> str:
        """The API key, which is empty for a custom endpoint that was given none."""
        key = os.environ.get(self.key_variable, "").strip()
        secrets.remember_credential(key)
        if not key and secrets.looks_like_a_key(self.key_variable):
            raise RunStopped(
                StopReason.AUTH,
                f"`{self.settings.section}.api_key_env` seems to hold a key. Give the name of the key's variable.",
            )
        if not key and (self.settings.api_key_env or self.host in (OPENAI_HOST, ANTHROPIC_HOST)):
            raise RunStopped(
                StopReason.AUTH, f"{self.key_variable} is not set. Export the API key for {self.shown} and run again."
            )
        if not _fits_a_header(key):
            raise RunStopped(StopReason.AUTH, f"{self.key_variable} holds characters that no key has. Set it again.")
        return key

    def body(self, request: Request) -> JsonObject:
        return _merged({"model": self.settings.name, **self.protocol.encode(request)}, self.settings.extra_body)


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


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _headers(settings: ModelSettings) -> dict[str, str]:
    headers = {}
    for name, written in settings.headers.items():
        value = secrets.expand(written, f"{settings.section}.headers.{name}").strip()
        if not (_fits_a_header(name + value) and name.replace("-", "").replace("_", "").isalnum()):
            raise ConfigError(f"`{settings.section}.headers` has a bad entry, {name!r}. Use plain ASCII on one line.")
        headers[name.lower()] = value
    return headers


def _remember_header(name: str, value: str) -> None:
    # A server may repeat one part alone: the token after `Bearer`, or one cookie's value.
    parts = [each.partition("=")[2] for each in value.split(";")] if name == "cookie" else [value.rpartition(" ")[2]]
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
