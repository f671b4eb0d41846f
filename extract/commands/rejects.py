"""`extract rejects export` and `extract rejects import`."""

import logging
from collections.abc import Sequence
from pathlib import Path

import click

from extract import console
from extract.commands.overwriting import check_output
from extract.config.pipeline import Pipeline
from extract.console import say
from extract.errors import ExtractError, StopReason
from extract.records import Problem
from extract.review.selection import Doubtful, Named, OfNoKind, ReviewSelection, Sampled
from extract.review.sheet.columns import KIND, heading_of
from extract.review.sheet.exporting import export_rejects
from extract.review.sheet.importing import TAKEN_AS, ImportTotals, RowResult, RowStatus, import_rejects
from extract.text import counted, dump_json, excerpt

log = logging.getLogger("extract")


def export(
    pipeline_file: str,
    output: Path,
    ids: Sequence[str],
    doubtful: int | None,
    sample: int | None,
    kind: str | None,
    database: str | None,
) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database, kind=kind)
    of_no_kind = pipeline.is_a_kind and not pipeline.schema_file
    usual = OfNoKind() if of_no_kind else ReviewSelection()
    selection = Doubtful(doubtful) if doubtful else Sampled(sample) if sample else Named(ids) if ids else usual
    check_output(output, pipeline.root, pipeline_file)
    reasons = export_rejects(pipeline, output, selection)
    written, size = reasons.total(), doubtful or sample
    if not written:
        none = "No stored row to draw" if sample else "Every document has a kind" if of_no_kind else "No open rejects"
        say(f"{'No unchecked row shows any sign of being wrong' if doubtful else none}. {output} has only the header.")
        return
    listed = ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())
    has_parts = pipeline.many or pipeline.root.kinds
    noun = "document" if of_no_kind else "row" if size else "reject" if not ids else "line" if has_parts else "record"
    say(f"Wrote {counted(written, noun)} to {output} ({listed}).")
    if isinstance(selection, Sampled) and selection.from_before:
        say(f"It starts with {counted(selection.from_before, 'row')} drawn before and still out, under the same keys.")
    if size and written < size:
        why = "no other unchecked row shows any sign of being wrong" if doubtful else "there is no other row to draw"
        say(f"That is fewer than {size:,}, since {why}.")
    if of_no_kind and not size:
        say("Where a document is of one of the kinds, write that in _kind and set _action to accept. Then:")
    elif size:
        say("From the top down, correct what is wrong and set _action to accept, also where all is right. Then:")
    else:
        say("In each row, correct the values and set _action to accept, retry or dismiss. Then:")
    say(f"  {console.command('rejects', 'import', pipeline_file, str(output))}")


def import_(
    pipeline_file: str, file: Path, dry_run: bool, encoding: str, kind: str | None, database: str | None
) -> None:
    pipeline, totals = Pipeline.load(pipeline_file, database=database, kind=kind), ImportTotals()
    # Printed afterwards, since a pager that nobody reads would stop the import with its table locked.
    report: list[tuple[int, str]] = []

    def note(result: RowResult) -> None:
        totals.add(result)
        if result.status is RowStatus.REFUSED or (dry_run and result.status in (*TAKEN_AS.values(), RowStatus.MOVED)):
            report.append((result.line.row, _told(result)))

    try:
        to_match, failed_rebuild = import_rejects(pipeline, file, encoding, note, dry_run=dry_run)
    except (ExtractError, KeyboardInterrupt):
        if totals.statuses and not dry_run:
            log.warning("Stopped part way. %s Import the same file again for the rest.", _summary(totals, dry_run))
        raise
    for _, lines in sorted(report):
        say(lines)
    _say_totals(totals, dry_run)
    if totals.statuses[RowStatus.RETRIED] and not dry_run:
        say(f"To send the retries: {console.command('run', pipeline_file)}")
    if totals.to_read and not dry_run:
        say(f"To read the documents as their new kinds: {console.command('run', pipeline_file)}")
    if to_match and not dry_run:
        say(f"To match the values of {counted(to_match, 'row')}: {console.command('run', pipeline_file)}")
    if refused := totals.statuses[RowStatus.REFUSED]:
        say("Nothing was stored from the refused rows. Mend them, and import the same file again.")
    if failed_rebuild:
        raise failed_rebuild
    if refused:
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _say_totals(totals: ImportTotals, dry_run: bool) -> None:
    if totals.duplicates:
        log.warning(
            "Accepted %s that came with several texts. Each gets one row, and its other texts are not extracted.",
            counted(totals.duplicates, "id"),
        )
    if totals.ignored:
        log.warning("Not read, as the schema has no such field: %s.", excerpt(", ".join(totals.ignored), 300))
    if totals.unseen:
        log.warning(
            "The file has no column for %s, so its rows count neither as checked nor in a sample. "
            "Keep every column in the next file.",
            excerpt(", ".join(totals.unseen), 300),
        )
    say(_summary(totals, dry_run))
    if totals.rows_removed:
        left = "would leave" if dry_run else "left"
        say(
            f"{counted(totals.rows_removed, 'dismissed row')} {left} the table. "
            "To bring one back with no request, export it with --id and accept it."
        )
    if totals.added:
        added = f"{'Would add' if dry_run else 'Added'} {counted(len(totals.added), 'row')}"
        say(f"{added}: {excerpt(', '.join(totals.added), 200)}.")
    if totals.earlier_rows_removed:
        removed = f"{'Would remove' if dry_run else 'Removed'} {counted(totals.earlier_rows_removed, 'row')}"
        say(f"{removed} that only an earlier text had. `extract show` still has the values.")
    if totals.rows_kept:
        say(f"Kept the older row of {counted(totals.rows_kept, 'record')}, since only the new answer was dismissed.")


def _told(result: RowResult) -> str:
    about = excerpt(result.line.key, 20) or "no key"
    if result.item:
        about += f", id {excerpt(result.item.row.id, 40)}"
    changes = [f"{heading_of(path)} = {excerpt(dump_json(value), 100)}" for path, value in result.made.items()]
    changes += [
        str(Problem(f"matched with {excerpt(id, 100)}" if id else "no match", path))
        for path, id in result.matches.items()
    ]
    changes += [f"{KIND} = {result.moved_to}"] if result.moved_to else []
    head = f"Row {result.line.row} ({about}): {result.status.value}"
    return "\n".join([head, *(f"  {line}" for line in result.reasons or changes)])


def _summary(totals: ImportTotals, dry_run: bool) -> str:
    found = (status for status in RowStatus if totals.statuses[status])
    counts = ", ".join(f"{totals.statuses[status]:,} {status.value}" for status in found) or "no rows"
    return f"Dry run, nothing stored: {counts}." if dry_run else f"{counts.capitalize()}."
