"""What a run would send and cost, from the length of its prompts."""

from collections.abc import Iterable
from typing import Any

from extract.records import Job, Usage
from extract.runner.model_chain import ModelChain
from extract.schema.type_graph import TypeNode
from extract.spending import Totals, summed
from extract.store.session import Store
from extract.store.status import status_of

_TOKENS_PER_VALUE = 14
_ITEMS_PER_LIST = 3


def estimate(models: ModelChain, store: Store, pages: Iterable[list[Job]]) -> dict[str, Any]:
    """One request for each work item that can be planned now. Caching takes from that, and all else adds to it."""
    output = _output_per_request(models, store)
    records = parts = 0
    total = Totals(cost=0.0 if models.first.backend.price else None)
    for job in (job for page in pages for job in page):
        records += 1
        models.take_up(job)
        step = models.planner.plan(job, models.answers_of(job), all_at_once=True)
        for item in step if isinstance(step, list) else ():
            session = models.sessions[item.model]
            price = session.backend.price
            price = price.in_batch() if price and session.part_size.in_batches else price
            usage = Usage(session.backend.expected_input(item).input, output)
            total.add(Totals(price.of(usage) if price else None, 0, 1, usage))
            parts += item.scope.part is not None
    return {"records": records, "parts": parts} | {
        key: each for key, each in total.as_dict().items() if key != "accepted"
    }


def _output_per_request(models: ModelChain, store: Store) -> int:
    """As measured in recent runs of the first model, reasoning included, or else judged from the schema's size."""
    name, runs = models.first.label, status_of(store, models.task.fingerprint).runs
    measured = summed(Totals.from_dict(run["models"][name]) for run in runs if name in run["models"])
    if measured.usage.output and measured.accepted:
        return measured.usage.output // max(measured.requests, measured.accepted) + 1
    return _TOKENS_PER_VALUE * _values_in(models.task.schema.shape, ())


def _values_in(node: TypeNode | None, trail: tuple[TypeNode, ...]) -> int:
    if node is None or node in trail:
        return 1
    if node.type == "array" and node.members:
        return _ITEMS_PER_LIST * _values_in(node.members.only, (*trail, node))
    return sum(_values_in(field.union.only, (*trail, node)) for field in node.fields) or 1
