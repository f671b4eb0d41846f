"""A source's files: which are read, which are left out, and what each is called."""

import logging
import os
import time
from importlib.util import find_spec
from pathlib import Path

from extract.errors import InputError, missing_extra
from extract.input_files import InputFile
from extract.pipeline import OverriddenSource, SourceSettings
from extract.secrets import masked
from extract.sources import formats
from extract.sources.formats import ending_of
from extract.sources.paths import files_of, folder_of
from extract.text import counted, digest, dump_json, in_utf8, storable

log = logging.getLogger("extract")

# How long after one write a second can still get the same time: a clock tick, or two seconds on FAT.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


class Listing:
    def __init__(self, source: SourceSettings) -> None:
        if "://" in (source.path or ""):
            raise InputError(
                f"{masked(source.path or '')} is a URL, and `source.path` and --input take only local files. "
                "Copy the files here first; for a database, give `source.url` and `source.query`."
            )
        path, endings = Path(source.path or ""), formats.readable_endings()
        self.is_one_file = os.path.exists(path) and not path.is_dir()
        if self.is_one_file and ending_of(path.name) not in endings:
            if ending_of(path.name) in formats.OF_THE_EXTRA:
                raise missing_extra(f"Reading {path.name}", "documents")
            raise InputError(
                f"Cannot tell what kind of file {path} is. Save or rename it as one of: {', '.join(endings)}."
            )
        self.folder, names = files_of(path)
        self.names = [name for name in names if ending_of(name) in endings]
        self.left_out = [name for name in names if ending_of(name) not in endings]
        # A sentence, if documents were left out.
        self.want_of_extra: str | None = None
        self._report(self.left_out, endings)
        if not names:
            log.info(f"There are no files in {path}.")
        own = source.own_path if isinstance(source, OverriddenSource) else source.path
        self._home = self.folder if own == source.path else folder_of(Path(own)) if own else None
        self._prefixes = {str(self._home), os.path.realpath(self._home)} if self._home else set()
        self._real_folder = os.path.realpath(self.folder)
        extras = [formats.has_documents_extra(), bool(find_spec("fastexcel"))] * source.attachments
        columns = [source.id, source.text, source.keep, source.encoding]
        self._of_tables, self._of_documents = dump_json(columns), dump_json([columns, source.ocr, extras])

    def describe(self, name: str, state: tuple[int, int] | None) -> InputFile:
        """`state` is from `state_of`, a moment ago."""
        below, real = self._below_home(name), os.path.join(self._real_folder, name)
        own = storable(in_utf8(name if below is None else below))
        is_table = ending_of(name) in formats.TABLES
        settings = self._of_tables if is_table else self._of_documents
        return InputFile(
            name=own,
            key=digest(in_utf8(real if below is None else below)),
            stamp=f"{state[0]} {state[1]} {digest(real)[:8]}" if state and _is_settled(state[1]) else None,
            settings=digest(settings + own),
            modified=state[1] / 1e9 if state else time.time(),
            home=None if below is None else str(self._home),
            given=name,
            path=real,
            is_table=is_table,
        )

    def state_of(self, name: str) -> tuple[int, int] | None:
        """Its size and time."""
        try:
            facts = os.stat(os.path.join(self.folder, name))
        except OSError:
            return None
        return facts.st_size, facts.st_mtime_ns

    def _below_home(self, name: str) -> str | None:
        """Its path below the pipeline's own folder, so that --input does not change a file's id."""
        if self._home == self.folder:
            return name
        for folder in (str(self.folder), self._real_folder):
            path = Path(folder, name)
            for prefix in self._prefixes:
                if path.is_relative_to(prefix):
                    return path.relative_to(prefix).as_posix()
        return None

    def _report(self, left_out: list[str], endings: list[str]) -> None:
        if documents := [name for name in left_out if ending_of(name) in formats.OF_THE_EXTRA]:
            what = f"Left out {counted(len(documents), 'document')} in {self.folder}, such as {documents[0]}."
            self.want_of_extra = f"{what} {missing_extra('Reading documents', 'documents')}"
            if self.names:
                log.warning(self.want_of_extra)
        if others := [name for name in left_out if ending_of(name) not in formats.OF_THE_EXTRA]:
            log.warning(
                f"Left out {counted(len(others), 'file')} in {self.folder}, such as {others[0]}. "
                f"Can read: {', '.join(endings)}."
            )


def _is_settled(modified_ns: int) -> bool:
    return abs(time.time_ns() - modified_ns) > (_TICK_NS if modified_ns % 10**9 else _COARSE_TICK_NS)
