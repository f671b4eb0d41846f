"""Which folder a pipeline's documents were last read from, to tell when `source.path` names another."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from extract.input_files import Whereabouts
from extract.store.db import Store, pipelines


class Home(NamedTuple):
    # As in `Whereabouts`.
    address: str
    # The path from the pipeline file, which stays the same when a project is moved, or a link is pointed elsewhere.
    relative: str | None

    @classmethod
    def of(cls, places: Whereabouts, pipeline_file: Path | None) -> "Home | None":
        named = places.home_as_named
        relative = os.path.relpath(named, pipeline_file.parent) if named and pipeline_file else None
        return cls(places.home, relative) if places.home else None

    def is_same_as(self, other: "Home") -> bool:
        return self.address == other.address or (self.relative is not None and self.relative == other.relative)


def last_home(store: Store) -> Home | None:
    stored = store.db.execute(sa.select(pipelines.c.home).where(store.ours(pipelines))).scalar()
    return Home(*json.loads(stored)) if stored else None


def note_home(store: Store, home: Home) -> None:
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(home=json.dumps(home)))
