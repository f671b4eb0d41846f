"""What `extract schema check` prints about the stored rows that fail validation."""

from extract.cli import formatting
from extract.config.pipeline import Pipeline
from extract.records import Rejected
from extract.schema.asking import Brief
from extract.store.db import State, chunks, open_store
from extract.store.schemas import describe_failure, rechecked_rows, take_baseline
from extract.text import counted

# After a new required field every row fails, which a few of them show well enough.
_STALE_ROWS_LISTED = 20
_IDS_IN_A_COMMAND = 500


def failing_rows(pipeline: Pipeline, brief: Brief, file: str) -> str:
    checked = failed = stale = 0
    lines, ids = [], []
    with open_store(pipeline, "read") as store:
        take_baseline(store, brief)
        for entry, job, verdict in (row for page in rechecked_rows(store, brief.schema) for row in page):
            checked += 1
            if not isinstance(verdict, Rejected):
                continue
            is_stale = entry.fingerprint != brief.fingerprint or entry.row_hash != entry.text_hash
            failed, stale = failed + 1, stale + is_stale
            if not is_stale or stale <= _STALE_ROWS_LISTED:
                lines.append(f"  {describe_failure(job.id, verdict)}")
                # A pending record cannot be reviewed, and the next run replaces its row.
                ids += [job.id] * (entry.state != State.PENDING)
    if stale > _STALE_ROWS_LISTED:
        refresh = formatting.command("run", file, "--refresh")
        lines.append(f"  And {counted(stale - _STALE_ROWS_LISTED, 'more stale row')}. To redo stale rows: {refresh}")
    for number, some in enumerate(chunks(ids, _IDS_IN_A_COMMAND), 1):
        named = (word for id in some for word in ("--id", id))
        export = formatting.command("rejects", "export", file, "-o", f"failing-{number}.csv", *named)
        lines.append(f"To review them: {export}")
    return "\n".join([f"\nStored rows that fail validation today: {failed:,} of {checked:,}", *lines])
