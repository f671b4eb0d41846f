"""A .gz or .zst table, unpacked as it is read."""

import gzip
import io
import sys
import zlib
from typing import IO, Any, Literal

from extract.errors import InputError
from extract.sources.reading import limits
from extract.sources.reading.opening import Openable, check_stop
from extract.text import excerpt

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".zst": zstd.open}
_BUFFER_BYTES = 2**16


class Unpacked:
    """Stands in for the file inside `packed`. Its stream can go back only to its start."""

    def __init__(self, packed: Openable, ending: str) -> None:
        self._packed, self._ending = packed, ending

    def __str__(self) -> str:
        return str(self._packed)

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return io.BufferedReader(_Unpacking(self._packed.open(mode), self._ending, str(self)), _BUFFER_BYTES)


class _Unpacking(io.RawIOBase):
    def __init__(self, packed: IO[bytes], ending: str, name: str) -> None:
        self._packed, self._ending, self._name = packed, ending, name
        self._unpacked: io.BufferedIOBase = _UNPACKERS[ending](packed)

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
        except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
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
