"""Where requests go, in which protocol and with which key: a `[model]` or `[[fallback]]` section, resolved."""

import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from extract import secrets
from extract.backends.protocols import chat, messages, responses
from extract.backends.protocols.wire import Feature, Request, WireProtocol
from extract.errors import ConfigError, RunStopped, StopReason
from extract.pipeline import ModelSettings
from extract.records import JsonObject

OPENAI_HOST = "api.openai.com"
ANTHROPIC_HOST = "api.anthropic.com"
PROTOCOLS: dict[str, WireProtocol] = {"chat": chat, "responses": responses, "messages": messages}


@dataclass(frozen=True, repr=False)
class Endpoint:
    settings: ModelSettings
    api: str
    # With no query and no protocol path.
    base_url: str
    query: str
    host: str
    # The address as the user wrote it, safe to print.
    shown: str
    headers: dict[str, str]

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        written = settings.base_url or _default_url(settings)
        try:
            url = urlsplit(secrets.expand(written, f"{settings.section}.base_url").strip())
            valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ConfigError(
                f"`{settings.section}.base_url` is not a URL: {secrets.masked(written)}. "
                "Write it like http://localhost:11434/v1."
            )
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
        return cls(settings, api, base_url, url.query, host, secrets.masked(written), _headers(settings))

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
        secrets.remember(key)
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


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _headers(settings: ModelSettings) -> dict[str, str]:
    headers = {}
    for name, written in settings.headers.items():
        value = secrets.expand(written, f"{settings.section}.headers.{name}").strip()
        if not (_fits_a_header(name + value) and name.replace("-", "").replace("_", "").isalnum()):
            raise ConfigError(f"`{settings.section}.headers` has a bad entry, {name!r}. Use plain ASCII on one line.")
        if any(word in name.lower() for word in ("auth", "key", "token", "secret")):
            secrets.remember(value.rpartition(" ")[2])
        headers[name.lower()] = value
    return headers


def _merged(body: JsonObject, extra: JsonObject) -> JsonObject:
    """Deeply, so that `output_config.effort` or `text.verbosity` leaves the schema beside it alone."""
    for key, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(key), dict)
        body[key] = _merged(dict(body[key]), value) if both_objects else value
    return body
