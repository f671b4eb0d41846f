"""The process around a command: its streams, its log, its exit code, and ending it when the user's code will not."""

import atexit
import gc
import io
import logging
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from extract.config.secrets import strike
from extract.console import command_on_the_pipeline, complain
from extract.errors import ExtractError, StopReason
from extract.logged_warnings import LoggedWarnings
from extract.stop_signal import code_was_abandoned
from extract.text import printable
from extract.wording import Caller

_SECONDS_TO_WIND_DOWN = 10
_SECONDS_TO_EXIT = 3
# A process of its own, since C code that holds the interpreter's lock stops every thread and every signal handler.
# Its input is the number of each signal that its parent gets.
_WATCHER = """
import os, signal, sys, time
parent, *seconds = map(float, sys.argv[1:])
stops = {signal.SIGINT, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, stops)
while (got := os.read(0, 1)) and got[0] not in stops:
    pass
for last, wait in enumerate(seconds if got else ()):
    end = time.monotonic() + wait
    while os.getppid() == parent and time.monotonic() < end:
        time.sleep(0.05)
    if os.getppid() == parent:
        os.kill(int(parent), signal.SIGKILL) if last else os.write(1, got)
"""


class UnsortedGroup(click.Group):
    """Lists its commands in the order of their definition."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class MainGroup(UnsortedGroup):
    """Runs a command, and turns the way that it ends into a message and an exit code."""

    def __call__(self, *args: Any, **settings: Any) -> Any:
        """Run a command as a process of its own."""
        _collect_garbage_seldom()
        try:
            with _exit_soon_after_a_signal():
                return self.main(*args, **settings)
        except SystemExit as ended:
            _exit_despite_threads(ended.code if isinstance(ended.code, int) else 1)
            raise

    def main(self, *args: Any, **settings: Any) -> Any:
        stdout = _guard("stdout", 1)
        _guard("stderr", 2)
        try:
            return super().main(*args, **settings)
        except SystemExit as ended:
            sys.stdout.flush()
            if stdout is None or stdout.error is None:
                raise
            complain(
                f"Cannot write to stdout: {stdout.error.strerror}. The command ran to its end, but what it printed "
                "is lost. Make room there, or send it elsewhere."
            )
            raise SystemExit(ended.code or 1) from None

    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("extract")
        log.handlers, log.propagate = [_AboveTheBar()], False
        log.setLevel(logging.INFO)
        try:
            with LoggedWarnings().gathering(), Caller(command_line=command_on_the_pipeline).addressed():
                return super().invoke(ctx)
        except ExtractError as error:
            complain(str(error))
            ctx.exit(error.stop_reason.exit_code)
        except KeyboardInterrupt:
            ctx.exit(StopReason.INTERRUPTED.exit_code)
        except click.NoSuchOption as error:
            if error.option_name != "--env-file":
                raise
            raise click.UsageError("--env-file goes before the command: extract --env-file FILE run ...") from None


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(strike(record.getMessage())), file=sys.stderr)


class _Outlet(io.RawIOBase):
    """A stream that drops what it cannot write, so that a closed pipe or a full disk cannot stop work half way.

    It is below `print`, so a validator's or a library's output is covered too.
    """

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        # The first failure, unless the reader merely left, as `head` does.
        self.error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            # A parent may have made the pipe non-blocking.
            while (written := self._raw.write(data)) is None:
                select.select([], [self._raw], [])
            return int(written)
        except BrokenPipeError:
            pass
        except OSError as error:
            self.error = self.error or error
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())


def _guard(name: str, descriptor: int) -> _Outlet | None:
    """Put an outlet under `sys.stdout` or `sys.stderr`, unless a calling program has put its own stream there."""
    stream = getattr(sys, name)
    if stream is not getattr(sys, f"__{name}__"):
        return None
    if stream is None:
        stream = _in_place_of_closed(descriptor)
        setattr(sys, f"__{name}__", stream)
    outlet = _Outlet(getattr(stream.buffer, "raw", stream.buffer))
    by_line = stream.line_buffering or stream.write_through
    setattr(sys, name, io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, None, by_line))
    return outlet


def _in_place_of_closed(descriptor: int) -> io.TextIOWrapper:
    """Open the null device under this number. Otherwise the next file would get it, with what libraries print."""
    opened = os.open(os.devnull, os.O_WRONLY)
    try:
        os.fstat(descriptor)
    except OSError:
        os.dup2(opened, descriptor)
    return open(opened, "w", encoding="utf-8", errors="replace")


def _collect_garbage_seldom() -> None:
    """Keep the collector from going through the modules' objects at the start and at the end, and run it seldom.

    Nearly all that a record allocates is freed without it, and its default is to run every few records.
    """

    def after_the_imports(*_: object) -> None:
        gc.callbacks.remove(after_the_imports)
        gc.set_threshold(20_000)

    gc.set_threshold(400_000)
    gc.callbacks.append(after_the_imports)
    atexit.register(gc.freeze)


@contextmanager
def _exit_soon_after_a_signal() -> Iterator[None]:
    """End the process if the block does not end soon after SIGTERM or Ctrl-C. Nothing that is stored is lost."""
    with ExitStack() as stack:
        # Without the watcher, a signal still ends all but a stuck run.
        with suppress(OSError):
            if os.name == "posix" and threading.current_thread() is threading.main_thread():
                _start_watcher(stack)
        yield


def _exit_despite_threads(code: int) -> None:
    """End the process soon if interrupted code has left threads behind, which Python would wait for at exit."""
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    if (code > 128 or code_was_abandoned.is_set()) and not all(thread.daemon for thread in others):
        timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [code])
        timer.daemon = True
        timer.start()


def _start_watcher(stack: ExitStack) -> None:
    arguments = map(str, (os.getpid(), _SECONDS_TO_WIND_DOWN, _SECONDS_TO_EXIT))
    command = [sys.executable, "-I", "-S", "-c", _WATCHER, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    watcher = stack.enter_context(subprocess.Popen(command, bufsize=0, start_new_session=True, **pipes))  # type: ignore[call-overload]

    def exit_when_told() -> None:
        if got := watcher.stdout.read(1):
            with suppress(OSError):
                os.write(2, b"Error: The command did not stop in time, and was ended. Finished work is kept.\n")
            os._exit(128 + got[0])

    listener = threading.Thread(target=exit_when_told, name="extract-exit", daemon=True)
    listener.start()
    stack.callback(listener.join)
    stack.callback(watcher.kill)
    os.set_blocking(watcher.stdin.fileno(), False)
    stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(watcher.stdin.fileno(), warn_on_full_buffer=False))
