"""Opening an input file as text, unpacked, or as a copy on disk, with errors that name the file."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal, NamedTuple, Protocol, TextIO

from extract.errors import ConfigError, InputError
from extract.sources.reading import formats, limits
from extract.stop_signal import current_stop
from extract.text import excerpt

SOURCE_ENCODING = "`source.encoding`"
BOM = "\ufeff"

_UNPACKERS = {".gz": "gzip", ".zst": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"}
_BUFFER_BYTES = 2**16

PIECE_BYTES = 2**20


class Openable(Protocol):
    """A `Path`, an object in a bucket, or the table inside a compressed file. Messages name it by its `str`."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


class OutOfReach(InputError):
    """The server that holds the source has failed. That is no fault of a file, so none is skipped or rejected."""


@contextmanager
def open_text(
    path: Openable, encoding: str, encoding_option: str = SOURCE_ENCODING, newline: str | None = ""
) -> Iterator[TextIO]:
    """Open a file as text, past its BOM, and raise InputError for whatever goes wrong in reading it."""
    try:
        with io.TextIOWrapper(path.open("rb"), encoding=encoding, newline=newline) as file:
            if packing := formats.packing_of(file.buffer.read(formats.HEAD_BYTES)):
                raise _packed_error(path, packing, is_source=encoding_option == SOURCE_ENCODING)
            file.seek(0)
            if file.read(1) != BOM:
                file.seek(0)
            yield file
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding} text. Save it as UTF-8, or set {encoding_option} to the encoding that it has: "
            "often cp1252 for a CSV from Excel, or utf-16 for its Unicode text."
        ) from None
    except OSError as error:
        raise unreadable(path, error) from None


def _packed_error(path: Openable, packing: str, *, is_source: bool) -> InputError:
    fix, ending = "Unpack it", formats.ending_of(str(path))
    if packing == ".zip":
        fix += ", or end its name in .xlsx if it is a workbook"
    elif is_source and packing in formats.COMPRESSED and ending in formats.TABLES:
        fix += f", or end both its name and `source.path` in {ending}{packing}"
    return InputError(f"{path} is a {formats.PACKINGS[packing][0]} file, not text. {fix}.")


def bounded_lines(file: TextIO) -> Iterator[str]:
    """Give a file's lines. One past the record limit is cut just after it, so that it is never held whole."""
    return iter(partial(file.readline, limits.RECORD_CHARACTERS + 1), "")


def check_stop() -> None:
    """Raise if the run was asked to stop. Call it where reading may go on for long between two records."""
    if stop_signal := current_stop.get():
        stop_signal.check()


def unreadable(path: Openable | str, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror or error}. Check the path and its permissions.")


class Unpacked:
    """The table inside a .gz or .zst file, unpacked as it is read. Its stream can go back only to its start."""

    def __init__(self, packed: Openable, ending: str) -> None:
        self._packed, self._ending = packed, ending

    def __str__(self) -> str:
        return str(self._packed)

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return io.BufferedReader(_Unpacking(self._packed.open(mode), self._ending, str(self)), _BUFFER_BYTES)


class _Unpacking(io.RawIOBase):
    def __init__(self, packed: IO[bytes], ending: str, name: str) -> None:
        self._packed, self._ending, self._name = packed, ending, name
        # The libraries are imported here, since few sources need them.
        library = import_module(_UNPACKERS[ending])
        self._unpacked: io.BufferedIOBase = library.open(packed)
        self._errors = (library.BadGzipFile, zlib.error) if ending == ".gz" else library.ZstdError

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._unpacked.seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        # Blank lines give no record, and a small file can hold millions.
        check_stop()
        try:
            count = self._unpacked.readinto(buffer)
            # gzip takes a file of no bytes for a whole one.
            if not count and not self._packed.tell():
                raise EOFError
        except EOFError:
            raise InputError(f"{self._name} is cut short. Copy or export it again.") from None
        except self._errors as error:
            raise InputError(
                f"{self._name} cannot be unpacked ({excerpt(str(error), 200)}). "
                f"Export it again, or take {self._ending} off its name if it is not compressed."
            ) from None
        if self._unpacked.tell() > max(limits.FREELY_UNPACKED_BYTES, limits.PACKING_RATIO * self._packed.tell()):
            raise InputError(
                f"{self._name} unpacks to over {limits.PACKING_RATIO} times its size, the limit. "
                "If it is a real table, unpack it first."
            )
        return count

    def close(self) -> None:
        with self._packed:
            self._unpacked.close()
        super().close()


class OnDisk(NamedTuple):
    path: Path
    # Another process has to inherit these, for `path` to work there.
    descriptors: tuple[int, ...] = ()


@contextmanager
def on_disk(path: Openable, most_bytes: int | None = None) -> Iterator[OnDisk]:
    """Give a file on disk, for a reader that takes no stream. Any but a local one is copied, up to `most_bytes`."""
    if isinstance(path, Path):
        yield OnDisk(path)
        return
    try:
        with path.open("rb") as file:
            copy = nameless_copy(iter(partial(file.read, PIECE_BYTES), b""), str(path), most_bytes)
    except OSError as error:
        raise unreadable(path, error) from None
    with copy:
        yield OnDisk(Path(f"/dev/fd/{copy.fileno()}"), (copy.fileno(),))


def nameless_copy(pieces: Iterator[bytes], name: str, most_bytes: int | None) -> IO[bytes]:
    """Write the pieces to a temporary file that is in no folder, so that not even a kill leaves it behind."""
    try:
        with ExitStack() as stack:
            copy = stack.enter_context(TemporaryFile())
            for piece in pieces:
                copy.write(piece)
                if most_bytes is not None and copy.tell() > most_bytes:
                    break
            copy.seek(0)
            stack.pop_all()
            return copy
    except OSError as error:
        raise ConfigError(
            f"Cannot copy {name} to a temporary file: {error.strerror or error}. Set TMPDIR to a folder with room."
        ) from None
