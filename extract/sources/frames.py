"""The records of a frame that a program has handed over."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from extract.config.limits import core_limit
from extract.config.pipeline import SourceSettings
from extract.errors import InputError, missing_extra
from extract.records import Record
from extract.sources.read import Source
from extract.sources.reading import Assembler, SourceFile, formats
from extract.text import digest, digest_of_keep, dump_json

if TYPE_CHECKING:
    import polars as pl


class FrameSource(Source):
    """A frame as a source. Making one checks every row. `ids` and `texts` have an entry for each, in order.

    With `by_position`, each row is a record of its own, whatever columns the frame has.
    With `has_documents`, the text column has the paths of files, and each of `texts` is a key of `documents`.
    """

    def __init__(
        self, frame: "pl.DataFrame", settings: SourceSettings, *, by_position: bool, has_documents: bool
    ) -> None:
        super().__init__(settings.model_copy(update={"path": None, "url": None}))
        assembler, header = self._assembler, frame.columns
        everywhere = assembler.require(header, "`data`")
        everywhere = everywhere._replace(id=[]) if by_position else everywhere
        used = everywhere.names_in(header)
        places = assembler.places(used, "`data`")
        self.has_hashed_ids = not (by_position or places.id)
        self.ids: list[str] = []
        self.texts: list[str] = []
        self._keeps: list[dict[str, str | None]] = []
        # By id, what a table keeps already. It stays, where the frame has no such column.
        self.kept_before: Mapping[str, dict[str, str | None]] = {}
        # Each is known by its bytes, so that a file's name may be used again, and a moved file is not paid for twice.
        self.documents: dict[str, Record] = {}
        columns = [_cells(frame.get_column(name)) for name in used]
        if has_documents:
            columns.append(self._read_documents(columns[cast(int, places.text[0])]))
            places = places._replace(text=[len(used)])
        for position, cells in enumerate(zip(*columns, strict=True)):
            if by_position:
                id, (text, keep) = str(position), assembler.values(cells, places, _origin(position))
            else:
                record = assembler.record(cells, places, _origin(position))
                id, text, keep = record.id, record.text, record.keep
            self.ids.append(id)
            self.texts.append(text)
            if keep:
                self._keeps.append(keep)
        assembler.report()

    def is_stored_in(self, entry: Any, text: str) -> bool:
        """Return whether an entry of the ledger is for this text or document, and not for an older one of its id."""
        if not (document := self.documents.get(text)):
            return bool(entry.text_hash == digest(text))
        # A document keeps the text that an earlier release made of the same bytes.
        return bool(entry.text_hash == document.text_hash or (document.raw and entry.raw_text == document.raw.text))

    def _read_documents(self, paths: Sequence[str | None]) -> list[str | None]:
        """Fill `documents`, and return the key of each of these paths."""
        from extract.sources.documents import DocumentReader

        assembler = Assembler(self._settings.model_copy(update={"id": None, "text": ("text",), "keep": ()}))
        files = [_document_at(path, assembler) for path in dict.fromkeys(filter(None, paths))]
        keys = {}
        with closing(DocumentReader(self._options, core_limit() or os.cpu_count() or 1)) as reader:
            started = [(file.label, parsing) for file in files for parsing, _ in reader.start(file, ())]
            for path, parsing in started:
                document = cast(Record, parsing.result())
                content = document.raw and document.raw.content
                keys[path] = key = content if content and not document.unreadable else digest(f"{path}\0{content}")
                self.documents[key] = document
        return [path and keys[path] for path in paths]

    def _rows(self) -> Iterator[Record]:
        keeps, before = iter(self._keeps), self.kept_before
        rows = partial(zip, self.ids, self.texts, strict=True)
        blank = {id for id, text in rows() if not text.strip()}
        have_both = {id for id, text in rows() if id in blank and text.strip()}
        for position, (id, text) in enumerate(rows()):
            keep = next(keeps, {})
            # The result sets a blank row aside, so it must not take the place of another row's text.
            is_set_aside = id in have_both and not text.strip()
            kept = before[id] | keep if id in before else keep
            if document := self.documents.get(text):
                raw = document.raw and document.raw._replace(keep=digest_of_keep(dump_json(kept)))
                yield replace(document, id=id, keep=kept, raw=raw)
            else:
                yield Record("" if is_set_aside else id, text, kept, _origin(position))


def _document_at(path: str, assembler: Assembler) -> SourceFile:
    file, ending = Path(path).expanduser(), formats.ending_of(path)
    if not file.exists():
        raise InputError(f"`data` has the path {path}, and there is no such file. Correct it, or leave it out.")
    if file.is_dir():
        raise InputError(f'`data` has the path {path}, which is a folder. Give its files, as in folder.glob("*.pdf").')
    if ending not in formats.DOCUMENTS:
        raise InputError(
            f"`data` has the path {path}, which is not one document. Give files that end in "
            f"{', '.join(formats.DOCUMENTS)}. For a table or a mailbox, use `extract.run`."
        )
    if ending in formats.NEED_DOCUMENTS_EXTRA and not formats.has_documents_extra():
        raise missing_extra(f"Reading {path}", "documents")
    return SourceFile(file, path, assembler)


def _cells(column: "pl.Series") -> list[Any]:
    import polars as pl

    # Such a column gives what its values are stored as: 600 for the pandas period 2020-01.
    if isinstance(kind := column.dtype, pl.BaseExtension) and kind.ext_storage() != pl.String:
        raise InputError(
            f"The column `{column.name}` of `data` has the type {kind.ext_name()}, which cannot be read as text. "
            "Convert it first; in pandas, with .astype(str)."
        )
    return column.to_list()


def _origin(position: int) -> str:
    return f"`data` row {position}"
