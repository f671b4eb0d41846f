"""What a pipeline has to learn from: gold labels, the rows that people checked, and its teacher's rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from extract.backends.learned.examples import MOST_EXAMPLES, Examples
from extract.pipeline import Pipeline
from extract.records import Accepted
from extract.schema.gold import Labelled, read_gold
from extract.schema.task import Task
from extract.spending import Totals, summed
from extract.store.checked import LeftOut, checked_labels, is_checked
from extract.store.runs import spending_in_all
from extract.store.session import NeverRun, open_store
from extract.store.tables import ledger
from extract.store.training_rows import HAS_A_CURRENT_ROW, IS_LEARNED, Unfit, teachers_rows
from extract.text import digest


@dataclass
class Gathered:
    # How many examples are `gold`, `checked` and `rows`.
    sources: Counter[str] = field(default_factory=Counter)
    # How many records were left out, by a phrase that says why.
    left_out: Counter[str] = field(default_factory=Counter)
    # On the models that take requests, in all runs.
    spent: Totals = field(default_factory=Totals)


def gather(examples: Examples, pipeline: Pipeline, task: Task, gold_file: Path | None) -> Gathered:
    """People's labels go in first, so they win where a text comes twice, and are never crowded out."""
    gathered, unfit, unlabelled = Gathered(), Counter[Unfit](), Counter[LeftOut]()

    def take(source: str, labels: Iterable[tuple[Labelled, bool]]) -> None:
        for label, is_a_persons in labels:
            if examples.is_full:
                return
            gathered.sources[source] += examples.add(label, is_a_persons=is_a_persons)

    if gold_file:
        take("gold", ((each, True) for each in _valid(read_gold(gold_file, task.schema), task, unfit)))
    with ExitStack() as stack:
        try:
            store = stack.enter_context(open_store(pipeline, "read"))
        except NeverRun:
            if not gold_file:
                raise
        else:
            take("checked", ((each, True) for each in checked_labels(store, task, unlabelled)))
            take("rows", teachers_rows(store, task, MOST_EXAMPLES, unfit))
            own = store.count(ledger, HAS_A_CURRENT_ROW, IS_LEARNED, ~is_checked(store))
            gathered.left_out["that a learned model made"] = own
            gathered.spent = summed(spending_in_all(store).models.values())
    unfit[Unfit.TOO_LONG] = examples.too_long
    gathered.left_out.update({why.value: count for why, count in (*unfit.items(), *unlabelled.items())})
    gathered.left_out = +gathered.left_out
    return gathered


def _valid(labels: Iterable[Labelled], task: Task, unfit: Counter[Unfit]) -> Iterator[Labelled]:
    """In a random order, since a file that is too large to learn from whole may be sorted."""
    for label in sorted(labels, key=lambda each: digest(each.text)):
        if label.gold is None:
            yield label
        elif isinstance(verdict := task.schema.check(label.gold, None), Accepted):
            yield replace(label, gold=verdict.answer)
        else:
            unfit[Unfit.INVALID] += 1
