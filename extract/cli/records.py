"""`extract show` and `extract forget`: the commands about single records."""

import click

from extract.cli import formatting, options
from extract.cli.console import say
from extract.errors import RunStopped, StopReason
from extract.text import counted


@click.command()
@options.pipeline
@click.argument("id", type=options.record_id)
@options.database
def show(pipeline_file: str, id: str, database: str | None) -> None:
    """Tell why a row has its values: text, prompt, attempts, look-ups and corrections."""
    from extract.cli.record_history import describe_history
    from extract.pipeline import Pipeline
    from extract.store.record_history import history_of
    from extract.store.session import open_store

    with open_store(Pipeline.load(pipeline_file, database=database), "read") as store:
        history = describe_history(history_of(store, id))
    say(history)


@click.command()
@options.pipeline
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=options.record_id)
@options.database
def forget(pipeline_file: str, ids: tuple[str, ...], database: str | None) -> None:
    """Erase records from every table, and never extract those ids again.

    Exits 1 if another program, by reading, keeps their text in a SQLite file.
    """
    from extract.pipeline import Pipeline
    from extract.store import forget as erasing
    from extract.store.session import open_store

    pipeline = Pipeline.load(pipeline_file, database=database)
    with open_store(pipeline, "write") as store:
        erasure = erasing.forget(store, ids)
    records = counted(len(erasure.deleted), "record")
    done = f"Erased {records}" if erasure.is_flushed else f"Deleted {records} from the tables"
    say(f"{done}. Later runs skip these ids; the source itself is unchanged.")
    if earlier := [id for id in ids if id in erasure.forgotten_before]:
        say(f"Already forgotten: {', '.join(earlier)}.")
    if unknown := [id for id in ids if id not in erasure.deleted and id not in erasure.forgotten_before]:
        say(f"Nothing was stored under {', '.join(unknown)}. Check the spelling: ids are text, so 007 is not 7.")
    if erasure.deleted:
        commands = "".join(f"\n  {each.learn_command}" for each in pipeline.learned_models)
        say(f"A file from `extract learn` keeps words of the records until it is learned again.{commands}")
    if erasure.deleted and store.db.dialect.erasure_note:
        say(store.db.dialect.erasure_note)
    if not erasure.is_flushed:
        raise RunStopped(
            StopReason.DATABASE,
            "The text is still in the database's files, because another program is reading or writing them. "
            "Close that program or let it finish, then run this again: "
            + formatting.command("forget", pipeline_file, *ids),
        )
