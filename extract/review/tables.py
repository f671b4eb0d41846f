"""The tables that a reviewer meets. With `[kinds]` those are each kind's, `other`, and the inbox of whole records."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from extract.config.pipeline import OTHER, Pipeline
from extract.review.fields import ReviewField, review_fields
from extract.schema.asking import Brief
from extract.sources.reading import folded
from extract.store.db import AWAITS_A_MATCH, OF_A_REVIEW, Access, Store, ledger, open_store
from extract.store.inputs import drop_needless_files
from extract.store.review import ReviewItem
from extract.store.review import items as review_items
from extract.store.rows import Writer, review_number, tables_for
from extract.store.schemas import Versions, prepare_tables
from extract.store.tasks import new_run_id

if TYPE_CHECKING:
    from extract.matching import Masters

Subject = TypeVar("Subject")


@dataclass(frozen=True, eq=False)
class Table:
    pipeline: Pipeline
    store: Store
    brief: Brief
    versions: Versions
    # None for an inbox, and without `[kinds]`.
    kind: str | None

    @cached_property
    def fields(self) -> list[ReviewField]:
        return review_fields(self.brief.schema.shape) if self.store.has_a_table else []

    @cached_property
    def masters(self) -> "Masters":
        from extract.matching import Masters

        return Masters(self.pipeline.match)

    @property
    def is_an_inbox(self) -> bool:
        return bool(self.pipeline.kinds)

    def pages_of(self, item: ReviewItem) -> str:
        """Return the pages of a document, or all those of a record, as `_pages` has them."""
        from extract.planning.dividing import Division, page_count

        return item.row.input.page_range or Division(OTHER, 1, page_count(item.row.input)).pages


class Tables:
    """All of a pipeline's tables, on one connection. If `pipeline` is one kind's, only that table is `wanted`."""

    def __init__(self, pipeline: Pipeline, briefs: Mapping[str, Brief], store: Store, *, as_stored: bool) -> None:
        root = pipeline.root
        self.store = store
        self.kinds = [*root.kinds, OTHER] if root.kinds else []
        self.by_name: dict[str, Table] = {}
        for kind in (*self.kinds, None):
            own = root.kind(kind) if kind else root
            its_store, brief = store.of(own, as_stored=as_stored), briefs[own.table]
            self.by_name[own.table] = Table(own, its_store, brief, Versions(its_store, brief), kind)
        self.root = self.by_name[root.table]
        self.wanted = [self.by_name[pipeline.table]] if pipeline.is_a_kind else list(self)

    def __iter__(self) -> Iterator[Table]:
        return iter(self.by_name.values())

    def of_kind(self, kind: str) -> Table:
        return next(table for table in self if table.kind == kind)

    def kind_named(self, typed: str) -> str | None:
        """Return the kind that a person means, in any letter case, and with spaces or underscores."""
        fitting = [kind for kind in self.kinds if folded(kind) == folded(typed)]
        return next((kind for kind in fitting if len(fitting) == 1 or kind.casefold() == typed.casefold()), None)

    def holding(self, keys: Sequence[str]) -> list[Table]:
        """Return the table of each of one page of keys. For an unknown key that is `root`."""
        names = review_items.tables_of(self.store, list(self.by_name), keys) if self.kinds else {}
        return [self.by_name.get(names.get(key, ""), self.root) for key in keys]

    def with_items(
        self, subjects: Sequence[Subject], key_of: Callable[[Subject], str]
    ) -> Iterator[tuple[Table, list[tuple[Subject, ReviewItem | None]]]]:
        """Pair one page of subjects with their keys' rejects, a table and a bounded amount of text at a time."""
        by_table = defaultdict[Table, list[Subject]](list)
        for subject, table in zip(subjects, self.holding(list(map(key_of, subjects))), strict=True):
            by_table[table].append(subject)
        for table, own in by_table.items():
            for page in review_items.with_items(table.store, own, lambda subject: review_number(key_of(subject))):
                yield table, page

    def warn_of_gone_fields(self) -> None:
        for table in self.wanted:
            if table.store.has_a_table:
                table.versions.warn_of_gone_fields()


def briefs_for(pipeline: Pipeline) -> dict[str, Brief]:
    """Load the briefs of all the tables, by name. That runs the user's code, so one command does it once."""
    if not pipeline.root.kinds:
        return {pipeline.table: Brief.load(pipeline)}
    from extract.kinds import briefs_of

    return briefs_of(pipeline.root)


@contextmanager
def open_tables(
    pipeline: Pipeline, briefs: Mapping[str, Brief], access: Access, *, dry_run: bool = False
) -> Iterator[Tables]:
    with open_store(pipeline.root, access, dry_run=dry_run) as store:
        yield Tables(pipeline, briefs, store, as_stored=access == "read")


class Writers(dict[Table, Writer]):
    """What stores decisions in each table. Making it fits the tables to their schemas, which takes their lock."""

    def __init__(self, tables: Tables) -> None:
        self._root, run_id = tables.store, f"{new_run_id()}{OF_A_REVIEW}"
        for table in tables:
            results = tables_for(table.store, table.brief.schema.layout, table.pipeline.source.keep)
            self[table] = Writer(table.store, results, run_id, table.brief.fingerprint)
            if table.pipeline.match:
                from extract.matching import Matcher

                self[table].matcher = Matcher(self[table], table.brief.schema, table.masters)
        failures = [prepare_tables(writer, table.brief.schema, rematches=False) for table, writer in self.items()]
        # How the command has to end, if a rebuild turned rows into rejects.
        self.failed_rebuild = next(filter(None, failures), None)

    def finish(self) -> int:
        """Do what is left once the decisions are stored, and return how many rows wait for a model to match them."""
        waiting = 0
        for table, writer in self.items():
            # Any sooner, an entry that was added to a master table for a reviewer would end the key of their row.
            if writer.matcher:
                writer.matcher.follow(lambda: None)
                waiting += table.store.count(ledger, AWAITS_A_MATCH)
        drop_needless_files(self._root)
        return waiting
