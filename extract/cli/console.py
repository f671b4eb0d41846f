"""What every command shares: results on stdout, logs and errors on stderr, and signals."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout

import click

from extract.config.secrets import strike
from extract.errors import StopReason
from extract.stop_signal import StopSignal
from extract.text import printable

_SIGNALS = {signal.SIGINT: StopReason.INTERRUPTED, signal.SIGTERM: StopReason.TERMINATED}


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(strike(record.getMessage())), file=sys.stderr)


class UnsortedGroup(click.Group):
    """Lists its commands in the order of their definition."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def log_to_stderr() -> None:
    log = logging.getLogger("extract")
    log.handlers, log.propagate = [_AboveTheBar()], False
    log.setLevel(logging.INFO)


def say(text: str = "") -> None:
    """Print a result. Records and models can put anything in it, so control characters are disarmed."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding))


def complain(message: str) -> None:
    click.echo(printable(strike(f"Error: {message}")), err=True)


def prints_to_stderr() -> AbstractContextManager[object]:
    """What a schema file or Ray prints would otherwise land in the middle of --json."""
    return redirect_stdout(sys.stderr)


@contextmanager
def stopping_on_signals(given: StopSignal | None = None) -> Iterator[StopSignal]:
    """A signal winds the run down. A second Ctrl-C ends the process at once, which loses nothing stored."""
    stop_signal = given or StopSignal()

    def on_signal(number: int, _frame: object) -> None:
        stop_signal.interrupt(_SIGNALS[signal.Signals(number)])
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, on_signal) for number in _SIGNALS}
    try:
        with stop_signal.as_current():
            yield stop_signal
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
