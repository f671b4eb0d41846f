"""A source's files: which are read, which are left out, and what each is called."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from extract.config.pipeline import OverriddenSource, SourceSettings
from extract.errors import ConfigError, InputError, missing_extra
from extract.input_files import DEFAULT_OCR, EVERY_ATTACHMENT, InputFile, ReadWith
from extract.sources.folders.folder import Folder, ListedFile, Url, location_of
from extract.sources.folders.local import LocalFolder, includes
from extract.sources.reading import ending_of, formats
from extract.text import counted, digest, dump_json, in_utf8, storable

log = logging.getLogger("extract")

_UNPACK = f"Unpack it: the only compressed files that are read are tables in {' and '.join(formats.COMPRESSED)}."


class Listing:
    """Lists the files that `source.path` covers, and warns of those that cannot be read."""

    def __init__(self, source: SourceSettings, read_with: ReadWith) -> None:
        location = location_of(source.path or "")
        self.folder = folder = _folder_at(location, _own_location(source, location))
        names = sorted(folder.names, key=lambda name: name.split("/"))
        path = names[0] if folder.is_one_file else str(location)
        readable = formats.ReadableNames(path, has_documents="documents" in read_with.extras)
        self.names = [name for name in names if name in readable]
        self.left_out = [name for name in names if name not in readable]
        if folder.is_one_file and self.left_out:
            raise _unknown_kind_error(str(location), names[0], readable.endings)
        # It says so, if documents were left out for lack of the extra.
        self.missing_extra_note: str | None = None
        self._report(readable.endings)
        if not names:
            log.info(f"There are no files in {location}.")
        self._table_settings = dump_json([source.id, source.text, source.keep, source.encoding])
        self._document_settings = dump_json([read_with, source.keep])

    def describe(self, name: str, file: ListedFile) -> InputFile:
        below = self.folder.below_home(name)
        own = storable(in_utf8(name if below is None else below))
        is_table = formats.kind_of(name) in formats.TABLES
        settings = self._table_settings if is_table else self._document_settings
        # Release 2.0 read only one sheet, so what it remembers of a workbook does not hold.
        settings += "every sheet" * (formats.kind_of(name) == ".xlsx")
        return InputFile(
            name=own,
            key=_key(file.address if below is None else below),
            stamp=file.version and f"{file.version} {digest(file.address)[:8]}",
            settings=digest(settings + own) if is_table else f"{digest(settings + ending_of(own))} {digest(own)}",
            modified=time.time() if file.modified is None else file.modified,
            home=None if below is None else self.folder.home,
            given=name,
            path=file.address,
            is_table=is_table,
        )

    def left_out_keys(self) -> Iterator[str]:
        """Give the `InputFile.key` of each file that is in the source, but was left out for its ending.

        A packed one also gives the key that it had before, since packing a file in place removes no record.
        """
        for name in self.left_out:
            place = self.folder.below_home(name) or self.folder.file(name).address
            yield _key(place)
            if (ending := ending_of(name)) in formats.PACKINGS:
                yield _key(place[: -len(ending)])

    def _report(self, endings: list[str]) -> None:
        documents, compressed, others = list[str](), list[str](), list[str]()
        for name in self.left_out:
            is_document = ending_of(name) in formats.NEED_DOCUMENTS_EXTRA
            is_table = formats.kind_of(name) in formats.TABLES
            (documents if is_document else compressed if is_table else others).append(name)
        if documents:
            how = missing_extra("Reading documents", "documents")
            self.missing_extra_note = f"{self._left_out_sentence(documents, 'document')} {how}"
            if self.names:
                log.warning(self.missing_extra_note)
        if compressed:
            paths = " or ".join(f'"{self.folder}/**/*{ending}"' for ending in sorted(set(map(ending_of, compressed))))
            what = self._left_out_sentence(compressed, "compressed table")
            log.warning(f"{what} To read compressed tables in place of plain files, set `source.path` to {paths}.")
        if others:
            fix = f" {_UNPACK}" * (ending_of(others[0]) in formats.PACKINGS)
            log.warning(f"{self._left_out_sentence(others, 'file')}{fix} Can read: {', '.join(endings)}.")

    def _left_out_sentence(self, left_out: list[str], noun: str) -> str:
        return f"Left out {counted(len(left_out), noun)} in {self.folder}, such as {left_out[0]}."


def read_with(source: SourceSettings) -> ReadWith:
    """Return what these settings, and the extras that are installed, mean for a document."""
    has_documents = formats.has_documents_extra()
    globs = source.attachments if isinstance(source.attachments, tuple) else EVERY_ATTACHMENT * source.attachments
    extras = ("documents",) * has_documents + ("excel",) * bool(globs and find_spec("fastexcel"))
    ocr = source.ocr if isinstance(source.ocr, str) else DEFAULT_OCR * (has_documents and source.ocr is not False)
    return ReadWith(attachments=tuple(sorted(globs)), extras=extras, ocr=ocr).with_columns(
        source.id, source.text, source.encoding
    )


def is_input(source: SourceSettings, file: Path) -> bool:
    """Return whether a run reads this local file, or would once it is written."""
    # A command that only writes need not have the source's variables.
    with suppress(ConfigError):
        if source.path and isinstance(location := location_of(source.path), Path):
            readable = formats.ReadableNames(location.name, has_documents=formats.has_documents_extra())
            return includes(location, file, readable)
    return False


def _key(place: str) -> str:
    """Return a file's key. `place` is its path below the pipeline's own folder, or else its address."""
    return digest(in_utf8(place))


def _own_location(source: SourceSettings, location: Path | Url) -> Path | Url | None:
    """Return the pipeline's own path. With --input it only names the files, so it need not be within reach."""
    if not isinstance(source, OverriddenSource):
        return location
    with suppress(ConfigError):
        return location_of(source.own_path) if source.own_path else None
    return None


def _folder_at(location: Path | Url, own: Path | Url | None) -> Folder:
    if isinstance(location, Path):
        return LocalFolder(location, own if isinstance(own, Path) else None)
    # The import is here so that a local run does not load fsspec.
    from extract.sources.folders.remote import BucketFolder, WebFolder

    kind = WebFolder if location.is_web else BucketFolder
    return kind(location, own if isinstance(own, Url) and own.root == location.root else None)


def _unknown_kind_error(shown: str, name: str, endings: list[str]) -> Exception:
    ending = ending_of(name)
    if ending in formats.NEED_DOCUMENTS_EXTRA:
        return missing_extra(f"Reading {name}", "documents")
    if ending in formats.COMPRESSED:
        return InputError(f"{shown} is not named as a table, such as orders.csv{ending}. Rename it, or unpack it.")
    if packing := formats.PACKINGS.get(ending):
        return InputError(f"{shown} is a {packing[0]} file. {_UNPACK}")
    return InputError(f"Cannot tell what kind of file {shown} is. Save or rename it as one of: {', '.join(endings)}.")
