"""The fsspec driver for a URL, set up for a nightly job, and the calls to it."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import unquote

import fsspec

from extract.config import secrets
from extract.config.secrets import strike_from_error
from extract.errors import ConfigError, ExtractError, InputError, RunStopped, StopReason, missing_extra
from extract.sources.folders.folder import Url
from extract.sources.reading import OutOfReach, check_stop, ending_of
from extract.text import excerpt

Result = TypeVar("Result")

_POLL_SECONDS = 0.1

_REQUESTS_AT_ONCE = 16
_WAIT_SECONDS = 10
# These packages are not named as the driver's module is.
_PACKAGES = {"sftp": "paramiko", "ssh": "paramiko", "smb": "smbprotocol", "hf": "huggingface-hub"}
_CONTENT_ENCODINGS = {".gz": "gzip", ".zst": "zstd"}


class Connection:
    """Makes several calls at once, never in the way of Ctrl-C, and with errors that name the cause and the fix."""

    def __init__(self, url: Url) -> None:
        self.url = url
        self._kind = _driver_class(url)
        with self.in_use():
            self.driver: Any = self.call(lambda: _open_driver(self._kind, url), url)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Allow calls inside this block, and give up those that are left at its end."""
        # The other drivers, such as FTP's, have one connection that threads cannot share.
        self._threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE if self._kind.async_impl else 1, "extract-fetch")
        self._end: ExtractError | None = None
        try:
            yield
        finally:
            self._end = RunStopped(StopReason.INTERRUPTED, "The reading was given up.")
            self._threads.shutdown(wait=False, cancel_futures=True)

    def call(self, function: Callable[[], Result], about: object) -> Result:
        return self.result_of(self.start(function, about))

    def start(self, function: Callable[[], Result], about: object) -> Future[Result]:
        """Start a call. It fails with an InputError that names `about`, or OutOfReach if that file is not at fault."""

        def guarded() -> Result:
            try:
                return function()
            except ExtractError:
                raise
            # Each driver has errors of its own.
            except Exception as error:
                explained = self._explained(error, about)
                if isinstance(explained, OutOfReach):
                    self._end = self._end or explained
                raise explained from None

        return self._threads.submit(guarded)

    def result_of(self, future: Future[Result]) -> Result:
        while not self._end:
            check_stop()
            if wait([future], _POLL_SECONDS).done:
                return future.result()
        # After an outage, every call that waits would only fail in its turn.
        raise self._end

    def _explained(self, error: BaseException, about: object) -> InputError:
        if self.url.is_web:
            # Its driver calls every failure a missing file.
            error = error.__cause__ or error
        is_missing, is_denied = isinstance(error, FileNotFoundError), isinstance(error, PermissionError)
        is_s3, words = self.url.scheme == "s3", _words_of(error)
        if is_missing:
            fix = "Correct `source.path` or --input."
            words = words if "bucket" in words and "/" not in words else "there is no such file"
        elif is_denied:
            needed = ", with s3:ListBucket and s3:GetObject" * is_s3
            fix = f"Check that the credentials are current, and may list and read it{needed}."
        elif type(error).__name__ in ("NoCredentialsError", "PartialCredentialsError"):
            fix = (
                "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. "
                "For a public bucket, set FSSPEC_S3_ANON=true."
            )
        else:
            fix = f"Check the URL, {'the AWS_ settings, ' * is_s3}the credentials and the network, and run again."
        return (InputError if is_missing or is_denied else OutOfReach)(f"Cannot read {about}: {words}. {fix}")


def _words_of(error: BaseException) -> str:
    if status := getattr(error, "status", None):
        return f"the server answered with status {status}"
    words = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return excerpt(strike_from_error(words), 300).rstrip(".")


def _driver_class(url: Url) -> Any:
    try:
        return fsspec.get_filesystem_class(url.scheme)
    except ValueError:
        raise ConfigError(
            f"No driver reads files from {url.scheme}:// URLs. Correct `source.path` or --input; "
            "for a database, give `source.url` and `source.query`."
        ) from None
    except ImportError as error:
        if url.scheme == "s3":
            raise missing_extra("Reading s3:// URLs", "s3") from None
        module = getattr(error.__cause__, "name", None) or url.scheme
        line = shlex.join([sys.executable, "-m", "pip", "install", _PACKAGES.get(url.scheme, module.partition(".")[0])])
        raise ConfigError(f"Reading {url.scheme}:// URLs needs a driver. Install it with: {line}") from None


def _open_driver(kind: Any, url: Url) -> Any:
    """Make a driver that remembers no listing, since a second run in one process must see today's files and keys."""
    options = kind._get_kwargs_from_urls(url.root_with_login)
    # fsspec passes these on with their escapes.
    options |= {key: unquote(options[key]) for key in ("username", "password") if key in options}
    if url.scheme == "s3":
        options |= _s3_options()
    elif url.is_web:
        options |= _web_options(url)
    driver = kind(skip_instance_cache=True, **options)
    driver.dircache.use_listings_cache = False
    if url.scheme == "s3":
        # These multiply with botocore's own, and a silent server would take many minutes to give up on.
        driver.retries = 2
        driver.s3.meta.events.register("after-call.s3.ListObjectsV2", _check_is_a_listing)
    return driver


def _check_is_a_listing(parsed: dict[str, Any], **_: Any) -> None:
    """Refuse any other page with status 200, such as a proxy's, which botocore takes for a listing of nothing."""
    if parsed.keys() <= {"ResponseMetadata"}:
        raise OSError("the server's answer is not a bucket's listing")


def _s3_options() -> dict[str, Any]:
    for name in ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        secrets.remember(os.environ.get(name, "").strip())
    configured = fsspec.config.conf.get("s3", {})
    secrets.remember_members(configured)
    ours = {
        "retries": {"mode": "standard", "total_max_attempts": 3},
        "read_timeout": _WAIT_SECONDS,
        "max_pool_connections": _REQUESTS_AT_ONCE,
    }
    return {"config_kwargs": ours | configured.get("config_kwargs", {})}


def _web_options(url: Url) -> dict[str, Any]:
    from aiohttp import ClientTimeout

    # aiohttp would end any download after five minutes, and spell a signed URL's escapes in its own way.
    timeout = ClientTimeout(sock_connect=_WAIT_SECONDS, sock_read=3 * _WAIT_SECONDS)
    client: dict[str, Any] = {"timeout": timeout, "trust_env": True}
    if encoding := _CONTENT_ENCODINGS.get(ending_of(url.web_name)):
        # A server may give the file's own compression as its Content-Encoding, which aiohttp would then undo.
        client |= {"auto_decompress": False, "headers": {"Accept-Encoding": encoding}}
    return {"client_kwargs": client, "encoded": "%" in url.path}
