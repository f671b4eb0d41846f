"""A pipeline's source as a stream of records."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from extract.errors import InputError
from extract.pipeline import SourceSettings
from extract.records import Record
from extract.secrets import masked
from extract.sources.assembly import Assembler
from extract.sources.paths import files_of, includes
from extract.sources.source_file import SourceFile
from extract.sources.sql import queried

# By a file's ending, the function that takes a `SourceFile` and gives its records.
# Each is imported when it is first needed, since some bring heavy packages.
_READERS = {
    ".csv": "extract.sources.tables.delimited:records",
    ".tsv": "extract.sources.tables.delimited:records",
    ".jsonl": "extract.sources.tables.json_files:records_of_lines",
    ".ndjson": "extract.sources.tables.json_files:records_of_lines",
    ".json": "extract.sources.tables.json_files:records",
    ".parquet": "extract.sources.tables.parquet:records",
    ".xlsx": "extract.sources.tables.excel:records",
    ".txt": "extract.sources.documents.plain:records",
    ".md": "extract.sources.documents.plain:records",
    ".eml": "extract.sources.documents.mail:records",
}


def read_records(source: SourceSettings) -> Iterator[Record]:
    """Raises InputError, naming the file and line, as soon as it meets something that it cannot read."""
    assembler = Assembler(source)
    if source.url and source.query:
        with queried(source.url, source.query) as (header, rows):
            places = assembler.require(header, "`source.query`")
            for number, cells in enumerate(rows, 1):
                yield assembler.record(cells, places, f"query row {number}")
    elif "://" in (source.path or ""):
        raise InputError(
            f"{masked(source.path or '')} is a URL, and `source.path` and --input take only local files. "
            "Copy the files here first; for a database, give `source.url` and `source.query`."
        )
    else:
        folder, names = files_of(Path(source.path or ""), _READERS)
        for name in names:
            file = SourceFile(folder / name, name, source.encoding, assembler)
            yield from resolve_name(_READERS[file.path.suffix.lower()])(file)
    assembler.report()


def is_input(source: SourceSettings, file: Path) -> bool:
    """Whether a run reads this file, or would once it is written."""
    return source.path is not None and includes(Path(source.path), file, _READERS)
