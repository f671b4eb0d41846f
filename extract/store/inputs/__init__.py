"""Bringing the stored inputs in line with the source, and erasing them."""

from extract.store.inputs import remains
from extract.store.inputs.document_ids import TELLS_NOTHING, Document, DocumentIds, Home
from extract.store.inputs.erasing import Erasure, forget
from extract.store.inputs.ids_by_content import IdsByContent
from extract.store.inputs.kept_files import (
    Original,
    documents_without_files,
    drop_needless_files,
    give_files,
    kept_file,
    original_of,
)
from extract.store.inputs.known_files import KnownFiles, ToReread, note_inputs, was_input
from extract.store.inputs.missing import MissingRecords
from extract.store.inputs.same_content import LENGTH_OF_2_0S_HASH, has_same_cells_kept, has_same_content
from extract.store.inputs.staging import StagedInput, StagedRecord, staged_form
from extract.store.inputs.sync import MEND_CLASH, Sync
from extract.store.inputs.unchanged_files import UnchangedFiles, Uncompared
