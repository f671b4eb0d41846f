"""What an export gives as `next_since`, and what that stands for when it comes back as `--since`.

It is the id of the last run that had ended. If an import or `forget` has changed rows since, that edit's id follows.
A database that lacks the run or the edit was restored from a backup, and cannot tell what the last file held.
"""

from secrets import token_hex
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.store.db import Store, edits, now, runs
from extract.text import excerpt

# At the end of a mark, this makes the next export give every row.
WITH_EVERY_ROW = "_all"
_BEFORE_THE_EDIT = "_"


def note_edit(store: Store) -> None:
    """Note that rows are changed outside a run, in the transaction that does so."""
    store.add(edits, [{"edit_id": token_hex(4), "made_at": now()}])


def next_mark(store: Store) -> str:
    """Return `next_since`, or "" before any run has ended. Rows that are read afterwards hold all that it covers."""
    ended = sa.select(runs.c.run_id, runs.c.started_at).where(store.root.ours(runs), runs.c.ended_at.is_not(None))
    if not (run := store.db.execute(ended.order_by(runs.c.started_at.desc()).limit(1)).first()):
        return ""
    later = sa.select(edits.c.edit_id).where(store.ours(edits), edits.c.made_at >= run.started_at)
    edit_id = store.db.execute(later.order_by(edits.c.made_at.desc()).limit(1)).scalar()
    return f"{run.run_id}{_BEFORE_THE_EDIT}{edit_id}" if edit_id else str(run.run_id)


def run_for_since(store: Store, mark: str) -> Any:
    """Return the id of the run that `--since` names, and when it began and ended."""
    run_id, _, edit_id = mark.removesuffix(WITH_EVERY_ROW).partition(_BEFORE_THE_EDIT)
    query = sa.select(runs.c.run_id, runs.c.table_name, runs.c.started_at, runs.c.ended_at)
    run = store.db.execute(query.where(runs.c.run_id == run_id)).first()
    if not run:
        what = f"no run of `{store.table}`"
    elif run.table_name != store.root.table:
        what = f"a run of `{run.table_name}`, not of `{store.table}`"
    elif edit_id and not store.count(edits, edits.c.edit_id == edit_id):
        what = f"from after an import or a `forget` that `{store.table}` no longer has"
    else:
        return run
    # No near id is suggested, since a later one would leave changes out.
    raise ConfigError(
        f"--since {excerpt(mark, 80)} is {what}. Give the `next_since` of your last export, "
        "or a `run_id` from `extract status --json`. If a backup was restored, replace all that you have loaded: "
        "without --since, you get every row."
    )
