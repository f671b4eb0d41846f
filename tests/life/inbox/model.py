"""What an inbox's tables have to hold. It shares no code with the product.

How far a run gets before it stops is its own affair. So the model is shown each record's documents and each table's
rows, holds them against the promises, and takes them as they are. A run that ends has to leave nothing open.
"""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

from tests.life.inbox.team import (
    COVER,
    CREDIT_NOTES,
    INVOICES,
    MASTERS,
    OTHER,
    PRODUCTS,
    VENDORS,
    Text,
    choice_among,
    items_of,
    kind_of,
    pages_of,
    paper_of,
)
from tests.life.model import LARGEST_QTY, Record, SourceModel


@dataclass
class Packet(Record):
    """A record. Its `letter` is its papers."""

    # By id, each document that it has ever had.
    documents: dict = field(default_factory=dict)
    # The text that those are from, and whether anything about them is still to be asked.
    divided_as: str | None = None
    waits: bool = True

    @property
    def present(self):
        return [document for document in self.documents.values() if document.is_there]


@dataclass(eq=False)
class Document:
    id: str
    record: Packet = field(repr=False)
    text: Text = None
    pages: range = range(0)
    kind: str | None = None
    is_there: bool = True
    is_a_persons: bool = False
    # The kinds that the model could choose from.
    offered: frozenset = frozenset()
    # Until a run has ended, it may still have to be read, or to be matched.
    may_be_unread: bool = True
    may_be_unmatched: bool = True
    # It goes up with all that may end a line that is out with a reviewer.
    changes: int = 0
    # By kind and id, each of its rows and rejects.
    entries: dict = field(default_factory=dict, repr=False)

    def touch(self, *, is_unread=False):
        self.changes += 1
        self.may_be_unmatched, self.may_be_unread = True, self.may_be_unread or is_unread

    @property
    def own_entries(self):
        return [entry for entry in self.entries.values() if entry.kind == self.kind]

    @property
    def is_corrected(self):
        return any((entry.corrections or entry.matches) and not entry.is_dismissed for entry in self.own_entries)


@dataclass(eq=False)
class Entry:
    """A row or a reject, with what people have decided about it."""

    id: str
    kind: str
    document: Document = field(repr=False)
    code: str = ""
    # What its row held when it was last seen, whether that was stale, and the reason of its open reject.
    values: dict | None = None
    is_stale: bool = False
    reason: str | None = None
    corrections: dict = field(default_factory=dict)
    corrected_text: Text | None = None
    # The entry that a person chose, by the master's name and the value.
    matches: dict = field(default_factory=dict)
    # The texts for which a person has dismissed its row, and its reject.
    dismissed_rows: set = field(default_factory=set)
    dismissed_rejects: set = field(default_factory=set)
    is_retried: bool = False
    # Whether a person has kept its row, though the text no longer has it.
    is_kept: bool = False

    @property
    def is_dismissed(self):
        return self.document.text in self.dismissed_rows | self.dismissed_rejects


def laid_out(letter):
    """Return the text and the pages of each of a record's documents."""
    papers, found, first = letter.split(), [], 1
    for paper in papers:
        cover = papers[0] if papers[0][0] == COVER != paper[0] else ""
        found.append((Text(paper, cover), range(first, first := first + len(pages_of(paper)))))
    return found


def as_a_cell(pages):
    return f"{pages[0]}-{pages[-1]}" if len(pages) > 1 else str(pages[0])


class InboxModel(SourceModel):
    new_record = Packet

    def __init__(self, on_missing, effects, kinds, *, many, required):
        super().__init__(on_missing, effects)
        self.kinds, self._many, self._required = frozenset(kinds), many, required
        # The fields that each kind has gained.
        self.fields = {INVOICES: [], CREDIT_NOTES: []}
        # The master tables, and whether a run has read them as they are.
        self.masters, self.has_read_the_masters = deepcopy(MASTERS), False
        # Each paper with a kind that a model has given it, and the kinds that it could choose from.
        self.named = set()

    def has_many(self, kind):
        return self._many and kind == CREDIT_NOTES

    def is_required(self, kind):
        return self._required and kind == INVOICES

    @property
    def documents(self):
        return {id: document for record in self.records.values() for id, document in record.documents.items()}

    def entries(self, kind):
        found = (entry for document in self.documents.values() for entry in document.entries.values())
        return {entry.id: entry for entry in found if entry.kind == kind}

    def touch_all(self):
        for document in self.documents.values():
            document.touch()

    def _change_text(self, record, letter):
        if letter != record.letter:
            self.effects["text changed"] += 1
            record.letter, record.waits = letter, True
            for document in record.documents.values():
                document.touch()

    # Dividing.

    def open_pages(self, record, asked, id):
        """Return the pages of a record that a run may ask the kinds of."""
        if record.missing == "delete" or asked.id not in (None, id):
            return frozenset()
        if record.divided_as != record.letter:
            return frozenset(number for _, pages in laid_out(record.letter) for number in pages)
        is_named = asked.refresh and asked.id == id
        documents = (one for one in record.present if not one.is_a_persons and (is_named or self._may_get_a_kind(one)))
        return frozenset(number for document in documents for number in document.pages)

    def _may_get_a_kind(self, document):
        return document.kind not in self.kinds and not self.kinds <= document.offered

    def take_division(self, id, shown, open_pages):
        """Take over the documents that a record has after a run, if they are what it may have."""
        record, layout = self.records[id], laid_out(self.records[id].letter)
        record.waits = not shown.is_divided
        if not shown.documents:
            assert record.divided_as != record.letter, f"{id} has lost its documents"
            return
        pages = [listed.pages for listed in shown.documents]
        assert pages == [as_a_cell(own) for _, own in layout], f"{id} is {record.letter}, and has the pages {pages}"
        now = {listed.id: text for listed, (text, _) in zip(shown.documents, layout, strict=True)}
        self._check_ids(record, now, {listed.id: listed.kind for listed in shown.documents})
        for document in record.present:
            if document.id not in now:
                self.effects["corrected document lost" if document.is_corrected else "document went"] += 1
                document.is_there = False
        for listed, (text, pages) in zip(shown.documents, layout, strict=True):
            self.effects["document came"] += listed.id not in record.documents
            document = record.documents.setdefault(listed.id, Document(listed.id, record))
            was_asked = pages[0] in open_pages and (shown.is_divided or record.divided_as != record.letter)
            self._check_kind(document, listed, text, was_asked=was_asked)
            self._take_document(document, listed.kind, text, pages)
        record.divided_as = record.letter

    def _check_ids(self, record, now, kinds):
        before = {document.id: document.text for document in record.present}
        for id, text in now.items():
            if (was := record.documents.get(id)) is None:
                rows = {row_id for document in record.documents.values() for _, row_id in document.entries}
                assert id not in rows, f"{id} was another document's row"
            elif was.text.paper[0] != text.paper[0]:
                # Nobody can tell an edit from a document that has taken the place of another of its kind.
                is_replaced = was.is_there and was.kind == kinds[id] and not was.is_a_persons
                assert is_replaced, f"{id} was {was.text}, and is now {text}"
        for text, times in (Counter(before.values()) & Counter(now.values())).items():
            kept = [id for id in now if before.get(id) == now[id] == text]
            assert len(kept) == times, f"{text} is unchanged, and has another id: {before} became {now}"
        for id, text in before.items():
            old, new = ([own for own in side if side[own].paper[0] == text.paper[0]] for side in (before, now))
            if len(old) == len(new) == 1 and new[0] not in record.documents:
                was = record.documents[id]
                has_another_kind = was.kind != kinds[new[0]] and not was.is_a_persons
                assert has_another_kind, f"{id} was edited, and is now {new[0]}"

    def _check_kind(self, document, listed, text, *, was_asked):
        assert listed.is_a_persons == document.is_a_persons, f"{listed} was {document}"
        is_unchanged = document.text == text and document.kind in self.kinds
        if document.is_a_persons or not was_asked or (is_unchanged and document.is_corrected):
            assert listed.kind == document.kind, f"{listed} was {document}"
            self.effects["kind outlived a new division"] += was_asked and document.is_a_persons
            return
        if any(
            entry.kind == listed.kind and (entry.corrections or entry.matches) for entry in document.entries.values()
        ):
            return
        is_named = (text.paper, listed.kind, self.kinds) in self.named
        assert is_named or (is_unchanged and listed.kind == document.kind), f"no model has said {listed} of {text}"
        self.effects["misfiled"] += kind_of(text.paper) in self.kinds and listed.kind != kind_of(text.paper)
        self.effects["other got a new kind"] += self._may_get_a_kind(document) and document.kind == OTHER != listed.kind
        document.offered = self.kinds

    def _take_document(self, document, kind, text, pages):
        if document.text:
            self.effects["document returned"] += not document.is_there
            self.effects["document edited"] += document.text != text
            self.effects["document moved"] += document.pages != pages
        if (document.kind, document.text, document.is_there) != (kind, text, True):
            document.touch(is_unread=True)
            for entry in document.entries.values():
                entry.is_kept = False
        document.kind, document.text, document.pages, document.is_there = kind, text, pages, True

    def finish(self, id):
        """Note that a run has done all that there was to do for a record."""
        record = self.records[id]
        assert not record.waits, f"{id} is not divided"
        for document in record.documents.values():
            if document.kind in self.kinds:
                document.may_be_unread = document.may_be_unmatched = False
                for entry in document.own_entries:
                    entry.is_retried = False

    # The tables.

    def entry_for(self, kind, id, cells):
        """Return the entry of a row or a line. An id that is new has to be one that nothing else has had."""
        if entry := self.entries(kind).get(id):
            return entry
        document = self.documents.get(id.removesuffix("#0"))
        if self.has_many(kind) and not document:
            record = self.records[id.rpartition("#")[0]]
            (document,) = (one for one in record.present if as_a_cell(one.pages) == cells["_pages"])
        assert (document and document.kind) == kind, f"{id} in {kind} is of no document of that kind: {document}"
        return document.entries.setdefault((kind, id), Entry(id, kind, document))

    def check_table(self, kind, rows, rejects):
        """`rejects` are the lines of the kind's open rejects."""
        for id, cells in (rejects | rows).items():
            self.entry_for(kind, id, cells).code = cells["code"]
        for id, entry in self.entries(kind).items():
            row, line = rows.get(id), rejects.get(id)
            reason = line and line["_reason"]
            self.effects[reason] += reason != entry.reason
            entry.reason = reason
            try:
                self._check_entry(entry, row, line)
            except AssertionError as failure:
                failure.add_note(f"{entry}\n{entry.document}\nrow: {row}\nreject: {line}")
                raise
        for document in self.documents.values():
            if document.kind == kind and self._is_settled(document):
                self._check_all_is_there(document, rows.keys() | rejects.keys())

    def _is_settled(self, document):
        may_be_held = document.may_be_unmatched and self.is_required(document.kind)
        record = document.record
        return document.is_there and not (
            document.may_be_unread or may_be_held or record.waits or record.missing == "delete"
        )

    def _check_all_is_there(self, document, ids):
        """Each of a document's items is in exactly one row or open reject, or was dismissed."""
        entries = [entry for entry in document.own_entries if entry.id in ids or self._may_be_dismissed(entry)]
        if self.has_many(document.kind) and kind_of(document.text.paper) == document.kind:
            for code in (item["code"] for item in items_of(document.text.paper)):
                own = [entry for entry in entries if entry.code == code]
                current = [
                    entry for entry in own if entry.id in ids and not entry.is_kept and entry.reason != "text_changed"
                ]
                assert own, f"{code} of {document} has no row and no reject"
                assert len(current) <= 1, f"{code} of {document} is in {current}"
        else:
            assert entries, f"{document} has no row and no reject"

    def _may_be_dismissed(self, entry):
        texts, text = entry.dismissed_rows | entry.dismissed_rejects, entry.document.text
        return text in texts or (self.has_many(entry.kind) and text.paper in (own.paper for own in texts))

    def _check_entry(self, entry, row, line):
        document, is_seen = entry.document, row or line
        if document.kind != entry.kind or document.record.missing == "delete":
            assert not is_seen, "it has left this table"
            return
        has_a_decision = entry.corrections or entry.matches
        if not document.is_there and is_seen:
            assert has_a_decision or entry.is_retried or entry.is_kept, "its record no longer has it"
        if entry.corrections and not (is_seen or self._may_be_dismissed(entry)):
            is_on_its_way = document.is_there and not self._is_settled(document)
            assert is_on_its_way, "a correction is lost"
        if document.text in entry.dismissed_rows and not document.record.waits:
            assert not is_seen or (self.has_many(entry.kind) and len(entry.dismissed_rows) > 1), "it was dismissed"
        if line:
            self._check_reject(entry, line)
        if row:
            self._check_row(entry, row)

    def _check_reject(self, entry, line):
        document, reason = entry.document, entry.reason
        is_misfiled = kind_of(document.text.paper) != entry.kind
        is_outdated = entry.corrections and entry.corrected_text != document.text
        causes = {
            "no_match": is_misfiled,
            "invalid": int(line["qty"] or 0) > LARGEST_QTY,
            "text_changed": is_outdated or ((entry.corrections or entry.matches) and self._is_lost(entry)),
            "unmatched": self.is_required(entry.kind)
            and (document.may_be_unmatched or not self.match_for(entry, VENDORS, line["vendor"])),
        }
        assert causes.get(reason), "nothing calls for this reject"
        assert all(line[name] == str(value) for name, value in entry.corrections.items()), "a correction is not shown"

    def _is_lost(self, entry):
        document = entry.document
        # An item whose line has changed may count as another.
        return not document.is_there or (self.has_many(entry.kind) and entry.corrected_text != document.text)

    def _todays_values(self, entry):
        """Return what an entry's row has once it is made from today's text, or None if it cannot be."""
        document, many = entry.document, self.has_many(entry.kind)
        paper, corrected = document.text.paper, entry.corrected_text
        is_outdated = entry.corrections and (corrected.paper != paper if many else corrected != document.text)
        items = [item for item in items_of(paper) if item["code"] == entry.code or not many]
        return items[0] | entry.corrections if items and kind_of(paper) == entry.kind and not is_outdated else None

    def _check_row(self, entry, row):
        document, record = entry.document, entry.document.record
        values = {name: row[name] for name in ("code", "day", "qty", "vendor", "items") if name in row}
        is_behind = document.may_be_unread or record.waits or entry.reason or self._may_be_dismissed(entry)
        is_apart = entry.is_kept or not document.is_there
        is_todays = values == self._todays_values(entry)
        assert is_todays or (values == entry.values and (is_behind or is_apart)), "it has the wrong values"
        assert self.records.get(row["_record"]) is record
        assert row["_pages"] == as_a_cell(document.pages) or is_apart
        assert bool(row.get("_missing")) == (record.missing == "mark")
        if is_todays and not entry.is_retried and bool(row["_corrected"]) != bool(entry.corrections):
            assert entry.matches or (is_behind and row["_corrected"]), "`_corrected` is wrong"
        lacks_a_field = any(row[name] is None for name in self.fields[entry.kind] if name in row)
        if row["_stale"]:
            assert lacks_a_field or is_behind or is_apart or document.may_be_unmatched, "it is not stale"
        elif not is_apart:
            is_outdated = paper_of(values) != document.text.paper or record.divided_as != record.letter
            assert not is_outdated, "it is from another text"
            assert not lacks_a_field, "it is from another schema"
        entry.values, entry.is_stale = values, not all(map(row.get, self.fields[entry.kind]))
        self._check_matches(entry, row)

    # Matches.

    def match_for(self, entry, master, value):
        entries = self.masters[master]
        if (chosen := entry.matches.get((master, value), "")) is None or chosen in entries:
            return chosen
        equal = [id for id, (name, _) in entries.items() if _words(name) == _words(value)]
        return equal[0] if len(equal) == 1 else choice_among(value, entries)

    def _check_matches(self, entry, row):
        for master, value, id in _matches_in(row):
            right = self.match_for(entry, master, value)
            is_a_persons = entry.matches.get((master, value), "") == right
            if self.has_read_the_masters:
                assert id in (None, *self.masters[master]), f"{id} has left the master table"
            if not entry.document.may_be_unmatched or (
                is_a_persons and self.has_read_the_masters and not row["_stale"]
            ):
                assert id == right, f"{value} is {right}, not {id}"
                self.effects["match of a person's held" if is_a_persons else "matched" if id else "no match"] += 1
        if self.is_required(entry.kind) and not row["_stale"]:
            assert row["vendor_match"], "it has no match, and one is required"

    # A review.

    def decide(self, entry, line, action, edits, matches):
        """Note a line that was taken, with the values that were typed into it."""
        document, is_a_row = entry.document, line["_reason"] == "requested"
        document.touch(is_unread=action == "retry")
        entry.dismissed_rejects.discard(document.text)
        if action == "dismiss":
            self.effects["row dismissed" if is_a_row else "reject dismissed"] += 1
            (entry.dismissed_rows if is_a_row else entry.dismissed_rejects).add(document.text)
            return
        entry.dismissed_rows.discard(document.text)
        if action == "retry":
            self.effects["retried"] += 1
            entry.corrections, entry.matches, entry.is_retried = {}, {}, True
            return
        self.effects["corrected"] += bool(edits)
        entry.corrections, entry.corrected_text = entry.corrections | edits, document.text
        entry.matches |= matches
        entry.is_kept |= not document.is_there or paper_of(line) != document.text.paper
        if entry.is_kept:
            entry.values = entry.values and entry.values | edits

    def change_kind(self, document, kind):
        self.effects["kind changed"] += 1
        document.kind, document.is_a_persons = kind, True
        document.touch(is_unread=True)


def _matches_in(row):
    """Return the master's name, the value and the id of each of a row's matches."""
    products = zip(row.get("items", ()), row.get("product_match", ()), strict=True)
    return [(VENDORS, row["vendor"], row.get("vendor_match")), *((PRODUCTS, *pair) for pair in products)]


def _words(name):
    return re.findall(r"\w+", name.lower())
