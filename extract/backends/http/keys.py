"""One model's API key: where it comes from, which header carries it, and what is done when it is refused."""

import asyncio
import os
import re
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from subprocess import DEVNULL, PIPE
from typing import NamedTuple, TypeVar

from extract.backends.http.endpoint import Endpoint, fits_a_header
from extract.config import secrets
from extract.config.pipeline import ModelSettings
from extract.errors import ConfigError, RunStopped, StopReason
from extract.text import excerpt
from extract.wording import setting

Result = TypeVar("Result")

_BEARER, _API_KEY = ("authorization",), ("x-api-key",)
_BOTH = _BEARER + _API_KEY
_CLOUDS = (".api.aws", ".amazonaws.com", ".azure.com")
# An endpoint that takes a key for other requests, and never for this one, must not have it renewed without end.
_MOST_TRIES = 20
_COMMAND_SECONDS = 60
_LONGEST_EXCERPT = 400
_TRY_IT = "Run it by hand, as the user that runs extract: it must print the key alone, and ask nothing."


class Response(NamedTuple):
    """As much of an HTTP response as shows what became of the key."""

    status: int
    content: bytes | bytearray

    @property
    def refuses_the_key(self) -> bool:
        # Bedrock reports a token that has expired as a 403.
        return self.status == 401 or (self.status == 403 and b"expired" in self.content.lower())

    @property
    def names_both_headers(self) -> bool:
        return all(re.search(name.encode(), self.content, re.IGNORECASE) for name in _BOTH)


@dataclass
class _Credential:
    """A key in one choice of headers."""

    key: str = field(repr=False)
    header_names: tuple[str, ...]
    # Whether the key is from the command's second run or a later one.
    is_renewed: bool = False
    was_accepted: bool = False
    in_flight: int = 0
    # Set once a request with it has been accepted, or all of them have been refused.
    is_judged: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def headers(self) -> dict[str, str]:
        values = {"authorization": f"Bearer {self.key}", "x-api-key": self.key}
        return {name: values[name] for name in self.header_names if self.key}


class Keys:
    """Gives each of a model's requests its key. Making one runs no command."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._settings = endpoint.settings
        # The server that the default variable's key is for, if that is another model's.
        self.default_is_for = _other_owner_of_the_default(endpoint)
        self._is_withheld = bool(self.default_is_for and endpoint.uses_the_default_key)
        self._untried_headers = _header_choices(endpoint)
        self._credential: _Credential | None = None
        self._changing = asyncio.Lock()
        self._command_failure: RunStopped | None = None

    @property
    def advice(self) -> str:
        """What to do about a refusal that nothing here could mend."""
        section, variable = self._settings.section, self._endpoint.key_variable
        if self._settings.key_command:
            return f"Check the key that {setting(section, 'key_command')} prints, and that it may use this model."
        if self._is_withheld:
            return (
                f"It was sent no key, since {variable} goes only to {self.default_is_for}. "
                f"Name the variable with this server's key in {setting(section, 'api_key_env')}."
            )
        return f"Check the API key in {variable}, and that it may use this model."

    @property
    def default_headers(self) -> dict[str, str]:
        """The headers of every request, beside the key's and the pipeline's own."""
        endpoint = self._endpoint
        headers = {"content-type": "application/json", "accept": "application/json", "user-agent": "extract"}
        if endpoint.api != "messages":
            return headers if self.default_is_for else headers | _headers_of_the_openai_account()
        if endpoint.is_vertex:
            return headers
        # Gateways know the older version.
        return headers | {"anthropic-version": "2026-10-21" if endpoint.is_vendors else "2023-06-01"}

    def check(self) -> None:
        """Raise RunStopped if no key can be had, as far as that shows without running a command."""
        if self._settings.key_command:
            _check_is_installed(self._settings)
        else:
            self._from_the_environment()

    async def load(self) -> None:
        """Get the first key. Raises RunStopped."""
        async with self._changing:
            if not self._credential:
                key = await self._from_the_command() if self._settings.key_command else self._from_the_environment()
                self._credential = _Credential(key, self._untried_headers.pop(0))

    async def send(self, once: Callable[[dict[str, str]], Awaitable[tuple[Result, Response]]]) -> Result:
        """Call `once` with the key's headers, and again if a new key or another header may mend a refusal.

        That is safe for any request, since one that is refused for its key has no effect.
        """
        for _ in range(_MOST_TRIES):
            if self._changing.locked() or not self._credential:
                await self.load()
            used = self._credential
            assert used
            used.in_flight += 1
            try:
                result, response = await once(used.headers)
                used.was_accepted |= not response.refuses_the_key
            finally:
                used.in_flight -= 1
                if used.was_accepted or not used.in_flight:
                    used.is_judged.set()
            if not (response.refuses_the_key and await self._replace(used, response)):
                break
        return result

    async def _replace(self, refused: _Credential, response: Response) -> bool:
        """Return whether there is another credential to try. Requests that are refused together share one change."""
        # A refusal comes back sooner than an answer, so the key may yet prove to have worked.
        await refused.is_judged.wait()
        async with self._changing:
            if self._credential is not refused:
                return True
            if refused.header_names == _BOTH:
                has_wrong_header = response.names_both_headers
            else:
                has_wrong_header = not refused.was_accepted
            if self._settings.key_command and (refused.was_accepted or not refused.is_renewed):
                self._credential = _Credential(await self._from_the_command(), refused.header_names, is_renewed=True)
            elif has_wrong_header and refused.key and self._untried_headers:
                self._credential = _Credential(refused.key, self._untried_headers.pop(0), refused.is_renewed)
            return self._credential is not refused

    async def _from_the_command(self) -> str:
        if not self._command_failure:
            try:
                return await _printed_key(self._settings)
            except RunStopped as stop:
                # The requests that wait behind this one must not each run the command again.
                self._command_failure = stop
        raise self._command_failure

    def _from_the_environment(self) -> str:
        """Return the key from its variable. It is empty for a custom endpoint that was given none."""
        endpoint, variable = self._endpoint, self._endpoint.key_variable
        key = "" if self._is_withheld else os.environ.get(variable, "").strip()
        secrets.remember_credential(key)
        if not key and secrets.looks_like_a_key(variable):
            raise RunStopped(
                StopReason.AUTH,
                f"{setting(self._settings.section, 'api_key_env')} seems to hold a key. "
                "Give the name of the key's variable.",
            )
        if not key and (self._settings.api_key_env or (endpoint.is_vendors and not endpoint.headers.keys() & _BOTH)):
            raise RunStopped(
                StopReason.AUTH, f"{variable} is not set. Export the API key for {endpoint.shown} and run again."
            )
        if not fits_a_header(key):
            raise RunStopped(StopReason.AUTH, f"{variable} holds characters that no key has. Set it again.")
        return key


def _headers_of_the_openai_account() -> dict[str, str]:
    """Return the headers that OpenAI's SDK takes from the environment. Importing it would double a short run's CPU."""
    ids = {
        "openai-organization": os.environ.get("OPENAI_ORG_ID"),
        "openai-project": os.environ.get("OPENAI_PROJECT_ID"),
    }
    lines = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    custom = {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
    custom.pop("authorization", None)
    return {name: value for name, value in ids.items() if value} | custom


def _header_choices(endpoint: Endpoint) -> list[tuple[str, ...]]:
    """Return the headers that may carry the key, in the order that they are tried."""
    if endpoint.api != "messages" or endpoint.is_vendors or endpoint.is_vertex:
        return [_BEARER]
    if endpoint.settings.key_command:
        return [_BEARER, _API_KEY]
    # Gateways read one header or the other, and most ignore the second. Bedrock refuses a request that has both.
    return [_API_KEY, _BEARER] if endpoint.host.endswith(_CLOUDS) else [_BOTH, _API_KEY, _BEARER]


def _other_owner_of_the_default(endpoint: Endpoint) -> str | None:
    """Return the pipeline's one server that this endpoint's default variable is for, if that is another."""
    variable, claims = endpoint.default_key_variable, []
    for settings in endpoint.settings.pipeline_models:
        # A model whose address is wrong reports that itself.
        with suppress(ConfigError):
            if not (settings.is_local or settings.is_learned):
                other = Endpoint.of(settings)
                if (strength := _claim_to(variable, other)) is not None:
                    claims.append((strength, other))
    if endpoint.is_vendors or not claims:
        return None
    _, owner = max(claims, key=lambda claim: claim[0])
    return None if owner.server == endpoint.server else owner.shown


def _claim_to(variable: str, endpoint: Endpoint) -> tuple[bool, ...] | None:
    """Return how strongly the pipeline says that the variable's key is this server's. None if it does not at all."""
    is_default = endpoint.default_key_variable == variable
    takes_it = is_default and endpoint.uses_the_default_key
    signs = (
        is_default and endpoint.is_vendors,
        endpoint.settings.api_key_env == variable,
        # Its address is then from OPENAI_BASE_URL or ANTHROPIC_BASE_URL, which is set together with the key.
        takes_it and not endpoint.settings.base_url,
        takes_it,
    )
    return signs if any(signs) else None


def _check_is_installed(settings: ModelSettings) -> None:
    """Raise RunStopped if the command's program cannot be found."""
    program = settings.key_command[0]
    if not shutil.which(settings.folder.absolute() / program if "/" in program else program):
        raise _command_failed(settings, "was not found, or is not executable. Install it, or give its full path.")


async def _printed_key(settings: ModelSettings) -> str:
    """Run the command in the pipeline file's folder, with no shell. Raises RunStopped."""
    _check_is_installed(settings)
    try:
        process = await asyncio.create_subprocess_exec(
            *settings.key_command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=settings.folder
        )
    except OSError as error:
        raise _command_failed(settings, f"could not be started: {error.strerror}. {_TRY_IT}") from None
    try:
        output, complaint = await asyncio.wait_for(process.communicate(), _COMMAND_SECONDS)
    except TimeoutError:
        raise _command_failed(settings, f"did not end within {_COMMAND_SECONDS} s. {_TRY_IT}") from None
    finally:
        with suppress(ProcessLookupError, TimeoutError):
            process.kill()
            # A child of the command can keep its pipes open, and `wait` would wait for those.
            await asyncio.wait_for(process.wait(), 1)
    key = output.decode(errors="replace").strip()
    for line in key.splitlines():
        secrets.remember_credential(line)
    if process.returncode:
        words = secrets.without_random_words(secrets.strike_from_error(complaint.decode(errors="replace")))
        said = f": {excerpt(words, _LONGEST_EXCERPT)}" if words.strip() else "."
        raise _command_failed(settings, f"failed with exit code {process.returncode}{said}\n{_TRY_IT}")
    if not (key and fits_a_header(key)):
        raise _command_failed(settings, f"printed {'more than a key' if key else 'nothing'}. {_TRY_IT}")
    return key


def _command_failed(settings: ModelSettings, what: str) -> RunStopped:
    # The arguments are left out, since one may be a password.
    program = secrets.without_random_words(settings.key_command[0].split()[0])
    return RunStopped(StopReason.AUTH, f"{setting(settings.section, 'key_command')} ({program}) {what}")
