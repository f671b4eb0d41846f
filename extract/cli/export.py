"""`extract export`."""

import json
from dataclasses import asdict
from pathlib import Path

from extract.cli import console
from extract.cli.console import prints_to_stderr, say
from extract.commands.export.gold import export_gold
from extract.commands.export.since import deleted_file
from extract.commands.export.table import export_table
from extract.commands.overwriting import check_holds_no_decisions, check_is_no_other_table, check_output
from extract.config.pipeline import Pipeline
from extract.text import counted, excerpt


def export(
    pipeline_file: str,
    output: str,
    table: str | None,
    nested: bool,
    gold: bool,
    since: str | None,
    as_json: bool,
    database: str | None,
) -> None:
    since = since and since.strip()
    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(Path(output), pipeline, pipeline_file)
    check_holds_no_decisions(Path(output))
    check_is_no_other_table(Path(output), gold=gold)
    if gold:
        _export_gold(pipeline, output, pipeline_file, since)
        return
    if since is not None and Path(output).name:
        check_output(deleted_file(Path(output)), pipeline, pipeline_file)
    with prints_to_stderr():
        exported = export_table(pipeline, Path(output), table, nested=nested, since=since)
    if as_json:
        say(json.dumps(asdict(exported)))
        return
    say(f"Wrote {counted(exported.rows, 'row')} of `{exported.table}` to {output}.")
    if exported.deleted:
        say(f"Wrote {counted(exported.deleted, 'id')} to delete to {deleted_file(Path(output))}.")
    if exported.other_tables and not table:
        say(f"--table exports the pipeline's other tables: {', '.join(exported.other_tables)}.")
    if since is not None and exported.next_since:
        say(f"Next time, give --since {exported.next_since}")


def _export_gold(pipeline: Pipeline, output: str, pipeline_file: str, since: str | None) -> None:
    exported = export_gold(pipeline, Path(output), since)
    say(f"Wrote {counted(exported.labels, 'gold label')} of `{pipeline.table}` to {output}.")
    for why, number in exported.left_out.items():
        say(f"Left out {counted(number, 'record')} {why.value}. Review again with `extract rejects export --id`.")
    if ids := exported.not_verbatim:
        say(
            f"In {counted(len(ids), 'label')}, a `Verbatim` value is not in the text: {excerpt(', '.join(ids), 200)}. "
            "Take those out before you use the file as `examples`."
        )
    if not (exported.labels or exported.left_out or since):
        words = ("rejects", "export", pipeline_file, "-o", "sample.csv", "--sample", "50")
        say(f"Nobody has checked a row yet. Start with: {console.command(*words)}")
