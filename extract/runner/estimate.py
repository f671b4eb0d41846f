"""What a run would send and cost, from the length of its prompts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from extract.backends.chat import USAGE_OF_A_SIGHT_TEST
from extract.planning import Groups
from extract.records import Reason, Rejected
from extract.runner.model_chain import ModelChain
from extract.runner.twins import SentTexts
from extract.schema.layout import TypeNode
from extract.spending import Totals, summed
from extract.store.db import Store
from extract.store.queries import status_of
from extract.tasks import WHOLE, Answer, Job, Scope, Task, Usage

_TOKENS_PER_VALUE = 14
_ITEMS_PER_LIST = 3
# Under `many`, a text is taken to have a value in about every so many characters, or after each tab if that is more.
_CHARACTERS_PER_VALUE = 20


def estimate(models: ModelChain, store: Store, pages: Iterable[list[Job]], sent: SentTexts) -> dict[str, Any]:
    """Count one request for each task that can be planned now. Caching takes from that, and all else adds to it."""
    (recent, paid_for), groups = _recent_use(models, store), Groups[Task]()
    records, parts, images, last_record = 0, 0, Counter[str](), None
    total = Totals(cost=0.0 if models.main.backend.price else None)

    all_values = _values_in(models.brief.asking(WHOLE).schema.shape, ())

    @cache
    def output_of_a_row(subject: Scope) -> int:
        if recent.output and subject == WHOLE:
            return recent.output // paid_for + 1
        values = _values_in(models.brief.asking(subject).schema.shape, ())
        return _TOKENS_PER_VALUE * (values // _ITEMS_PER_LIST if models.brief.many else values)

    def output_of(tasks: list[Task], input_tokens: int) -> int:
        of_a_row = output_of_a_row(subject := tasks[0].scope.subject)
        if tasks[0].job.goal.gives_a_row or models.brief.schema.purpose:
            return of_a_row * len(tasks)
        if recent.input and recent.output:
            of_whole_items = recent.output * input_tokens // recent.input
        else:
            characters = sum(max(len(task.text), _CHARACTERS_PER_VALUE * task.text.count("\t")) for task in tasks)
            of_whole_items = _TOKENS_PER_VALUE * characters // _CHARACTERS_PER_VALUE
        share = _values_in(models.brief.asking(subject).schema.shape, ()) / all_values
        return max(of_a_row * len(tasks), round(of_whole_items * share))

    def count(requests: Iterable[list[Task]]) -> None:
        for tasks in requests:
            session = models.sessions[tasks[0].model]
            prices = session.backend.price
            price = prices and (prices.in_batch() if session.part_size.all_at_once else prices.as_asked())
            input_tokens = session.backend.expected_input(tasks).input
            usage = Usage(input_tokens, output_of(tasks, input_tokens))
            total.add(Totals(price.of(usage) if price else None, 0, 1, usage))

    for job in (job for page in pages for job in page):
        if job.reusable or not job.goal.takes_a_request or not sent.is_first(job):
            continue
        models.steps.take_up(job)
        if (tasks := _tasks_to_send(models, job)) is None:
            continue
        # The items of one record come one after another.
        records += job.row.input.id != last_record
        last_record = job.row.input.id
        for task in tasks:
            count(groups.add(task, task))
            parts += task.scope.part is not None
            images[task.model] += len(task.images)
    count(groups.rest())
    total = summed([total, *_sight_tests(models, images)])
    spent = {key: amount for key, amount in total.as_dict().items() if key != "accepted"}
    return {"records": records, "parts": parts, "images": images.total(), **spent}


def in_all(estimates: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Add up the estimates of a run's stages."""
    amounts = {key: [one[key] for one in estimates] for key in estimates[0]}
    return {key: None if None in of_each else round(sum(of_each), 8) for key, of_each in amounts.items()}


def _sight_tests(models: ModelChain, images: Counter[str]) -> Iterator[Totals]:
    """Yield what the test image takes, for each model that would get images and is yet to be tested."""
    for label, count in images.items():
        if count and (backend := models.sessions[label].backend).sight.sees is None:
            cost = backend.price.as_asked().of(USAGE_OF_A_SIGHT_TEST) if backend.price else None
            yield Totals(cost, 0, 1, USAGE_OF_A_SIGHT_TEST)


def _tasks_to_send(models: ModelChain, job: Job) -> list[Task] | None:
    """Return a job's first tasks, or None for the share of the records that a learned model is expected to settle."""
    answers = models.steps.planner.answers_of(job)
    while isinstance(step := models.steps.planner.plan(job, answers, all_at_once=True), list):
        if (backend := models.sessions[step[0].model].backend).takes_requests:
            return step
        if not backend.would_pass_on(step[0]):
            return None
        answers.append(Answer(step[0].model, WHOLE, Rejected(Reason.PASSED_ON, []), models.brief.fingerprint))
    return []


def _recent_use(models: ModelChain, store: Store) -> tuple[Usage, int]:
    """Return the first model's tokens in recent runs, with its reasoning, and how many answers those paid for."""
    name, runs = models.main.label, status_of(store, models.brief.fingerprint).runs
    runs = [run for run in runs if name in run["models"]]
    measured = summed(Totals.from_dict(run["models"][name]) for run in runs)
    if not (measured.usage.output and measured.accepted):
        return Usage(), 0
    paid_for = measured.accepted - sum(run["reused"] or 0 for run in runs)
    return measured.usage, max(measured.requests, paid_for)


def _values_in(node: TypeNode | None, trail: tuple[TypeNode, ...]) -> int:
    if node is None or node in trail:
        return 1
    if node.type == "array" and node.members:
        return _ITEMS_PER_LIST * _values_in(node.members.only, (*trail, node))
    return sum(_values_in(field.union.only, (*trail, node)) for field in node.fields) or 1
