"""What a run would send and cost, from the length of its prompts."""

from collections.abc import Iterable
from typing import Any

from extract.records import Job, Usage
from extract.runner.budget import estimated_tokens
from extract.runner.model_session import Engine
from extract.schema.type_graph import TypeNode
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
    return _TOKENS_PER_VALUE * _values_in(engine.task.schema.root, ())


def _values_in(node: TypeNode | None, trail: tuple[TypeNode, ...]) -> int:
    if node is None or node in trail:
        return 1
    if node.type == "array" and node.members:
        return _ITEMS_PER_LIST * _values_in(node.members.only, (*trail, node))
    return sum(_values_in(field.union.only, (*trail, node)) for field in node.fields) or 1
