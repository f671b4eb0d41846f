"""Noticing that a field may have been renamed in the schema file alone."""

import json
import logging
import shlex

import sqlalchemy as sa

from extract.records import FieldPath, dotted, overlap
from extract.store.tables import corrections
from extract.store.versions import Versions
from extract.text import counted

log = logging.getLogger("extract")
RENAME_COMMAND = "extract schema rename PIPELINE"


def warn_of_renames(versions: Versions, command: str = RENAME_COMMAND) -> None:
    """It goes on for as long as any row or open reject is from a schema with that field."""
    new_beside: dict[FieldPath, set[FieldPath]] = {}
    for fingerprint in versions.earlier:
        for path in versions.gone_from(fingerprint):
            siblings = (each for each in versions.new_since(fingerprint) if each[:-1] == path[:-1])
            new_beside.setdefault(path, set()).update(siblings)
    if not new_beside:
        return
    store = versions.store
    query = sa.select(corrections.c.path, sa.func.count()).where(store.ours(corrections), corrections.c.current)
    corrected = [(tuple(json.loads(row[0])), row[1]) for row in store.db.execute(query.group_by(corrections.c.path))]
    for gone, new in sorted(new_beside.items()):
        held = sum(count for path, count in corrected if overlap(path, gone))
        if held or new:
            facts = f", with {counted(held, 'correction')}" * bool(held)
            facts += f", and {dotted(*sorted(new))} {'are' if len(new) > 1 else 'is'} new" if new else ""
            names = shlex.join([dotted(gone), dotted(*new) if len(new) == 1 else "NEW_NAME"])
            log.warning(
                f"The field {dotted(gone)} is gone from the schema{facts}. "
                f"If it was renamed, this keeps its values, free: {command} {names}"
            )
