"""Who may read a pipeline's input, and so the files that are made from what is stored of it."""

import logging
import shlex

from extract.files import Readers
from extract.store.db.session import Store

log = logging.getLogger("extract")


def readers_of(store: Store) -> Readers:
    """Return those who could read every input that the pipeline has had, and can read a SQLite database's file."""
    return Readers(store.root.noted("readers")) & _of_the_file(store)


def note_readers(store: Store, readers: Readers) -> None:
    """Remember who may read tonight's input. A file keeps its mode, so a database that others can read is named."""
    noted = Readers(store.noted("readers"))
    if (narrower := noted & readers) == noted:
        return
    store.note(readers=narrower.group)
    if (of_the_file := _of_the_file(store)) & narrower != of_the_file:
        log.warning(
            f"The database gets the text of a private input, and more people can read {store.file} than that input. "
            f"To close it: chmod go= {shlex.quote(str(store.file))}*"
        )


def _of_the_file(store: Store) -> Readers:
    return Readers.of_file(store.file) if store.file else Readers.EVERYONE
