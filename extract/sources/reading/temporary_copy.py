"""A copy on disk of a fetched or unpacked file, for a reader that cannot take a stream."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from extract.errors import ConfigError
from extract.sources.reading.opening import Openable, unreadable

PIECE_BYTES = 2**20


class OnDisk(NamedTuple):
    path: Path
    # What another process has to inherit, for `path` to work there.
    descriptors: tuple[int, ...] = ()


@contextmanager
def on_disk(path: Openable, most_bytes: int | None = None) -> Iterator[OnDisk]:
    """Any but a local file is copied, and cut soon after `most_bytes`."""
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
    """A temporary file that is in no folder, so that not even a kill leaves it behind."""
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
