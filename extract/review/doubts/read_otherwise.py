"""A signal: a model that was trained on the other rows reads this one differently. It needs the `learn` extra."""

import logging
from collections.abc import Iterator, Sequence

from extract.backends.learned import is_installed
from extract.errors import missing_extra
from extract.records import Problem
from extract.review.doubts.signal import Doubt, Judge
from extract.schema.asking import Brief
from extract.store.db import HAS_CURRENT_ROW, Store
from extract.store.review import StoredRow, sampled
from extract.text import dump_json, excerpt

log = logging.getLogger("extract")
# It reads this much of a table, which bounds its time.
_MOST_ROWS = 10_000
_MOST_CHARACTERS = 2_000_000
# A row starts with odds against its being wrong, and the model is surer than it has reason to be.
_SCORE_OF_A_TIE = -3
_WEIGHT = 0.7


def read_otherwise(store: Store, brief: Brief) -> Judge:
    if not is_installed():
        log.info("%s", missing_extra("Fewer signs are used, since a second reading by a trained model", "learn"))
        return lambda row: ()
    from extract.learning.second_opinion import second_opinion_on

    if not (second := second_opinion_on(store, brief)):
        return lambda row: ()
    chosen = _rows_to_read(store)

    def judge(row: StoredRow) -> Iterator[Doubt]:
        if row.id not in chosen or not (opinion := second.on(row.text, row.answer)):
            return
        problems = [Problem("A model trained on the other rows finds nothing to extract here.")]
        if opinion.differences is not None:
            problems = [Problem(_message(*both), path) for path, both in opinion.differences.items()]
        if problems := [each for each in problems if not each.within(row.corrections)]:
            yield Doubt(_SCORE_OF_A_TIE + _WEIGHT * opinion.lead, problems)

    return judge


def _rows_to_read(store: Store) -> set[str]:
    ids, characters = set[str](), 0
    for _, job in sampled(store, HAS_CURRENT_ROW, _MOST_ROWS):
        if (characters := characters + len(job.text)) > _MOST_CHARACTERS:
            break
        ids.add(job.id)
    if len(ids) == _MOST_ROWS or characters > _MOST_CHARACTERS:
        log.info(f"The trained model reads {len(ids):,} rows: the newest, and a random sample of the others.")
    return ids


def _message(stored: Sequence[object], own: Sequence[object]) -> str:
    def listed(values: Sequence[object]) -> str:
        return excerpt(", ".join(map(dump_json, values)), 160)

    if not own:
        return f"a model trained on the other rows leaves this empty, where the row has {listed(stored)}"
    return f"a model trained on the other rows reads {listed(own)} here" + (f", not {listed(stored)}" if stored else "")
