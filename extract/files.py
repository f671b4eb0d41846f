"""Writing a file whole, or not at all, and telling whether two paths lead to one file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from extract.errors import ConfigError


def is_same_file(one: Path, other: Path) -> bool:
    """Through links and in any spelling. Neither need exist."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Gives a path beside `target` to write to, and renames it to `target` if all went well."""
    draft = target.with_name(f".{target.stem}.{token_hex(4)}.part{target.suffix}")
    try:
        draft.touch()
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(
            f"Cannot write {target}: {error.strerror or error}. "
            "Check that its folder exists and has room, and that no program has the file open."
        ) from None
