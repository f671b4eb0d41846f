"""Tying the documents of an earlier release to their files, so that each keeps its id and is not paid for again.

Release 1.0 noted nothing of a document's file, and named it by its path below --input. Release 2.0 kept a hash of the
file's place, and noted only which files were there at its last run.
"""

import logging
import os
import re
from collections import defaultdict
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from extract.input_files import InputFile, Whereabouts
from extract.records import Record
from extract.store.adoption.texts import date_line, is_a_mail
from extract.store.db import Store, files, forgotten, inputs
from extract.store.inputs import TELLS_NOTHING, Document, StagedRecord
from extract.store.rows import change_notes, entries_by_id, forgotten_among
from extract.text import ATTACHMENT_START, digest, in_utf8, storable

log = logging.getLogger("extract")

# Only the id tells that it was a document. It has no raw hash until a later release has met its file.
_IS_OF_1_0 = inputs.c.raw_text.is_(None) & sa.or_(
    *(sa.func.lower(inputs.c.record_id).like(f"%{ending}") for ending in (".txt", ".md", ".eml"))
)
_IS_OF_2_0 = inputs.c.raw_text.is_not(None) & inputs.c.file.is_not(None) & inputs.c.file_has_left.is_(None)
_COLUMNS = ("raw_text", "file", "file_name", "file_address", "file_has_left")
_RECIPIENTS = re.compile(r"^(?:To|Cc|Bcc|Reply-To): .*\n", re.MULTILINE)
_LINKS_AND_LAYOUT = re.compile(r"<\w+:[^<>\s]*>|[\W_]")


class ForgottenFiles:
    """The documents that were forgotten before their files were known."""

    def __init__(self, store: Store) -> None:
        when = forgotten.c.file_unknown_at
        query = sa.select(forgotten.c.id_hash, when).where(store.ours(forgotten), when.is_not(None))
        self.times: dict[str, float] = {row.id_hash: row.file_unknown_at for row in store.db.execute(query)}

    def id_of(self, file: InputFile) -> str | None:
        """Return the id under which a file was forgotten. All that can tell is its name, and that it was there then."""
        candidates = _ids_under_1_0(file) if self.times else ()
        return next((id for id in candidates if file.modified <= self.times.get(digest(id), 0)), None)


class EarlierDocuments:
    """Looking for them passes over all inputs, so it is done only while there `may_be_any`."""

    def __init__(self, store: Store, *, may_be_any: bool) -> None:
        self._store, self._forgotten, self.may_be_any = store, ForgottenFiles(store), may_be_any
        # By id, the columns to change.
        self._changes = defaultdict[str, dict[str, Any]](dict)
        # The ids of 1.0's documents that were found tonight.
        self._found: set[str] = set()
        # Tonight's other documents that have the name or the text of one of 1.0's.
        self._namesakes: list[Document] = []
        self._raw_by_text = defaultdict[str, list[str | None]](list)

    def note(self, record: Record, staged: StagedRecord, file: InputFile) -> None:
        if (stored := self._of_2_0.get(record.id)) and self._had_left(stored, staged):
            self._changes[record.id]["file_has_left"] = True
        if not (self._of_1_0 or self._forgotten.times):
            return
        if id := self._id_under_1_0(record, file):
            self._found.add(id)
            self._changes[id] |= Document.of(file, staged).link(id)
            if self._of_1_0[id].text_hash == staged.text_hash:
                self._changes[id]["raw_text"] = staged.raw_text
            return
        if record.id in self._of_1_0:
            self._namesakes.append(Document.of(file, staged))
        text_hash = digest(_as_1_0_had_it(record.text)) if is_a_mail(file) else staged.text_hash
        self._raw_by_text[text_hash].append(staged.raw_text)

    def link(self, places: Whereabouts) -> None:
        """Store the file of each document as far as it is known. One not met counts as in the source folder."""
        self.may_be_any = bool(self._of_1_0 or self._of_2_0)
        unmet = {id: stored for id, stored in self._of_1_0.items() if id not in self._found}
        edited = {document.name: document for document in reversed(self._namesakes)}
        for id, stored in unmet.items():
            if id in edited and not stored.file_has_left:
                self._changes[id] |= edited[id].link(id)
            elif stored.file is None:
                self._changes[id]["file"] = digest(id)
            # With the hash of its bytes, a renamed document is followed as any other.
            moved = self._raw_by_text.get(stored.text_hash)
            if moved and (id in edited or stored.file_has_left or (places.home and places.lacks(places.home + id))):
                self._changes[id]["raw_text"] = moved.pop()
        for id, stored in self._of_2_0.items():
            if not stored.file_address and digest(address := in_utf8(places.folder + id)) == stored.file:
                self._changes[id]["file_address"] = storable(address)
        if self._changes:
            before = self._of_1_0 | self._of_2_0
            notes = {
                id: {name: changes.get(name, getattr(before[id], name)) for name in _COLUMNS}
                for id, changes in self._changes.items()
            }
            with self._store.db.transaction():
                change_notes(self._store, notes)

    def are_all_adopted(self) -> bool:
        return not (self._forgotten.times or (self.may_be_any and self._store.count(inputs, _IS_OF_1_0)))

    @cached_property
    def _of_1_0(self) -> dict[str, Any]:
        return self._stored(_IS_OF_1_0)

    @cached_property
    def _of_2_0(self) -> dict[str, Any]:
        return self._stored(_IS_OF_2_0)

    def _stored(self, condition: sa.ColumnElement[bool]) -> dict[str, Any]:
        if not self.may_be_any:
            return {}
        query = sa.select(inputs.c.record_id, inputs.c.text_hash, *(inputs.c[name] for name in _COLUMNS))
        pages = self._store.pages(query.where(self._store.ours(inputs), condition), inputs.c.seq)
        return {stored.record_id: stored for page in pages for stored in page}

    def _had_left(self, stored: Any, staged: StagedRecord) -> bool:
        """Tell whether 2.0 saw a document's file leave the source folder, where other bytes now have its name."""
        content = stored.raw_text.partition(":")[0]
        has_other_bytes = content not in TELLS_NOTHING and staged.content not in (None, content)
        is_its_place = stored.file == staged.file == digest(stored.record_id)
        is_judged = has_other_bytes and is_its_place and self._store.on_missing == "keep"
        return is_judged and not self._store.count(files, files.c.file == stored.file)

    def _id_under_1_0(self, record: Record, file: InputFile) -> str | None:
        """Return the id under which 1.0 stored this document. If it was forgotten there, bar today's id too."""
        store = self._store
        query = sa.select(inputs.c.record_id, inputs.c.file).where(
            store.ours(inputs), inputs.c.record_id.in_([record.id, *_ids_under_1_0(file)])
        )
        keys = {stored.record_id: stored.file for stored in store.db.execute(query)}
        # An id that is now another file's name belongs to that file.
        free = (id for id in keys if not (file.home and os.path.lexists(os.path.join(file.home, id))))
        unmet = [id for id in ([record.id] if record.id in keys else free) if id in self._of_1_0]
        for id, entry in entries_by_id(store, unmet).items():
            if id not in self._found and _is_the_same_document(entry.text, record, file):
                return id
        if record.id in keys or file.key in keys.values():
            return None
        if (id_then := self._forgotten.id_of(file)) and not forgotten_among(store, [record.id]):
            store.db.execute(forgotten.insert().values(table_name=store.table, id_hash=digest(record.id)))
            log.warning(f"Skipped {file.name}, since {id_then} was forgotten. If this is another file, rename it.")
        return None


def _ids_under_1_0(file: InputFile) -> list[str]:
    """Return its path below each folder that --input may have named. Under LANG=C, a byte past ASCII became a mark."""
    steps = file.path.split("/") if file.home else []
    names = [file.given, *("/".join(steps[start:]) for start in range(1, len(steps)))]
    spellings = ((storable(in_utf8(name)), os.fsencode(name).decode("ascii", "replace")) for name in names)
    return [id for id in dict.fromkeys(id for pair in spellings for id in pair) if id != file.name]


def _is_the_same_document(stored_text: str, record: Record, file: InputFile) -> bool:
    """Compare the texts. Today's reader may make another body of a mail, so its headers or its bare words tell."""
    if stored_text == record.text:
        return True
    if not is_a_mail(file):
        return False
    text = _as_1_0_had_it(record.text)
    if date_line(text):
        return stored_text.partition("\n\n")[0] == text.partition("\n\n")[0]
    return _LINKS_AND_LAYOUT.sub("", stored_text) == _LINKS_AND_LAYOUT.sub("", text)


def _as_1_0_had_it(mail: str) -> str:
    """Take the attachments and the recipients out of a mail's text."""
    head, gap, body = mail.partition(ATTACHMENT_START)[0].partition("\n\n")
    return (_RECIPIENTS.sub("", f"{head}\n").removesuffix("\n") + gap + body).strip()
