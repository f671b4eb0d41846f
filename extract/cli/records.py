"""`extract show` and `extract forget`: the commands about single records."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from extract.cli import formatting, options
from extract.cli.console import complain, say
from extract.errors import RunStopped, StopReason
from extract.text import counted

if TYPE_CHECKING:
    from extract.commands.forget import Forgotten
    from extract.config.pipeline import Pipeline

_IDS_NAMED = 50


@click.command()
@options.pipeline
@click.argument("id", type=options.record_id)
@options.database
def show(pipeline_file: str, id: str, database: str | None) -> None:
    """Tell why a row has its values: text, prompt, attempts, look-ups and corrections."""
    from extract.cli.record_history import describe_history
    from extract.config.pipeline import Pipeline
    from extract.store.db import open_store
    from extract.store.queries import history_of

    with open_store(Pipeline.load(pipeline_file, database=database), "read") as store:
        history = describe_history(history_of(store, id))
    say(history)


@click.command()
@options.pipeline
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=options.record_id)
@options.database
def forget(pipeline_file: str, ids: tuple[str, ...], database: str | None) -> None:
    """Erase records from every table, and never extract those ids again.

    Exits 3, and says where, if their text or words remain elsewhere: under another id or pipeline, in a renamed table,
    an example or a learned model. Exits 1 if another program, by reading, keeps their text in a SQLite file.
    """
    from extract.commands.forget import forget_records
    from extract.config.pipeline import Pipeline

    pipeline = Pipeline.load(pipeline_file, database=database)
    forgotten = forget_records(pipeline, ids)
    erasure, again = forgotten.erasure, formatting.command("forget", pipeline_file, *ids)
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


def _remains(forgotten: "Forgotten", pipeline: "Pipeline") -> Iterator[str]:
    """Each place that still has something of the records, with how to erase it."""
    if error := forgotten.erasure.compacting_error:
        yield (
            f"- The free space in the database's file may have pieces, since it could not be written anew: {error}. "
            "That takes room for a copy of it, both beside it and in TMPDIR, and no other writer."
        )
    for (table, file), ids in forgotten.copies.items():
        command = formatting.command("forget", file or "PIPELINE", *ids[:_IDS_NAMED])
        first = f" the first {_IDS_NAMED}" * (len(ids) > _IDS_NAMED)
        yield f"- `{table}` has the same text, in {counted(len(ids), 'record')}. To erase{first}: {command}"
    for table in forgotten.other_tables:
        yield f"- Your table `{table}` has rows with these ids. Delete them with SQL."
    if forgotten.is_an_example:
        yield f"- The text is an example in {pipeline.examples}, and is sent with each request. Remove that line."
    for model in forgotten.learned_models:
        yield f"- {model.learned_file} keeps words of the text. To learn again without it: {model.learn_command}"
