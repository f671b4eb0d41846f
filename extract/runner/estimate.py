"""What a run would send and cost, from the length of its prompts."""

from collections.abc import Iterable
from typing import Any

from extract.records import Job, Usage
from extract.runner.engine import Engine
from extract.runner.meter import estimated_tokens
from extract.schema.shape import Form
from extract.store.session import Store
from extract.store.status import status_of

_TOKENS_PER_VALUE = 14
_ITEMS_PER_LIST = 3


def estimate(engine: Engine, store: Store, pages: Iterable[list[Job]], *, in_batch: bool) -> dict[str, Any]:
    """One request a record, at full price: re-asks and look-ups add to it, and caching takes from it."""
    output = _output_per_record(engine, store)
    price = engine.meter.price.in_batch() if in_batch and engine.meter.price else engine.meter.price
    records, total, cost = 0, Usage(), 0.0
    for job in (job for page in pages for job in page):
        usage = Usage(estimated_tokens(engine.extractor.request(job, engine.extractor.begin())), output)
        records += 1
        total.add(usage)
        cost += price.of(usage) if price else 0
    cost_usd = round(cost, 8) if price else None
    return {"records": records, "input_tokens": total.input, "output_tokens": total.output, "cost_usd": cost_usd}


def _output_per_record(engine: Engine, store: Store) -> int:
    """As measured in recent runs of this model, reasoning included, or else judged from the schema's size."""
    runs = [run for run in status_of(store, engine.task.fingerprint).runs if run["model"] == engine.model]
    tokens, records = (sum(run[key] for run in runs) for key in ("output_tokens", "accepted"))
    if tokens and records:
        return int(tokens // (records + sum(run["rejected"] for run in runs))) + 1
    return _TOKENS_PER_VALUE * _values_in(engine.task.schema.shape, ())


def _values_in(form: Form | None, trail: tuple[Form, ...]) -> int:
    if form is None or form in trail:
        return 1
    if form.type == "array" and form.members:
        return _ITEMS_PER_LIST * _values_in(form.members.only, (*trail, form))
    return sum(_values_in(field.slot.only, (*trail, form)) for field in form.fields) or 1
