"""What a pipeline has to learn from: gold labels, the rows that people checked, and its teacher's rows."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from extract.backends.learned.examples import MOST_EXAMPLES, Examples
from extract.backends.learned.fields import plain_fields
from extract.records import Accepted
from extract.schema.asking import Brief
from extract.schema.validation import Labelled, read_gold
from extract.store.db import HAS_CURRENT_ROW, Store, ledger
from extract.store.review import IS_LEARNED, LeftOut, TrainingRow, Unfit, checked_labels, is_checked, teachers_rows
from extract.text import digest, excerpt

log = logging.getLogger("extract")


class Gathering:
    """People's labels go in first, so they win where a text comes twice, and are never crowded out."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self.examples = Examples(list(plain_fields(brief.schema.shape)))
        self.sources = {"rows": 0, "checked": 0, "gold": 0}
        self._unfit = Counter[Unfit]()
        self._unlabelled = Counter[LeftOut]()

    @property
    def left_out(self) -> dict[str, int]:
        """How many records, by a phrase that says why."""
        counts = [*self._unfit.items(), *self._unlabelled.items(), (Unfit.TOO_LONG, self.examples.too_long)]
        return {why.value: count for why, count in counts if count}

    @property
    def stale(self) -> int:
        return self._unfit[Unfit.STALE]

    def add_gold(self, file: Path) -> None:
        # In a random order, since a file that is too large to learn from whole may be sorted.
        labels = sorted(read_gold(file, self._brief.schema), key=lambda each: digest(each.text))
        self._take("gold", (TrainingRow(each, True) for each in self._valid(labels)))

    def add_stored(self, store: Store) -> None:
        self._take(
            "checked", (TrainingRow(each, True) for each in checked_labels(store, self._brief, self._unlabelled))
        )
        self._take("rows", teachers_rows(store, self._brief, MOST_EXAMPLES, self._unfit))
        self._unfit[Unfit.LEARNED] = store.count(ledger, HAS_CURRENT_ROW, IS_LEARNED, ~is_checked(store))

    def _take(self, source: str, labels: Iterable[TrainingRow]) -> None:
        for label, is_a_persons in labels:
            if self.examples.is_full:
                return
            if self.examples.add(label, is_a_persons=is_a_persons):
                self.sources[source] += 1

    def _valid(self, labels: Iterable[Labelled]) -> Iterator[Labelled]:
        for label in labels:
            if label.gold is None:
                yield label
            elif isinstance(verdict := self._brief.schema.check(label.gold, None), Accepted):
                yield replace(label, gold=verdict.answer)
            else:
                if not self._unfit[Unfit.INVALID]:
                    problems = excerpt(verdict.message, 300)
                    log.warning("Labels that fail the schema are left out, such as %s: %s.", label.origin, problems)
                self._unfit[Unfit.INVALID] += 1
