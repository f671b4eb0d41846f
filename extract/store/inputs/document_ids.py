"""Which record each document of tonight's source is, where documents are named by their files.

A record follows its bytes from one path to another. Other bytes in the same file are an edit of it. A name that has
left and comes back with other bytes, or that another folder has too, is a new record, with a number after its id.
"""

import json
import os
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.input_files import InputFile, Whereabouts
from extract.store.db import PAGE, Store, chunks, forgotten, inputs
from extract.store.inputs.known_files import KnownFiles
from extract.store.inputs.staging import StagedRecord
from extract.store.rows import change_notes, forgotten_among
from extract.text import digest, in_utf8, storable

_LINK = ("file", "file_name", "file_address", "file_has_left")
_IS_A_DOCUMENT = inputs.c.file.is_not(None)
_HAS_LEFT = sa.func.coalesce(inputs.c.file_has_left, sa.false())
# The hash of a document's bytes.
_CONTENT = sa.func.substr(inputs.c.raw_text, 1, 32)
# Empty files are all alike, and one that could not be opened has no hash.
TELLS_NOTHING = (None, "", ":", sha256().hexdigest()[:32])


class Home(NamedTuple):
    """The folder that a pipeline's documents are read from, noted to tell when `source.path` names another."""

    # As in `Whereabouts`.
    address: str
    # The path from the pipeline file, which stays the same when a project is moved, or a link is pointed elsewhere.
    relative: str | None

    @classmethod
    def of(cls, places: Whereabouts, pipeline_file: Path | None) -> "Home | None":
        named = places.home_as_named
        relative = os.path.relpath(named, pipeline_file.parent) if named and pipeline_file else None
        return cls(places.home, relative) if places.home else None

    def is_same_as(self, other: "Home") -> bool:
        return self.address == other.address or (self.relative is not None and self.relative == other.relative)


@dataclass(slots=True, eq=False)
class Document:
    """One of tonight's documents. `id` is what it was staged as, and in the end its record's, or None if forgotten."""

    file: InputFile
    id: str | None
    content: str | None
    name: str

    @classmethod
    def of(cls, file: InputFile, staged: StagedRecord) -> "Document":
        # An id has no spaces around it, unless it is that of a file that could not be read.
        name = file.name if staged.id == file.name else file.name.strip()
        return cls(file, staged.id, staged.content, name)

    @property
    def has_telling_bytes(self) -> bool:
        return self.content not in TELLS_NOTHING

    def link(self, id: str) -> dict[str, Any]:
        """Return the stored input's columns that tie the record `id` to this file."""
        address = None if self.file.home else storable(in_utf8(self.file.path))
        return dict(zip(_LINK, (self.file.key, None if self.name == id else self.name, address, False), strict=True))


@dataclass(slots=True, eq=False)
class _Record:
    """A document in the ledger."""

    id: str
    content: str | None
    # These four are the columns of `_LINK`.
    key: str
    other_name: str | None
    address: str | None
    has_left: bool | None

    @property
    def name(self) -> str:
        return self.other_name or self.id

    @property
    def is_at_home(self) -> bool:
        return self.key == digest(self.name)

    @property
    def link(self) -> dict[str, Any]:
        return dict(zip(_LINK, (self.key, self.other_name, self.address, self.has_left), strict=True))


class DocumentIds:
    """Making one gives each of `documents` its id, and stores nothing. `store` is None before the first run."""

    def __init__(
        self,
        store: Store | None,
        documents: Sequence[Document],
        places: Whereabouts,
        known: KnownFiles,
        home: Home | None,
    ) -> None:
        self._store, self._places, self._known = store, places, known
        self._is_a_mirror = store is not None and store.on_missing != "keep"
        may_be_here = sa.true() if self._is_a_mirror else ~_HAS_LEFT
        self._records = {record.id: record for record in self._stored(may_be_here)}
        self._found: dict[_Record, Document] = {}
        # The records whose files hold other bytes tonight.
        self._overwritten: dict[_Record, Document] = {}
        # By id, the ledger's columns to change, and those of the records that are new.
        self._links: dict[str, dict[str, Any]] = {}
        self.new_links: dict[str, dict[str, Any]] = {}
        # By the hash of its id, the key of the file that holds a forgotten document now.
        self._forgotten_files: dict[str, str | None] = {}
        noted = store and store.noted("home")
        self._home, self._last_home = home, Home(*json.loads(noted)) if noted else None

        if home and self._last_home and not home.is_same_as(self._last_home) and not self._is_a_mirror:
            self._tie_to_addresses(self._last_home.address)
        others = self._follow_paths(documents)
        # The record of a twin that has left must not take over the file of a forgotten document.
        self._passed_over = {document for document in others if self._was_passed_over(document)}
        others = self._follow_bytes([document for document in others if document not in self._passed_over])
        others = self._pass_over_forgotten_bytes([*self._passed_over, *others])
        self._name_new_records(self._take_as_edits(others))
        for record, document in self._found.items():
            self._relink(record, document)
        for record in self._records.values():
            if record not in self._found and not record.has_left and self._is_gone(record, only_from_here=True):
                self._links[record.id] = record.link | {"file_has_left": True}

    def save(self, store: Store, *, is_whole_source: bool) -> None:
        """Store the changed ties between records and files. Call it before the ledger takes tonight's texts."""
        moved = self._forgotten_files
        if is_whole_source and not self._is_a_mirror:
            gone = (row.id_hash for row in self._forgotten if row.file and not self._known.was_met(row.file))
            moved = dict.fromkeys(gone) | moved
        if not (self._links or moved or self._home != self._last_home):
            return
        with store.db.transaction():
            if self._home:
                store.note(home=json.dumps(self._home))
            change_notes(store, self._links)
            for id_hash, key in moved.items():
                its_row = (store.ours(forgotten), forgotten.c.id_hash == id_hash)
                store.db.execute(forgotten.update().where(*its_row).values(file=key))

    def _tie_to_addresses(self, former_home: str) -> None:
        """Treat the documents of the former source folder as if --input had reached them there."""
        for record in self._records.values():
            if record.is_at_home and not record.has_left:
                address = in_utf8(former_home + record.name)
                record.key, record.address, record.has_left = digest(address), storable(address), False
                self._links[record.id] = record.link

    def _follow_paths(self, documents: Sequence[Document]) -> list[Document]:
        """Find the documents that are where they were, with the same bytes. Return the others."""
        records = sorted(self._records.values(), key=lambda record: not record.has_left)
        by_key = {record.key: record for record in records}
        # A file has another key once its folder has become the source folder.
        by_address = {record.address: record for record in records if record.address}
        others = []
        for document in documents:
            file = document.file
            record = by_key.get(file.key) or by_address.get(file.path)
            if record and document.content in (record.content, None):
                self._found[record] = document
                continue
            others.append(document)
            if record:
                self._overwritten[record] = document
        return others

    def _follow_bytes(self, documents: list[Document]) -> list[Document]:
        """Find the documents that were moved, or that have come back. Return the others."""
        hashes = {document.content for document in documents if document.has_telling_bytes}
        if hashes and not self._is_a_mirror:
            among = _CONTENT.in_(hashes) if len(hashes) <= PAGE else sa.true()
            self._records |= {record.id: record for record in self._stored(_HAS_LEFT & among, hashes)}
        # Of several with the same bytes, the one that left last is the likeliest.
        candidates = sorted(
            (record for record in reversed(self._records.values()) if record.content in hashes),
            key=lambda record: bool(record.has_left),
        )
        free = [record for record in candidates if record not in self._found]
        documents = self._pair(documents, free, lambda name: name)
        gone = [record for record in free if record not in self._found and self._is_gone(record)]
        return self._pair(self._pair(documents, gone, os.path.basename), gone, lambda name: "")

    def _pair(self, documents: list[Document], records: list[_Record], part: Callable[[str], str]) -> list[Document]:
        """Give each document a record with the same bytes and the same `part` of its name. Return those with none."""
        alike = defaultdict[tuple[str | None, str], deque[_Record]](deque)
        for record in records:
            if record not in self._found:
                alike[record.content, part(record.name)].append(record)
        edited, others = set(self._overwritten.values()), []
        for document in documents:
            waiting = alike.get((document.content, part(document.name)))
            # A file that is edited to say what another once said is still the same file.
            if waiting and (document not in edited or self._has_just_gone(waiting[0])):
                self._found[waiting.popleft()] = document
            else:
                others.append(document)
        return others

    def _was_passed_over(self, document: Document) -> bool:
        """Whether it has a forgotten document's bytes, in a file that was there before and had no record."""
        is_forgotten = document.has_telling_bytes and document.content in self._forgotten_contents
        return is_forgotten and self._known.was_there(document.file.key) and not self._known.by_content(document.file)

    def _pass_over_forgotten_bytes(self, documents: list[Document]) -> list[Document]:
        """Keep a forgotten document forgotten when it is moved. Return the others."""
        known = self._known
        where, arrived = set[tuple[str | None, str]](), defaultdict[str | None, deque[str]](deque)
        for document in documents:
            if document.has_telling_bytes and document.content in self._forgotten_contents:
                document.id, file = None, document.file
                where.add((document.content, file.key))
                # A copy that was passed over before has not been moved there.
                if file.home and document not in self._passed_over:
                    arrived[document.content].append(file.key)
        for row in self._forgotten:
            # If a copy took the bar from the file itself, an edit of that file would be extracted.
            is_unchanged = row.file and known.was_met(row.file) and not known.was_parsed(row.file)
            if arrived[row.content] and not (is_unchanged or (row.content, row.file) in where):
                self._forgotten_files[row.id_hash] = arrived[row.content].popleft()
        return [document for document in documents if document.id is not None]

    def _take_as_edits(self, documents: list[Document]) -> list[Document]:
        """Take other bytes in a record's file for its new text. Return the documents that have no record."""
        own = {document: record for record, document in self._overwritten.items()}
        others = []
        for document in documents:
            record = own.get(document)
            if record is None and self._is_a_mirror:
                record = self._records.get(document.name)
                record = record if record and record.name == document.name else None
            if record and record not in self._found:
                self._found[record] = document
            else:
                others.append(document)
        return others

    def _name_new_records(self, documents: list[Document]) -> None:
        barred = {self._forgotten_files.get(row.id_hash, row.file) for row in self._forgotten}
        for page in chunks(documents):
            taken = self._taken([document.name for document in page])
            barred |= self._barred_for_good([key for new in page for key in (new.file.key, digest(new.name))])
            for document in page:
                name, key = document.name, document.file.key
                if key in barred or digest(name) in barred:
                    document.id = None
                    continue
                document.id = self._numbered(name) if name in taken or name in self.new_links else name
                self.new_links[document.id] = document.link(document.id)

    def _numbered(self, name: str) -> str:
        for numbers in chunks(count(2), 100):
            taken = self._taken(ids := [f"{name} ({number})" for number in numbers])
            if free := [id for id in ids if id not in taken and id not in self.new_links]:
                break
        return free[0]

    def _taken(self, ids: list[str]) -> set[str]:
        """Return those of one chunk of ids that a document has, or that were forgotten."""
        if not (store := self._store):
            return set()
        query = sa.select(inputs.c.record_id).where(store.ours(inputs), inputs.c.record_id.in_(ids), _IS_A_DOCUMENT)
        return {*store.db.execute(query).scalars(), *forgotten_among(store, ids)}

    def _relink(self, record: _Record, document: Document) -> None:
        link, document.id = document.link(record.id), record.id
        # A copy that --input reached does not take the record from the source folder's own file.
        is_a_copy = record.is_at_home and not document.file.home and not self._is_gone(record)
        if link != record.link and not is_a_copy:
            self._links[record.id] = link

    def _has_just_gone(self, record: _Record) -> bool:
        return not record.has_left and self._is_gone(record)

    def _is_gone(self, record: _Record, *, only_from_here: bool = False) -> bool:
        """Whether its bytes are no longer in its file. With `only_from_here`, that must be in tonight's folder."""
        if record.has_left or record in self._overwritten:
            return True
        if self._known.was_met(record.key) or not (address := self._address_of(record)):
            return False
        return (address.startswith(self._places.folder) or not only_from_here) and self._places.lacks(address)

    def _address_of(self, record: _Record) -> str | None:
        if record.address or not record.is_at_home:
            return record.address
        return self._places.home and self._places.home + record.name

    def _stored(
        self, condition: sa.ColumnElement[bool], contents: Collection[str | None] | None = None
    ) -> Iterator[_Record]:
        """Give the ledger's documents, in order of arrival."""
        if store := self._store:
            query = sa.select(inputs.c.record_id, _CONTENT, *(inputs.c[name] for name in _LINK))
            for page in store.pages(query.where(store.ours(inputs), _IS_A_DOCUMENT, condition), inputs.c.seq):
                yield from (_Record(*row[:-1]) for row in page if contents is None or row[1] in contents)

    @cached_property
    def _forgotten(self) -> Sequence[Any]:
        """The forgotten documents whose bytes are known."""
        if not (store := self._store):
            return []
        return store.db.execute(forgotten.select().where(store.ours(forgotten), forgotten.c.content.is_not(None))).all()

    @cached_property
    def _forgotten_contents(self) -> set[str]:
        return {row.content for row in self._forgotten}

    def _barred_for_good(self, hashes: list[str]) -> set[str]:
        """Return those that were forgotten with no hash of their bytes, which could tell another file from theirs."""
        if not (store := self._store):
            return set()
        query = sa.select(forgotten.c.id_hash).where(store.ours(forgotten), forgotten.c.content.is_(None))
        return set(store.db.execute(query.where(forgotten.c.id_hash.in_(hashes))).scalars())
