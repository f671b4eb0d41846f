"""`extract forget`."""

from collections.abc import Iterator

import click

from extract.cli import console
from extract.cli.console import complain, say
from extract.commands.forget import Forgotten, forget_records
from extract.config.pipeline import Pipeline
from extract.errors import RunStopped, StopReason
from extract.text import counted

_IDS_NAMED = 50


def forget(pipeline_file: str, ids: tuple[str, ...], database: str | None) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database)
    forgotten = forget_records(pipeline, ids)
    erasure, again = forgotten.erasure, console.command("forget", pipeline_file, *ids)
    remains = list(_remains(forgotten, pipeline))
    records = counted(len(erasure.deleted), "record")
    done = f"Erased {records}" if erasure.is_flushed and not remains else f"Deleted {records} from the tables"
    say(f"{done}. Later runs skip these ids; the source itself is unchanged.")
    if earlier := [id for id in ids if id in erasure.forgotten_before]:
        say(f"Already forgotten: {', '.join(earlier)}.")
    if unknown := [id for id in ids if id not in erasure.deleted and id not in erasure.forgotten_before]:
        say(f"Nothing was stored under {', '.join(unknown)}. Check the spelling: ids are text, so 007 is not 7.")
    if erasure.deleted:
        say("Backups, exports, rejects files and reports that were made earlier are unchanged too.")
    if erasure.deleted and forgotten.note:
        say(forgotten.note)
    if remains:
        complain("\n".join(["Not everything is erased.", *remains, f"Then check with: {again}"]))
    if not erasure.is_flushed:
        raise RunStopped(
            StopReason.DATABASE,
            "The text is still in the database's files, because another program is reading or writing them. "
            f"Close that program or let it finish, then run this again: {again}",
        )
    if remains:
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _remains(forgotten: Forgotten, pipeline: Pipeline) -> Iterator[str]:
    """Yield each place that still has something of the records, with how to erase it."""
    if error := forgotten.erasure.compacting_error:
        yield (
            f"- The free space in the database's file may have pieces, since it could not be written anew: {error}. "
            "That takes room for a copy of it, both beside it and in TMPDIR, and no other writer."
        )
    for (table, file), ids in forgotten.copies.items():
        command = console.command("forget", file or "PIPELINE", *ids[:_IDS_NAMED])
        first = f" the first {_IDS_NAMED}" * (len(ids) > _IDS_NAMED)
        yield f"- `{table}` has the same text, in {counted(len(ids), 'record')}. To erase{first}: {command}"
    for table in forgotten.other_tables:
        yield f"- Your table `{table}` has rows with these ids. Delete them with SQL."
    if forgotten.is_an_example:
        yield f"- The text is an example in {pipeline.examples}, and is sent with each request. Remove that line."
    for model in forgotten.learned_models:
        yield f"- {model.learned_file} keeps words of the text. To learn again without it: {model.learn_command}"
