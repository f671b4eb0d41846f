"""`export --kind other`: the documents that are of no kind, with their texts."""

from collections.abc import Iterator
from pathlib import Path

from extract.commands.export.files import FileColumn, write_file
from extract.config.pipeline import Pipeline
from extract.files import written_whole
from extract.schema.layout import Kind
from extract.store.db import IS_DELETED, State, Store, ledger, open_store, readers_of
from extract.store.rows import entry_pages

_COLUMNS = tuple(FileColumn(name, Kind.TEXT) for name in ("_id", "_record", "_pages", "text"))


def write_other(pipeline: Pipeline, target: Path) -> int:
    """Write them in order of arrival, and return how many there were."""
    with open_store(pipeline.root, "read") as root, written_whole(target, readers_of(root)) as draft:
        return write_file(_lines(root.of(pipeline)), _COLUMNS, draft, fixed_places=False)


def _lines(store: Store) -> Iterator[list[tuple[str, ...]]]:
    for entries in entry_pages(store, ledger.c.state != State.GONE, ~IS_DELETED):
        yield [(entry.row_id, entry.cut_from, entry.page_range, entry.text) for entry in entries]
