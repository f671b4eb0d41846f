"""Stdout and stderr that never raise, so that a closed pipe or a full disk cannot stop work half way."""

import io
import os
import select
import sys
from typing import Any


class Outlet(io.RawIOBase):
    """Drops what cannot be written. It is below `print`, so a validator's or a library's output is covered too."""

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


def guard(name: str, descriptor: int) -> Outlet | None:
    """Put an outlet under `sys.stdout` or `sys.stderr`, unless a calling program has put its own stream there."""
    stream = getattr(sys, name)
    if stream is not getattr(sys, f"__{name}__"):
        return None
    if stream is None:
        stream = _in_place_of_closed(descriptor)
        setattr(sys, f"__{name}__", stream)
    outlet = Outlet(getattr(stream.buffer, "raw", stream.buffer))
    by_line = stream.line_buffering or stream.write_through
    setattr(sys, name, io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, None, by_line))
    return outlet


def _in_place_of_closed(descriptor: int) -> io.TextIOWrapper:
    """Otherwise the next file or socket would get this number, and with it what libraries print."""
    opened = os.open(os.devnull, os.O_WRONLY)
    try:
        os.fstat(descriptor)
    except OSError:
        os.dup2(opened, descriptor)
    return open(opened, "w", encoding="utf-8", errors="replace")
