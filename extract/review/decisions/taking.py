"""Taking decisions: finding the reject of each, judging it, and storing those that hold."""

from collections.abc import Sequence

from extract.review.decisions.plain import Decision, Result, Status
from extract.review.decisions.rows import Judge, store_rows
from extract.review.tables import Table, Tables, Writers
from extract.store.db import chunks
from extract.store.review import ReviewItem


def take_decisions(tables: Tables, decisions: Sequence[Decision], writers: Writers | None) -> list[Result]:
    """Store the decisions that hold, and return what became of each. One that is refused changes nothing.

    With no `writers` they are only validated, which takes no lock.
    """
    results = [Result(decision, None, Status.UNKNOWN_KEY) for decision in decisions]
    for chunk in chunks(range(len(decisions))):
        for table, page in tables.with_items(chunk, lambda at: decisions[at].key):
            known = {at: (decisions[at], item) for at, item in page if item and item.key == decisions[at].key}
            for at, result in zip(known, take_page(tables, table, list(known.values()), writers), strict=True):
                results[at] = result
    return results


def take_page(
    tables: Tables, table: Table, page: Sequence[tuple[Decision, ReviewItem]], writers: Writers | None
) -> list[Result]:
    """Do the same for one page of a table's rejects, which the caller has just read."""
    judge, of_kinds = Judge(table), dict[int, Result]()
    if tables.kinds:
        from extract.review.decisions import kinds

        of_kinds = kinds.judged(tables, table, page, judge)
    of_rows = judge.results(pair for at, pair in enumerate(page) if at not in of_kinds)
    if writers:
        store_rows(writers[table], table.brief.schema, of_rows)
        if tables.kinds:
            kinds.store(tables, table, list(of_kinds.values()), writers)
    others = iter(of_rows)
    return [of_kinds.get(at) or next(others) for at in range(len(page))]
