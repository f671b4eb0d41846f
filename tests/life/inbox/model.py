"""What an inbox's tables have to hold. It shares no code with the product.

How far a run gets before it stops is its own affair. So the model is shown each record's documents and each table's
rows, holds them against the promises, and takes them as they are. A run that ends has to leave nothing open.
"""

import re
from copy import deepcopy
from dataclasses import dataclass, field

from tests.life.inbox.documents import Document, DocumentsModel, as_a_cell
from tests.life.inbox.team import (
    CREDIT_NOTES,
    INVOICES,
    MASTERS,
    PRODUCTS,
    VENDORS,
    Text,
    choice_among,
    items_of,
    kind_of,
    paper_of,
)
from tests.life.model import LARGEST_QTY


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
    def is_rejected(self):
        """The reject of a list holds back all of its items."""
        return any(own.reason for own in self.document.own_entries if own is self or own.id.endswith("#0"))

    @property
    def is_dismissed(self):
        return self.document.text in self.dismissed_rows | self.dismissed_rejects


class InboxModel(DocumentsModel):
    def __init__(self, on_missing, effects, kinds, *, many, required):
        super().__init__(on_missing, effects, kinds)
        self._many, self._required = many, required
        # The fields that each kind has gained.
        self.fields = {INVOICES: [], CREDIT_NOTES: []}
        # The master tables, and whether a run has read them as they are.
        self.masters, self.has_read_the_masters = deepcopy(MASTERS), False

    def has_many(self, kind):
        return self._many and kind == CREDIT_NOTES

    def is_required(self, kind):
        return self._required and kind == INVOICES

    def entries(self, kind):
        found = (entry for document in self.documents.values() for entry in document.entries.values())
        return {entry.id: entry for entry in found if entry.kind == kind}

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
            reason = rejects.get(id, {}).get("_reason")
            self.effects[reason] += reason != entry.reason
            # The reject of a record that `on_missing` has deleted is only hidden.
            entry.reason = entry.reason if entry.document.record.missing == "delete" else reason
        for id, entry in self.entries(kind).items():
            row, line = rows.get(id), rejects.get(id)
            try:
                self._check_entry(entry, row, line)
            except AssertionError as failure:
                failure.add_note(f"{entry}\n{entry.document}\nrow: {row}\nreject: {line}")
                raise
        for document in self.documents.values():
            if document.kind == kind and self._is_settled(document):
                self._check_all_is_there(document, rows.keys() | rejects.keys())

    def _is_settled(self, document):
        may_be_held = document.may_be_held or (document.may_be_unmatched and self.is_required(document.kind))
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
            # An item keeps only the last decision about it.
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
        is_behind = document.may_be_unread or record.waits or entry.is_rejected or self._may_be_dismissed(entry)
        is_apart = entry.is_kept or not document.is_there
        is_todays = values == self._todays_values(entry)
        assert is_todays or (values == entry.values and (is_behind or is_apart)), "it has the wrong values"
        assert self.records.get(row["_record"]) is record, "`_record` is wrong"
        assert row["_pages"] == as_a_cell(document.pages) or is_apart, "`_pages` is wrong"
        assert bool(row.get("_missing")) == (record.missing == "mark"), "`_missing` is wrong"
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
        document, was_dismissed = entry.document, self._may_be_dismissed(entry)
        is_a_row = line["_reason"] == "requested" and document.text not in entry.dismissed_rejects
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
        document.may_be_held |= not is_a_row or was_dismissed
        self.effects["corrected"] += bool(edits)
        entry.corrections, entry.corrected_text = entry.corrections | edits, document.text
        entry.matches |= matches
        entry.is_kept |= not document.is_there or paper_of(line) != document.text.paper
        if entry.is_kept:
            entry.values = entry.values and entry.values | edits


def _matches_in(row):
    """Return the master's name, the value and the id of each of a row's matches."""
    products = zip(row.get("items", ()), row.get("product_match", ()), strict=True)
    return [(VENDORS, row["vendor"], row.get("vendor_match")), *((PRODUCTS, *pair) for pair in products)]


def _words(name):
    return re.findall(r"\w+", name.lower())
