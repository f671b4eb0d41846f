"""`FILE.deleted.csv`, which stands beside a `--since` file and names the rows that have left the table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from extract.commands.export.columns import FileColumn, frames_of
from extract.commands.export.writers import write_file
from extract.errors import ConfigError
from extract.files import Readers, written_whole
from extract.schema.layout import Kind
from extract.store.rows import id_sha256

_COLUMNS = (FileColumn("_id", Kind.TEXT), FileColumn("_id_sha256", Kind.TEXT))
_HEADER = b"_id,_id_sha256\n"


def deleted_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.deleted.csv")


def check_name_is_free(target: Path) -> None:
    """Raises if some other file has the name, since a loader would take it for the list."""
    if os.path.lexists(path := deleted_file(target)) and not _is_ours(path):
        raise ConfigError(
            f"--since lists the rows that have left in {path}, and another file has that name. "
            "Move it away, or give -o another name."
        )


def write_deleted(target: Path, pages: Iterable[Sequence[Sequence[Any]]], readers: Readers) -> int:
    """Write the ids, each of which comes with its hash if that is stored. Returns how many there were.

    With none, the list of an earlier export is removed, since it could name a row that is back.
    """
    path, rest, written = deleted_file(target), filter(None, pages), 0
    if (first := next(rest, None)) is None:
        if _is_ours(path):
            path.unlink()
        return 0

    def lines() -> Iterator[list[tuple[str | None, str]]]:
        nonlocal written
        for page in chain([first], rest):
            written += len(page)
            yield [(id, id_hash or id_sha256(id)) for id, id_hash in page]

    # Whoever loads the one file needs the other.
    with written_whole(path, Readers.of_file(target) if target.exists() else readers) as draft:
        write_file(frames_of(lines(), _COLUMNS), _COLUMNS, draft, fixed_places=False)
    return written


def _is_ours(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_HEADER)) == _HEADER
    return False
