"""`extract show` and `extract forget`: the commands about single records."""

import click

from extract.cli import options
from extract.cli.console import say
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
        say(describe_history(history_of(store, id)))


@click.command()
@options.pipeline
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=options.record_id)
@options.database
def forget(pipeline_file: str, ids: tuple[str, ...], database: str | None) -> None:
    """Erase records from every table, and never extract those ids again."""
    from extract.pipeline import Pipeline
    from extract.store import forget as erasing
    from extract.store.session import open_store

    with open_store(Pipeline.load(pipeline_file, database=database), "write") as store:
        known = erasing.forget(store, ids)
    say(f"Erased {counted(len(known), 'record')}. Later runs skip these ids; the source itself is unchanged.")
    if unknown := [id for id in ids if id not in known]:
        say(f"Nothing was stored under {', '.join(unknown)}. Check the spelling: ids are text, so 007 is not 7.")
