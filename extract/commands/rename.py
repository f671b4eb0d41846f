"""`extract schema rename`: all that is stored follows a field to its new name."""

from extract.config.pipeline import Pipeline
from extract.console import command, say
from extract.errors import ConfigError, did_you_mean
from extract.records import dotted
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode
from extract.schema.versions import Rename
from extract.store.db import open_store
from extract.store.schemas import Renaming
from extract.text import counted


def rename(pipeline_file: str, old: str, new: str, kind: str | None, database: str | None) -> None:
    """Rename a field, given by its dotted names."""
    pipeline = Pipeline.load(pipeline_file, database=database).one_table(kind)
    brief = Brief.load(pipeline)
    parsed = _parsed(brief.schema.shape, old, new)
    with open_store(pipeline, "write") as store, store.db.changing_tables():
        renamed = Renaming(store, brief, parsed, pipeline.source.keep).run()
    if renamed is None:
        say(f"{old} has been renamed to {new} already.")
        return
    if renamed.counts:
        rows, corrections, rejects = map(counted, renamed.counts, ("row", "correction", "reject"))
        say(f"Renamed {old} to {new} in {rows}, {corrections} and {rejects}, with no request.")
    else:
        say(f"Finished the rename that was cut short. {old} is now {new}.")
    if renamed.stale:
        say(f"Stale from other changes: {counted(renamed.stale, 'row')}. If another field was renamed, do that next.")
        say(f"Ask only for new and changed fields: {command('run', pipeline_file, '--fill')}")
    if renamed.failed_rebuild:
        raise renamed.failed_rebuild


def _parsed(root: TypeNode, old: str, new: str) -> Rename:
    old_path, new_path = (tuple(name.strip().split(".")) for name in (old, new))
    if new.strip() in root.names_at(()):
        # A name in a JSON Schema can hold a dot.
        old_path, new_path = (old.strip(),), (new.strip(),)
    if len(new_path) == 1:
        new_path = (*old_path[:-1], *new_path)
    parent, names = new_path[:-1], root.names_at(new_path[:-1])
    if old_path[:-1] != parent:
        raise ConfigError(
            f"{old} and {new} are not in the same model, and a rename moves no field to another. "
            "If the model's own field was renamed too, rename that first."
        )
    if old_path[-1] in names:
        raise ConfigError(
            f"The schema still has {old}. Rename the field in the schema file, and then give this command. "
            "If another field is to take its name, do that afterwards."
        )
    if new_path[-1] not in names:
        hint = ("__" not in new and did_you_mean(new_path[-1], names)) or " Name a nested field with dots: address.zip."
        raise ConfigError(f"The schema has no field {dotted(new_path)}.{hint}")
    return Rename(parent, old_path[-1], new_path[-1])
