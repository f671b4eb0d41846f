"""Keeping the evidence table true to the stored rows and texts.

Evidence is made from what the tables hold, and not from a verdict. So it is the same whenever it is made, and no
validator has to run. The table may lack rows while it is being made, but never holds an outdated one.
"""

import json
import logging
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from extract.errors import SchemaError
from extract.pages import Box, Page, attachment_starts, page_at, page_number_at, pages_of
from extract.records import FieldPath, Span, dotted, load_spans
from extract.schema.layout import TableLayout
from extract.store.db import IS_DELETED, Store, chunks, ledger
from extract.store.rows.documents import StoredCut
from extract.store.rows.entries import entries_where, entry_pages, span_of, spans_of_items
from extract.store.rows.evidence_lines import evidence_name, evidence_table, has_evidence_table
from extract.store.rows.evolution import TableChange, plan_change
from extract.store.rows.results import ResultTables
from extract.store.rows.row_changes import note_every_row
from extract.store.rows.words import packed_words_of
from extract.text import counted, digest, parse_json

log = logging.getLogger("extract")

# PostgreSQL indexes no key of over 2,700 bytes, and the keys of a `dict` field are the model's to choose.
_LONGEST_KEY = 2600
# Raise this when places are chosen otherwise, so that the next run finds them again.
_RULES = 2
# The text that an older row was made from is gone, so there is nothing for its offsets to point into.
_IS_FROM_ITS_TEXT = (ledger.c.row_hash == ledger.c.text_hash) & ~IS_DELETED


class _Progress(NamedTuple):
    # A hash of the fields that the table is made for.
    fields: str
    # The last `seq` of the ledger that is done. None once all are.
    done_to: int | None
    # Release 2.0 noted none. It also quoted the values that a row masks.
    rules: int = 1


class EvidenceKeeper:
    """Writes the evidence of a pipeline that has `evidence = true`. A dry run only sees if the table can be made."""

    def __init__(self, store: Store, results: ResultTables) -> None:
        self._store, self._results = store, results
        self._table = evidence_table(store)
        self._insert = self._table.insert()
        # That of the latest text is kept, since its items come in many commits.
        self._quoter: _Quoter | None = None
        layout = results.layout
        fields = [column.path for column in layout.columns]
        fields += [(child.field, *column.path) for child in layout.children for column in child.columns]
        self._fields = digest(json.dumps(sorted(fields)))

    def plan_change(self) -> TableChange:
        try:
            change = plan_change(self._store, self._table)
        except SchemaError as error:
            raise SchemaError(f"{error} `evidence = true` needs that name; without it, the run can go on.") from None
        if change.was_lost:
            self._store.note(evidence=None)
        return change

    def prepare(self, *, rows_changed: bool) -> None:
        """Empty the table if it is outdated, in the transaction that makes the rows fit the schema. `fill` follows."""
        progress = _progress(self._store)
        if rows_changed or not progress or (progress.fields, progress.rules) != (self._fields, _RULES):
            self._store.db.execute(self._table.delete())
            self._note_progress(0)
            note_every_row(self._store)

    def fill(self, check_stop: Callable[[], None] = lambda: None) -> None:
        """Find the evidence that is lacking. Each page commits with its progress, so a killed run loses one page."""
        store, progress = self._store, _progress(self._store)
        if progress is None or progress.done_to is None:
            return
        waiting = (_IS_FROM_ITS_TEXT, ledger.c.seq > progress.done_to)
        if rows := store.count(ledger, *waiting):
            doing = "Would find" if store.is_dry_run else "Finding"
            log.info("%s the evidence for %s, with no request.", doing, counted(rows, "stored row"))
        if store.is_dry_run:
            return
        for entries in entry_pages(store, *waiting):
            check_stop()
            # Before the transaction, in which other pipelines of a SQLite file would have to wait.
            lines = self._lines(entries)
            with store.db.transaction():
                self._replace([entry.row_id for entry in entries], lines)
                self._note_progress(entries[-1].seq)
                note_every_row(store)
        self._note_progress(None)
        # The run may now give that text other items.
        self._quoter = None

    def update(self, ids: Sequence[str]) -> None:
        """Find these rows' evidence again, in the transaction that has changed their values or texts."""
        store = self._store
        for chunk in () if store.is_dry_run else chunks(ids):
            entries = entries_where(store, ledger.c.row_id.in_(chunk), _IS_FROM_ITS_TEXT)
            self._replace(chunk, self._lines(entries))

    def _note_progress(self, done_to: int | None) -> None:
        self._store.note(evidence=json.dumps(_Progress(self._fields, done_to, _RULES)._asdict()))

    def _replace(self, ids: Sequence[str], lines: Sequence[dict[str, Any]]) -> None:
        self._store.db.execute(self._table.delete().where(self._table.c._id.in_(ids)))
        self._store.db.write_many(self._insert, lines)

    def _lines(self, entries: Sequence[Any]) -> list[dict[str, Any]]:
        store, stored = self._store, self._results.values_of([entry.row_id for entry in entries])
        lines: list[dict[str, Any]] = []
        for entry in sorted(entries, key=attrgetter("record_id")) if store.has_items else entries:
            if not (self._quoter and self._quoter.serves(entry)):
                spans = spans_of_items(store, entry.record_id, entry.text_hash) if store.has_items else ()
                self._quoter = _Quoter(store, entry, self._results.layout, spans)
            lines += self._quoter.lines(entry, stored.get(entry.row_id, {}))
        return [line for line in lines if len(line["field"]) <= store.db.dialect.longest_evidence_field]


def empty_evidence(store: Store) -> None:
    """Empty the table, which nothing keeps true once `evidence` is off. It stays, since a user's view may read it."""
    if has_evidence_table(store):
        store.db.execute(evidence_table(store).delete())
        done = "Would empty" if store.is_dry_run else "Emptied"
        log.info("%s `%s`, since `evidence` is off. Turning it on fills it again, free.", done, evidence_name(store))
    store.note(evidence=None)


def may_quote_masked_values(store: Store) -> bool:
    """Whether the evidence is as release 2.0 stored it, and no run has found it again yet."""
    return (progress := _progress(store)) is not None and progress.rules == 1


def _progress(store: Store) -> _Progress | None:
    stored = store.noted("evidence")
    return _Progress(**json.loads(stored)) if stored else None


class _Quoter:
    """Makes the evidence of one text's rows. `spans` are its items' lines, under `many`."""

    def __init__(self, store: Store, entry: Any, layout: TableLayout, spans: Sequence[Span]) -> None:
        # It is imported here, so that a pipeline without evidence does not pay for it.
        from extract.grounding.evidence import PlacesOfItems

        self._input, self._spans = (entry.record_id, entry.text_hash), {*spans, None}
        self._store, self._pages = store, pages_of(entry.text, entry.page_bounds)
        self._attachment_starts = attachment_starts(entry.text, self._pages)
        self._attachments_before = StoredCut.load(entry.cut).attachments_before if entry.cut else 0
        # The pages that values have been found on so far, with their words.
        self._with_words: dict[int, Page] = {}
        self._places = PlacesOfItems(entry.text, spans, layout.by_path)

    def serves(self, entry: Any) -> bool:
        return (entry.record_id, entry.text_hash) == self._input and span_of(entry) in self._spans

    def lines(self, entry: Any, values: dict[FieldPath, Any]) -> Iterator[dict[str, Any]]:
        id, chosen = (
            entry.row_id,
            self._places.of(values, parse_json(entry.answer), span_of(entry), load_spans(entry.seen)),
        )
        # By name, since a key with a dot in it can give two paths the same one.
        for field, (start, end) in {dotted(path): span for path, span in chosen.items()}.items():
            if len(f"{id}{field}".encode()) <= _LONGEST_KEY:
                place = {"starts_at": start, "ends_at": end, "page": page_number_at(self._pages, start)}
                # An attachment has a number here, since its name may hold a value that the row masks.
                attachment = bisect_right(self._attachment_starts, start)
                place["attachment"] = self._attachments_before + attachment if attachment else None
                yield {
                    "_id": id,
                    "field": field,
                    **place,
                    "quote": entry.text[start:end],
                    "boxes": self._boxes(start, end),
                }

    def _boxes(self, start: int, end: int) -> list[Box] | None:
        """Return a quote's boxes on the page where it starts."""
        if (position := page_at(self._pages, start)) is None or not self._pages[position].picture:
            return None
        if position not in self._with_words:
            packed = packed_words_of(self._store, self._input[0], [position]).get(position, b"")
            self._with_words[position] = self._pages[position]._replace(packed_words=packed)
        return self._with_words[position].boxes_of(start, end) or None
