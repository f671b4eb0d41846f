"""Opening an input file, with errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from typing import IO, Literal, Protocol, TextIO

from extract.errors import InputError
from extract.sources.reading import formats
from extract.sources.reading.limits import RECORD_CHARACTERS
from extract.stop_signal import current_stop

SOURCE_ENCODING = "`source.encoding`"
BOM = "\ufeff"


class Openable(Protocol):
    """A `Path`, an object in a bucket, or the table inside a compressed file. Messages name it by its `str`."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


class OutOfReach(InputError):
    """The server that holds the source has failed. That is no fault of a file, so none is skipped or rejected."""


@contextmanager
def open_text(
    path: Openable, encoding: str, encoding_option: str = SOURCE_ENCODING, newline: str | None = ""
) -> Iterator[TextIO]:
    """The file past its BOM."""
    try:
        with TextIOWrapper(path.open("rb"), encoding=encoding, newline=newline) as file:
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
    """A file's lines. One past the record limit is cut just after it, so that it is never held whole."""
    return iter(partial(file.readline, RECORD_CHARACTERS + 1), "")


def check_stop() -> None:
    """For reading that may go on for long between two records."""
    if stop_signal := current_stop.get():
        stop_signal.check()


def unreadable(path: Openable | str, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror or error}. Check the path and its permissions.")
