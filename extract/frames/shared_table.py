"""What a table has from a pipeline or from an earlier call, which a call must not lose by leaving a keyword out."""

import json
from collections.abc import Iterable

import sqlalchemy as sa

from extract.store.db import PAGE, Store, chunks, inputs, pipelines


def has_evidence(store: Store) -> bool:
    return store.count(pipelines, pipelines.c.evidence.is_not(None)) > 0


def kept_columns(store: Store) -> list[str]:
    """As the newest records have them. Only one page is read, since most tables keep nothing."""
    newest = sa.select(inputs.c.keep).where(store.ours(inputs)).order_by(inputs.c.seq.desc()).limit(PAGE)
    return list(next(filter(None, map(json.loads, store.db.execute(newest).scalars().all())), {}))


def kept_values(store: Store, ids: Iterable[str]) -> dict[str, dict[str, str | None]]:
    """By id, for those of the records that are stored."""
    query = sa.select(inputs.c.record_id, inputs.c.keep).where(store.ours(inputs))
    pages = (store.db.execute(query.where(inputs.c.record_id.in_(page))) for page in chunks(ids))
    return {id: json.loads(keep) for page in pages for id, keep in page}
