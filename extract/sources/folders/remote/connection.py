"""Calls to a driver: several at once, never in the way of Ctrl-C, and with errors that name the cause and the fix."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from extract.config.secrets import strike_from_error
from extract.errors import ExtractError, InputError, RunStopped, StopReason
from extract.sources.folders.locations import Url
from extract.sources.folders.remote.drivers import REQUESTS_AT_ONCE, driver_class, open_driver
from extract.sources.reading import OutOfReach, check_stop
from extract.text import excerpt

Result = TypeVar("Result")

_POLL_SECONDS = 0.1


class Connection:
    def __init__(self, url: Url) -> None:
        self.url = url
        self._kind = driver_class(url)
        with self.in_use():
            self.driver: Any = self.call(lambda: open_driver(self._kind, url), url)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Calls are made inside this block. Those that are left at its end are given up."""
        # The other drivers, such as FTP's, have one connection that threads cannot share.
        self._threads = ThreadPoolExecutor(REQUESTS_AT_ONCE if self._kind.async_impl else 1, "extract-fetch")
        self._end: ExtractError | None = None
        try:
            yield
        finally:
            self._end = RunStopped(StopReason.INTERRUPTED, "The reading was given up.")
            self._threads.shutdown(wait=False, cancel_futures=True)

    def call(self, function: Callable[[], Result], about: object) -> Result:
        return self.result_of(self.start(function, about))

    def start(self, function: Callable[[], Result], about: object) -> Future[Result]:
        """An error names `about`. It is an InputError, and OutOfReach unless the fault is that one file's."""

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
