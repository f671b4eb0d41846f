"""Noticing that a field may have been renamed in the schema file alone."""

import json
import logging
import shlex

import sqlalchemy as sa

from extract.records import FieldPath, dotted, overlap
from extract.store.db import corrections
from extract.store.schemas.versions import Versions, fingerprints_of_batches
from extract.text import counted
from extract.wording import command_note

log = logging.getLogger("extract")


def warn_of_renames(versions: Versions, command: str, *, has_stale_rows: bool = True) -> None:
    """It goes on for as long as any row, open reject or batch is from a schema with that field."""
    new_beside: dict[FieldPath, set[FieldPath]] = {}
    # Looking at the rows takes a pass over the whole ledger.
    earlier = versions.earlier if has_stale_rows else versions.earlier_of_rejects
    for fingerprint in earlier | fingerprints_of_batches(versions.store):
        for path, new in versions.may_be_renamed(fingerprint).items():
            new_beside.setdefault(path, set()).update(new)
    if not new_beside:
        return
    store = versions.store
    query = sa.select(corrections.c.path, sa.func.count()).where(store.ours(corrections), corrections.c.current)
    corrected = [(tuple(json.loads(row[0])), row[1]) for row in store.db.execute(query.group_by(corrections.c.path))]
    for gone, added in sorted(new_beside.items()):
        held = sum(count for path, count in corrected if overlap(path, gone))
        if held or added:
            facts = f", with {counted(held, 'correction')}" * bool(held)
            facts += f", and {dotted(*sorted(added))} {'are' if len(added) > 1 else 'is'} new" if added else ""
            names = shlex.join([dotted(gone), dotted(*added) if len(added) == 1 else "NEW_NAME"])
            log.warning(
                f"The field {dotted(gone)} is gone from the schema{facts}. "
                f"If it was renamed, this keeps its values, free: {command} {names}{command_note()}"
            )
