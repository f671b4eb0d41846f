"""Records with the same text are twins. One of them is sent, and the others wait for its answer."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from extract.store.db import temporary_database
from extract.tasks import Answer, Deferred, Job, Outcome, Scope

# No more jobs are read while this many wait, so that memory stays flat.
_MOST_WAITING = 20_000
_ADD = "INSERT OR IGNORE INTO sent VALUES (?)"


class SentTexts:
    """The `twin_key` of each job that is on its way, or would be sent. On disk, since there may be millions."""

    def __init__(self, db: sqlite3.Connection, keys: Iterable[str]) -> None:
        self._db = db
        db.execute("CREATE TABLE sent (key PRIMARY KEY) WITHOUT ROWID")
        self._is_empty = db.executemany(_ADD, ((key,) for key in keys)).rowcount < 1

    def has(self, job: Job) -> bool:
        query = "SELECT 1 FROM sent WHERE key = ?"
        return not self._is_empty and self._db.execute(query, (job.twin_key,)).fetchone() is not None

    def is_first(self, job: Job) -> bool:
        """Add the job, and return whether it is the first with its key."""
        self._is_empty = False
        return not job.twin_key or self._db.execute(_ADD, (job.twin_key,)).rowcount > 0


@contextmanager
def sent_texts(keys: Iterable[str]) -> Iterator[SentTexts]:
    with temporary_database("the texts' hashes") as db:
        yield SentTexts(db, keys)


class Twins:
    """Holds back the twins of the jobs in progress. That of a job which an earlier run sent waits for a later run."""

    def __init__(self, on_their_way: SentTexts, fingerprint: str) -> None:
        self._on_their_way = on_their_way
        self._fingerprint = fingerprint
        # By `twin_key`, the job that was let through, and then those that wait for it.
        self._alike: dict[str, list[Job]] = {}
        self._waiting = 0

    @property
    def is_full(self) -> bool:
        return self._waiting >= _MOST_WAITING

    def let_through(self, jobs: Iterable[Job]) -> list[Job]:
        through = []
        for job in jobs:
            if job.reusable or not job.twin_key:
                through.append(job)
            elif alike := self._alike.get(job.twin_key):
                job.row.input.text = alike[0].row.input.text
                alike.append(job)
                self._waiting += 1
            elif not self._on_their_way.has(job):
                self._alike[job.twin_key] = [job]
                through.append(job)
        return through

    def released_by(self, outcomes: Sequence[Outcome]) -> list[Job]:
        """Return the jobs that waited for these. Where the provider has failed, the next twin has its own try."""
        released: list[Job] = []
        for outcome in outcomes:
            job, result = outcome.job, outcome.result
            goes_on = isinstance(result, Deferred) and not result.failure
            if goes_on or not (alike := self._alike.get(job.twin_key)) or alike[0].id != job.id:
                continue
            del self._alike[job.twin_key], alike[0]
            self._waiting -= len(alike)
            if verdict := outcome.reusable:
                for twin in alike:
                    twin.reusable = Answer(outcome.model or "", Scope(images=outcome.seen), verdict, self._fingerprint)
            released += alike
        return released
