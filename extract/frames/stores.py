"""Where a call stores its work: in a table that a pipeline may share, or else in memory."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from threading import Condition

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, InputError
from extract.frames.data import InputFrame
from extract.runner.options import Options
from extract.runner.run import Ends, ends_of
from extract.schema.asking import Brief
from extract.sources.frames import FrameSource
from extract.sources.reading import hashed_id, position
from extract.stop_signal import StopSignal
from extract.store.db import PAGE, Store, chunks, inputs, store_in_memory
from extract.store.rows import Watcher
from extract.text import excerpt

log = logging.getLogger("extract")
# So many stores of stopped calls are kept. Each holds all the texts of its call.
_MOST_KEPT = 8


class SharedTable:
    """A table that may be a pipeline's too. Where `evidence` or `keep` is not given, a call follows what it has."""

    def __init__(self, pipeline: Pipeline, brief: Brief, given: InputFrame) -> None:
        self._pipeline, self._brief, self._input = pipeline, brief, given
        self._keep = pipeline.source.keep
        # The columns that the table keeps, and the frame lacks.
        self._lacking: list[str] = []

    @cached_property
    def source(self) -> FrameSource:
        """The frame's records. They are read once the table is open, since what it keeps is a part of a hashed id."""
        keep = tuple(name for name in self._keep if name not in self._lacking)
        return self._input.source(self._pipeline.source.model_copy(update={"keep": keep}), by_position=False)

    @contextmanager
    def ends(self, options: Options, watcher: Watcher) -> Iterator[Ends]:
        """Open the table, for a run over the frame."""
        with ends_of(self._pipeline, dry_run=options.dry_run) as own:
            if store := own.store:
                if store.noted("matches"):
                    raise ConfigError(
                        f"A pipeline keeps matches in `{store.table}`, which `apply` cannot do. "
                        "Give `table` another name, or run that pipeline with `extract.run`."
                    )
                if "evidence" not in self._pipeline.model_fields_set:
                    store = replace(store, keeps_evidence=store.noted("evidence") is not None)
                self._follow_kept_columns(store)
            among = set(self.source.ids)
            unknown = set(options.selection.ids) - among
            if unknown := {id for id in unknown if not (self._brief.many and id.rpartition("#")[0] in among)}:
                raise ConfigError(
                    f"`ids` has {excerpt(min(unknown), 80)}, and no row of `data` has that id. "
                    f"Its ids look like: {', '.join(excerpt(id, 80) for id in self.source.ids[:3])}."
                )
            yield Ends(store, self._keep, self.source, among, watcher)

    def _follow_kept_columns(self, store: Store) -> None:
        kept = _kept_columns(store)
        if kept and "keep" not in self._pipeline.source.model_fields_set:
            self._keep_the_same(kept, store)
        if self._lacking or set(kept).difference(self._keep):
            self.source.kept_before = before = _kept_values(store, self.source.ids)
            with_text = compress(self.source.ids, map(str.strip, self.source.texts))
            if self._lacking and not all(id in before for id in with_text):
                log.warning(
                    f"`{store.table}` keeps the column `{self._lacking[0]}`, which `data` lacks. Stored rows keep "
                    "their values, and new rows get null. To fill it in, add that column to `data`."
                )

    def _keep_the_same(self, kept: list[str], store: Store) -> None:
        """Keep what the table keeps, unless that would give stored records new hashed ids."""
        fields = {column.name.casefold() for column in self._brief.schema.layout.columns}
        self._keep = tuple(name for name in kept if name.casefold() not in fields)
        self._lacking = [name for name in self._keep if position(self._input.frame.columns, name, "`data`") is None]
        if not self.source.has_hashed_ids:
            return
        if _kept_values(store, (hashed_id(text, {}) for text in self.source.texts)):
            # These texts were stored before the table kept anything.
            self._keep, self._lacking = (), []
            del self.source
        elif self._lacking:
            raise InputError(
                f"The ids of `{store.table}` are a hash of the text and the column `{self._lacking[0]}`, which `data` "
                "lacks, so its stored records would not be found. Add that column, or pass keep=[] if these are new."
            )


def _kept_columns(store: Store) -> list[str]:
    """Return the columns that the newest records keep. Only one page is read, since most tables keep nothing."""
    newest = sa.select(inputs.c.keep).where(store.ours(inputs)).order_by(inputs.c.seq.desc()).limit(PAGE)
    return list(next(filter(None, map(json.loads, store.db.execute(newest).scalars().all())), {}))


def _kept_values(store: Store, ids: Iterable[str]) -> dict[str, dict[str, str | None]]:
    """Return the kept values of those of the records that are stored, by id."""
    query = sa.select(inputs.c.record_id, inputs.c.keep).where(store.ours(inputs))
    pages = (store.db.execute(query.where(inputs.c.record_id.in_(page))) for page in chunks(ids))
    return {id: json.loads(keep) for page in pages for id, keep in page}


@dataclass(eq=False)
class Held:
    """A store in memory that a call is using. The call sets `is_kept` if the same call may have to go on from it."""

    key: str
    store: Store
    stop_signal: StopSignal
    is_kept: bool


_changed = Condition()
_in_use: list[Held] = []
# The stores of stopped calls by their keys, oldest first.
_kept: dict[str, Store] = {}


@contextmanager
def held_in_memory(key: str, stop_signal: StopSignal, *, has_items: bool) -> Iterator[Held]:
    """Hold a new store, or that of a stopped call with this key, which asked the same of the same texts."""
    with _changed:
        # After a second Ctrl-C, the call before may still be winding down.
        _changed.wait_for(lambda: not any(other.key == key and other.stop_signal.is_urgent for other in _in_use))
        earlier = _kept.pop(key, None)
        store = earlier or store_in_memory("rows", has_items=has_items)
        _in_use.append(held := Held(key, store, stop_signal, is_kept=earlier is not None))
    try:
        yield held
    finally:
        with _changed:
            _in_use.remove(held)
            if not (held.is_kept and _kept.setdefault(key, held.store) is held.store):
                held.store.db.close()
            if len(_kept) > _MOST_KEPT:
                _kept.pop(next(iter(_kept))).db.close()
            _changed.notify_all()
