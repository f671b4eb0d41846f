"""A process for parsers, so that one that crashes, hangs or eats all memory costs only the file that it was given.

It is started as a module and not through `multiprocessing`, which would import the calling program again.
"""

import os
import resource
import select
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from inspect import isgenerator
from multiprocessing.connection import Connection, Pipe
from pkgutil import resolve_name
from typing import Any

from extract.errors import ConfigError, ExtractError, RunStopped, StopReason
from extract.sources.reading.limits import TIME_VARIABLE
from extract.sources.reading.opening import check_stop
from extract.text import excerpt

_ENVIRONMENT = {
    # There is a worker for each core, and each thread's stack would count against the memory limit.
    **dict.fromkeys(("OMP_THREAD_LIMIT", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    # The PDF library's allocator would otherwise reserve a gigabyte at once.
    "MIMALLOC_ARENA_RESERVE": "32MiB",
}
_POLL_MILLISECONDS = 100
_seconds = 0.0


class WorkerFailed(Exception):
    """The worker has died or given up. The message is the cause, as a clause: "it took over 30 s, the limit"."""


class Worker:
    """Runs functions in a process with limits on memory and time, for one thread at a time.

    The process starts when it is first needed, and again after it has failed. It inherits the files in `descriptors`.
    """

    def __init__(self, megabytes: int, seconds: float, descriptors: tuple[int, ...] = ()) -> None:
        self._megabytes, self._seconds, self._descriptors = megabytes, seconds, descriptors
        self._process: subprocess.Popen[bytes] | None = None
        self._is_abandoned = False

    def call(self, function: str, *arguments: Any) -> Any:
        """Call `function`, given as "module:name". Our own errors pass through, and any other is WorkerFailed."""
        (result,) = self.stream(function, *arguments)
        return result

    def stream(self, function: str, *arguments: Any) -> Iterator[Any]:
        """Call a generator as `call` does a function, and give its values."""
        if self._process is None:
            self._start()
        # If the process is gone, the read below says so.
        with suppress(OSError):
            self._connection.send((function, arguments))
        while True:
            kind, value = self._receive()
            if kind in ("next", "result"):
                yield value
            if kind == "error":
                raise value
            if kind != "next":
                return

    def abandon(self) -> None:
        """Make the thread that waits for this worker give up. Any thread may call it."""
        self._is_abandoned = True

    def close(self) -> int | None:
        """End the process, and return its exit code."""
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        self._connection.close()
        return process.wait()

    def _start(self) -> None:
        try:
            self._connection, theirs = Pipe()
            self._answers = select.poll()
            self._answers.register(self._connection, select.POLLIN)
            with theirs:
                limits = map(str, (theirs.fileno(), self._megabytes, self._seconds))
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *limits],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno(), *self._descriptors],
                    env={**os.environ, **_ENVIRONMENT, "PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
                    # Ctrl-C is for the run to handle.
                    start_new_session=True,
                )
            self._receive()
        except (OSError, WorkerFailed) as error:
            raise ConfigError(
                f"Cannot start a process to read files in: {error}. "
                f"Check the limits on processes and memory, and that {sys.executable} can import extract."
            ) from None

    def _receive(self) -> tuple[str, Any]:
        try:
            while not self._answers.poll(_POLL_MILLISECONDS):
                self._check_stop()
            message: tuple[str, Any] = self._connection.recv()
        except (EOFError, OSError):
            ended = self.close()
            self._check_stop()
            raise WorkerFailed(self._cause(ended)) from None
        if message[0] == "failure":
            # A parser that has failed may have left memory or state behind.
            self.close()
            raise WorkerFailed(message[1] or f"it needs over {self._megabytes:,} MB of memory, the limit")
        return message

    def _check_stop(self) -> None:
        check_stop()
        if self._is_abandoned:
            raise RunStopped(StopReason.INTERRUPTED, "The reading was given up.")

    def _cause(self, ended: int | None) -> str:
        if ended == -signal.SIGALRM:
            return f"it took over {self._seconds:g} s, the limit; {TIME_VARIABLE} changes that"
        return f"it crashed its reader, or needs over {self._megabytes:,} MB of memory, the limit"


def restart_clock(times: float = 1) -> None:
    """Give the work in a worker its time anew, or so many times that. The alarm ends even a loop in C code."""
    signal.setitimer(signal.ITIMER_REAL, times * _seconds)


def serve() -> None:
    """Answer calls in the worker's process, until the other side is gone."""
    global _seconds
    descriptor, megabytes, _seconds = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    # A lower limit that the user has set stays.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    connection = Connection(descriptor)
    connection.send(("ready", None))
    while True:
        for message in _answer(*connection.recv()):
            # Waiting for the other side is not the file's fault.
            left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
            connection.send(message)
            signal.setitimer(signal.ITIMER_REAL, left if message[0] == "next" else 0)


def _answer(name: str, arguments: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    try:
        function = resolve_name(name)
        restart_clock()
        result = function(*arguments)
        if isgenerator(result):
            yield from (("next", value) for value in result)
            yield "end", None
        else:
            yield "result", result
    except ExtractError as error:
        yield "error", error
    except ImportError as error:
        yield "error", ConfigError(f"A package that reads files is broken: {error}. Install extract again.")
    except MemoryError:
        yield "failure", None
    except RecursionError:
        yield "failure", "it is nested too deeply"
    except Exception as error:
        yield "failure", f"it is damaged: {type(error).__name__}: {excerpt(str(error), 200).rstrip('.')}"
