"""A model at an endpoint, asked through batches. To the driver, a conversation is an opaque string."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from extract.backends.base import AttemptLog
from extract.backends.batch.anthropic import MessageBatches
from extract.backends.batch.base import BatchApi, CallFailed
from extract.backends.batch.openai import OpenAiBatches
from extract.backends.chat import (
    ChatRetryState,
    Conversation,
    EndpointBackend,
    Probe,
    Step,
    attempt_of,
    is_surely_cut,
    refused_images,
)
from extract.backends.failure_policy import Decision, FailurePolicy, Retry, RetryState, defer_or_reject
from extract.backends.http import ABOUT_THE_CAP, Adjust, Basis, Failure, Reply, Request, RequestTemplate, Wait, classify
from extract.backends.prices import Price
from extract.errors import RunStopped, StopReason
from extract.records import Reason, Rejected, Verdict
from extract.tasks import Deferred, Task

# The batch API that takes each protocol's requests.
BATCH_APIS: dict[str, type[BatchApi]] = {"chat": OpenAiBatches, "responses": OpenAiBatches, "messages": MessageBatches}


class BatchedModel:
    """Wraps a backend, so that a request can be made in one run and its result taken in by a later one."""

    def __init__(self, backend: EndpointBackend) -> None:
        self.backend = backend
        self.ladder = backend.model.ladder

    async def takes_only_batches(self, task: Task, log: AttemptLog) -> bool:
        """Return whether the endpoint refuses all but batches, as a test request in this task's form shows."""
        conversation = Conversation(self.backend.model, task, log)
        conversation.request()
        failure = await self.backend.probes.refusal(conversation.form, Probe(conversation.form, 0, 0, log))
        return failure is not None and failure.remedy is Adjust.ONLY_IN_BATCHES

    def request(self, task: Task, stored: str | None) -> tuple[Request, str]:
        """Return a task's next request, and its conversation to be stored until the reply comes."""
        conversation = Conversation(self.backend.model, task, AttemptLog(lambda _: None), stored)
        return conversation.request(), conversation.dump()

    async def result(
        self,
        task: Task,
        log: AttemptLog,
        stored: str | None,
        template: RequestTemplate,
        read: Callable[[Request], Reply | Failure],
        *,
        asked_of: str,
        price: Price | None,
        is_outdated: bool,
        others_succeeded: bool,
    ) -> tuple[Verdict | Deferred, str | None]:
        """Return what a result leads to, and the conversation if that goes on. With none `stored`, it is only logged.

        `stored` is empty for a conversation that this result is the first of.
        """
        backend, model = self.backend, self.backend.model
        if is_outdated:
            # Another model's replies must not teach this one's ladder.
            model = replace(
                model, settings=backend.settings.model_copy(update={"name": asked_of}), ladder=deepcopy(model.ladder)
            )
        conversation = Conversation(model, task, log, stored)
        request = conversation.request_from(template)
        result = read(request)
        attempt = conversation.as_asked(attempt_of(model.settings.name, request, result, 0, price))
        if isinstance(result, Reply):
            backend.remember(request, attempt)
        if isinstance(result, Failure) or stored is None:
            log.add(attempt)
        if stored is None:
            return Deferred(), None
        step: Verdict | Deferred | Retry
        if isinstance(result, Reply):
            if is_outdated:
                was_cut = is_surely_cut(request, result, conversation.counted)
            else:
                # A test goes at full price, so only a low count is worth one.
                was_cut = await backend.was_cut(request, result, conversation.counted, log, attempt, is_wary=False)
            step = await conversation.on_reply(request, result, attempt, was_cut=was_cut) or Retry()
        else:
            state = ChatRetryState(conversation, backend.probes, log)
            state.request = request
            step = self._step_after(result, state, others_succeeded=others_succeeded, is_outdated=is_outdated)
        if isinstance(step, Retry | Deferred):
            return step if isinstance(step, Deferred) else Deferred(), conversation.dump()
        return conversation.concluded(step) if isinstance(step, Rejected) else step, None

    def _step_after(
        self, failure: Failure, state: ChatRetryState, *, others_succeeded: bool, is_outdated: bool
    ) -> Step:
        are_to_blame = refused_images.are_to_blame(failure, state)
        if are_to_blame or (are_to_blame is None and others_succeeded):
            # Another model's refusal says nothing of this one.
            return Retry() if is_outdated else refused_images.after_a_refusal(self.backend, failure, state.request)
        step = _after_a_failure(self.backend.policy, failure, state, others_succeeded=others_succeeded)
        return refused_images.instead_of_splitting(step, failure, state)

    def call_failed(self, error: CallFailed) -> RunStopped:
        """Return the stop for a failed call to the Batch API itself, such as an upload."""
        stops = self.backend.stops
        if error.failure.remedy in (StopReason.AUTH, StopReason.QUOTA):
            return stops.of(error.failure)
        if error.lacks_batches:
            advice = f"Check `{stops.section}.base_url`. If the endpoint has no Batch API, run without --batch."
        else:
            advice = "Nothing is lost, and nothing will be sent twice. Run again later."
        return RunStopped(StopReason.PROVIDER, f"A call to the Batch API of {stops.where} failed: {error}\n{advice}")


def batch_failed(cause: str, told: str) -> RunStopped:
    """Return the stop for a batch that failed as a whole. `cause` is the provider's own words."""
    remedy = classify(400, cause, None).remedy
    reason = remedy if isinstance(remedy, StopReason) else StopReason.PROVIDER
    return RunStopped(reason, f"{told}\nMend that and run again, or run without --batch.")


def _after_a_failure(policy: FailurePolicy, failure: Failure, state: RetryState, *, others_succeeded: bool) -> Decision:
    """Decide on a failed request. With no waiting and no test request, the batch's other results show the cause."""
    remedy, is_own = failure.remedy, others_succeeded and failure.remedy is not Wait.RATE_LIMITED
    if isinstance(remedy, Wait) or remedy is Adjust.UNEXPLAINED:
        is_trusted = False
    elif isinstance(remedy, Reason):
        is_trusted = others_succeeded or not policy.needs_a_test(failure, state.task)
    else:
        is_trusted = failure.basis is Basis.CERTAIN or remedy in ABOUT_THE_CAP or not others_succeeded
    if is_trusted:
        return policy.follow_remedy(failure, state, for_the_run=not others_succeeded)
    if is_own and not isinstance(remedy, Wait):
        state.step_down()
    return defer_or_reject(state.task.job, failure, others_succeeded=is_own)
