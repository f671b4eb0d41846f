"""Storing a record's division: each document gets its number, and goes to the store of its kind."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from extract.config.pipeline import OTHER
from extract.kinds.pairing import Version, paired
from extract.kinds.shelf import Shelf
from extract.planning.dividing import Cut, Division, cut_out
from extract.records import Input, Problem, Row
from extract.store.db import Store, chunks, documents, inputs, ledger
from extract.store.rows import (
    Filed,
    NoTables,
    Writer,
    documents_of,
    entries_where,
    rows_in,
    save_documents,
    take_numbers,
    texts_of,
)

# Each document of a record, with its `Filed.choices`.
Divided = Mapping[Division, str | None]
# Nothing tells an edit from another document of the same sender, which must not take over a person's kind unseen.
_DISPUTED = (
    "A person gave {0} the kind `{1}`. Its text has changed since, and the model takes it for `{2}`. "
    "Accept this line, and if `{1}` is no longer right, export {0} with --id and change its kind."
)


class Filing:
    """Writes an inbox's documents. `writers` are by kind, with one for `other`. Call it inside a transaction."""

    def __init__(self, inbox_writer: Writer, writers: Mapping[str, Writer]) -> None:
        self._writer, self._root = inbox_writer, inbox_writer.store
        self.shelves = {kind: Shelf(kind, writer) for kind, writer in writers.items()}
        # What a model can choose from today.
        self.choices = json.dumps(sorted(writers.keys() - {OTHER}))

    def change_kind(self, document_id: str, kind: str) -> None:
        """Give a document the kind that a person has chosen. Its record has to be divided as it is today."""
        record_id, _, number = document_id.rpartition("#")
        (was,) = documents_of(self._root, documents.c.record_id == record_id, documents.c.number == int(number))
        cut = cut_out(self._row(record_id).input, was.first_page, was.last_page)
        self._move([was], {was._replace(kind=kind, choices=None, run_id=self._writer.run_id): cut})

    def take_division(self, record_id: str, divisions: Sequence[Division]) -> None:
        """Divide a record as a person has said. The divisions cover all its pages."""
        row = self._row(record_id)
        self.file(row.input, dict.fromkeys(divisions), divisions)
        self._writer.put_list(row, ())
        for shelf in self.shelves.values():
            shelf.reject_the_unreadable()

    def file(self, input: Input, divided: Divided, decided: Sequence[Division] = ()) -> list[Problem]:
        """Store all of a record's documents. Those in `decided` have just been given their kinds.

        Returns a problem for each that has a person's kind from an earlier text, where the model now says otherwise.
        """
        stored = documents_of(self._root, documents.c.record_id == input.id, with_gone=True)
        earlier = {filed.number: filed for filed in stored}
        divisions = sorted(divided, key=lambda division: division.first_page)
        cuts = {division: cut_out(input, division.first_page, division.last_page) for division in divisions}
        old = self._versions(earlier, input)
        pairs = paired(old, [Version(one.kind, one.pages, cut.input.hash, cut.input.text) for one, cut in cuts.items()])
        numbers = iter(take_numbers(self._root, input.id, len(divisions) - len(pairs)))
        ids = [filed.id for filed in stored]
        corrected_as = {id: kind for kind, shelf in self.shelves.items() for id in shelf.corrected_among(ids)}
        now, disputes = dict[Filed, Cut](), list[Problem]()
        for at, (division, cut) in enumerate(cuts.items()):
            number = pairs.get(at) or next(numbers)
            filed = Filed(input.id, number, *division, input.hash, divided[division], self._writer.run_id)
            if (was := earlier.get(number)) and division not in decided:
                filed = filed._replace(run_id=was.run_id)
            elif was and not filed.is_a_persons and (was.text_hash != input.hash or was.kind is None):
                is_unchanged = old[number].hash == cut.input.hash
                filed = self._after_a_change(filed, was, is_unchanged=is_unchanged)
                if not is_unchanged and filed.kind != division.kind and filed.kind in self.shelves:
                    disputes.append(Problem(_DISPUTED.format(filed.id, filed.kind, division.kind)))
            if not filed.is_a_persons and filed.id in corrected_as:
                # In another table, or in none, the document would lose what a person has corrected.
                filed = filed._replace(kind=corrected_as[filed.id])
            now[filed] = cut
        self._move(stored, now)
        return disputes

    def _after_a_change(self, filed: Filed, was: Filed, *, is_unchanged: bool) -> Filed:
        """Return a document of a changed record. A person's kind stands, as does that of an unchanged document."""
        kind = was.kind or was.last_kind
        stands = was.is_a_persons or (is_unchanged and kind != OTHER and kind in self.shelves)
        return filed._replace(kind=kind, choices=was.choices) if stands else filed

    def _versions(self, earlier: Mapping[int, Filed], input: Input) -> dict[int, Version]:
        """Return each earlier document as the store that it is in has it, or any that it was in if it has gone."""
        by_id, found = {filed.id: filed for filed in earlier.values()}, dict[int, Version]()
        stores = {shelf.store.table: kind for kind, shelf in self.shelves.items()}
        for store in self._root.kinds() if by_id else ():
            for ids in chunks(by_id):
                query = sa.select(inputs.c.record_id, inputs.c.text_hash).where(store.ours(inputs))
                hashes = {line[0]: line[1] for line in store.db.execute(query.where(inputs.c.record_id.in_(ids)))}
                here = [id for id in hashes if by_id[id].kind == stores.get(store.table, store.table)]
                texts = texts_of(store, here)
                for id in (id for id in hashes if id in texts or by_id[id].kind is None):
                    filed = by_id[id]
                    kind = None if filed.is_a_persons or filed.text_hash == input.hash else filed.kind
                    found[filed.number] = Version(kind, filed.pages, hashes[id], texts.get(id))
        return found

    def _move(self, earlier: Sequence[Filed], now: Mapping[Filed, Cut]) -> None:
        kinds = {filed.number: filed.kind for filed in now}
        gone = [filed for filed in earlier if filed.kind and filed.number not in kinds]
        moved = [filed for filed in earlier if filed.kind and kinds.get(filed.number, filed.kind) != filed.kind]
        save_documents(self._root, [*now, *(filed._replace(kind=None, last_kind=filed.kind) for filed in gone)])
        by_kind = defaultdict[str | None, dict[Filed, Cut]](dict)
        for filed, cut in now.items():
            by_kind[filed.kind][filed] = cut
        for kind, shelf in self.shelves.items():
            for some in chunks(filed.id for filed in gone if filed.kind == kind):
                shelf.lose(some)
            for some in chunks(filed.id for filed in moved if filed.kind == kind):
                shelf.take_out(some)
            for page in chunks(by_kind[kind].items()):
                shelf.put(dict(page))

    def cut_again(self, record_ids: Sequence[str]) -> None:
        """Bring documents in line with records that have the same text, and other `keep` values or another file."""
        for record_id in record_ids:
            filed = documents_of(self._root, documents.c.record_id == record_id)
            if filed and filed[0].text_hash == (input := self._row(record_id).input).hash:
                self.file(input, {division_of(one): one.choices for one in filed})

    def _row(self, record_id: str) -> Row:
        (row,) = rows_in(self._root, entries_where(self._root, ledger.c.row_id == record_id))
        return row


def division_of(filed: Filed) -> Division:
    return Division(filed.kind or OTHER, filed.first_page, filed.last_page)


class InboxWriter(Writer):
    """The writer of an inbox's own store, which keeps the documents in line with their records."""

    filing: Filing

    def before_new_texts(self, record_ids: Sequence[str]) -> None:
        written = {shelf.store.table: shelf for shelf in self.filing.shelves.values()}
        for store in self.store.kinds() if record_ids else ():
            (written.get(store.table) or Shelf(store.table, _without_tables(store))).set_aside(record_ids)

    def after_new_notes(self, record_ids: Sequence[str]) -> None:
        self.filing.cut_again(record_ids)


def _without_tables(store: Store) -> Writer:
    """Return a writer for a kind that has left the pipeline, whose table is no longer written."""
    return Writer(store, NoTables(store), "", "")
