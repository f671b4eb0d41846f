"""Rows, rejects and corrections, and the one writer of them."""

from extract.store.rows import corrections, ledger
from extract.store.rows.corrections import by_path, laid_over, path_of, stored_for
from extract.store.rows.documents import (
    Filed,
    StoredCut,
    documents_of,
    lengths_of,
    save_documents,
    take_numbers,
    texts_of,
)
from extract.store.rows.entries import (
    entries_by_id,
    entries_where,
    entry_pages,
    forgotten_among,
    pages_of_a_record,
    require_known,
    rows_in,
    span_of,
    spans_of_items,
)
from extract.store.rows.evidence import empty_evidence, may_quote_masked_values
from extract.store.rows.evidence_lines import (
    Evidence,
    evidence_in,
    evidence_name,
    has_evidence_table,
    stored_evidence_table,
)
from extract.store.rows.evolution import check_names, make_changes, plan_change, register_additions
from extract.store.rows.ledger import (
    NewText,
    add,
    add_items,
    add_list,
    change_ids,
    change_notes,
    change_text,
    item_ids,
    mark_dismissed,
    mark_rows_lost,
    own_id,
    parts_of,
    remove,
    row_ids_of,
    update_entries,
)
from extract.store.rows.rejects import (
    close_rejects,
    duplicate_of_entry,
    has_a_hash,
    open_rejects,
    review_key,
    review_number,
    with_dismissed_rows,
)
from extract.store.rows.replaced import count_replaced, keep_earlier_values
from extract.store.rows.results import NoTables, ResultTables, sample_rows, stored_tables, tables_for
from extract.store.rows.row_changes import has_every_row_changed, id_sha256, note_every_row, note_rows, noted_since
from extract.store.rows.since_marks import WITH_EVERY_ROW, next_mark, note_edit, run_for_since
from extract.store.rows.ties import (
    IS_REJECTED_AS_UNMATCHED,
    IS_TIED,
    Tie,
    erase_unused_questions,
    question_store,
    replace_ties,
    ties_of,
)
from extract.store.rows.words import add_words, pages_with_words
from extract.store.rows.writer import Watcher, Writer, refused_row
