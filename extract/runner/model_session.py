"""One model of a pipeline, for the length of a run: its backend, and how much text it takes at once."""

import asyncio
import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime, timedelta

from extract.backends import AttemptLog, Backend, Share
from extract.errors import RunStopped, StopReason
from extract.planning import SHORTEST_TO_SPLIT, Excerpt, RequestSize, kind_of_size
from extract.records import Rejected, Verdict
from extract.runner.drawing import Drawer, FileOf
from extract.store.db import Store, now
from extract.tasks import Answer, Deferred, Job, Task
from extract.text import digest, dump_json
from extract.wording import setting

log = logging.getLogger("extract")
# One odd record can make the parts smaller than they need be, which only trying again can show.
_TRUSTED_FOR = timedelta(days=30)


class ModelSession:
    """Gives tasks to one backend. `label` is the model's name, numbered if the pipeline has it more than once."""

    def __init__(self, label: str, backend: Backend, drawer: Drawer) -> None:
        self.label = label
        self._drawer = drawer
        self.backend = backend
        self.part_size = kind_of_size(backend.run.brief.schema)(backend.settings.split, sight=backend.sight)
        if isinstance(split := backend.settings.split, int) and split < SHORTEST_TO_SPLIT:
            name = setting(backend.settings.section, "split")
            log.warning("%s counts characters, and %d is very few for a part.", name, split)
        self.request_size = RequestSize(_records_per_request(backend))
        self.has_answered = False
        self._is_open = False
        self._opening = asyncio.Lock()
        self._trying_a_length = asyncio.Lock()
        self._trying_a_size = asyncio.Lock()
        self._testing_sight = asyncio.Lock()
        self._places: AbstractAsyncContextManager[None] = nullcontext()
        self._has_told_of_parts = False

    async def answer_with_images(self, task: Task, attempts: AttemptLog, file_of: FileOf) -> Verdict | Deferred | None:
        """Draw a task's images and ask the model, and note in the task's scope which images went.

        Return None, unsent, if the model turns out to take no images or fewer, so that the job is planned again.
        """
        if failed := await self.test_sight(task, attempts):
            return failed
        async with self._drawer.room_for(task):
            self.require_sight_if_always()
            if not self.backend.sight.sees or len(task.images) > self.backend.sight.most:
                return None
            if isinstance(drawn := await self.drawn(task, file_of), Rejected):
                return drawn
            task.scope = drawn.scope
            return await self.answer(drawn, attempts)

    async def test_sight(self, task: Task, attempts: AttemptLog) -> Rejected | Deferred | None:
        """Have the model tested, unless its sight is known. Return the task's result if the provider fails on that."""
        async with self._testing_sight:
            if self.backend.sight.sees is not None:
                return None
            await self.open()
            return await self.backend.test_sight(task, attempts)

    def require_sight_if_always(self) -> None:
        """Raise RunStopped if every page has to go as an image, and the model does not see."""
        sight, settings = self.backend.sight, self.backend.settings
        if sight.setting == "always" and not sight.sees:
            key = setting(settings.section, "images")
            raise RunStopped(
                StopReason.PROVIDER,
                f'{key} is "always", and {settings.name} does not see images: {sight.cause}.\n'
                f'Name a model that does, or set {key} to "auto".',
            )

    async def drawn(self, task: Task, file_of: FileOf) -> Task | Rejected:
        return await self._drawer.drawn(task, self.backend.sight, file_of)

    async def answer(self, task: Task, attempts: AttemptLog) -> Verdict | Deferred | None:
        """Ask the model. Return None, unsent, if the part size has changed and the job has to be planned again."""
        if not self._is_open:
            await self.open()
        if self._is_trial(task):
            # One at a time, so that the size is learned once and not by every long record for itself.
            async with self._trying_a_length:
                if self._is_too_long_by_now(task):
                    return None
                if self._is_trial(task):
                    return await self._answer(task, attempts)
        return await self._answer(task, attempts)

    async def answer_together(self, tasks: Sequence[Task], attempts: AttemptLog) -> list[Share] | None:
        """Ask the model in one request. Return None, unsent, if fewer fit into a request by now."""
        if not self._is_open:
            await self.open()
        if self.request_size.is_trial(len(tasks)):
            # One at a time, since an answer that is cut off is paid for.
            async with self._trying_a_size:
                if len(tasks) > self.request_size.most:
                    return None
                if self.request_size.is_trial(len(tasks)):
                    return await self._answer_together(tasks, attempts)
        return await self._answer_together(tasks, attempts)

    async def _answer_together(self, tasks: Sequence[Task], attempts: AttemptLog) -> list[Share]:
        shares = await self.backend.answer_together(tasks, attempts)
        self.learn_from_shares(len(tasks), shares)
        return shares

    def learn_from_shares(self, records: int, shares: Sequence[Share]) -> None:
        before = self.request_size.most
        self.has_answered |= any(share.is_answered for share in shares)
        self.request_size.learn(records, [share.verdict for share in shares])
        if (most := self.request_size.most) < before:
            log.info("%d records are too much for one request to %s, so %d go together.", records, self.label, most)

    def learn(self, job: Job, answer: Answer) -> None:
        if answer.scope.part or answer.scope.is_whole:
            shown = Excerpt(job.text, answer.scope).text
            self.part_size.learn(shown, answer.verdict, is_part=answer.scope.part is not None)

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self.backend.close()

    async def open(self) -> None:
        async with self._opening:
            # If opening has failed for another worker, the run is already stopping.
            self.backend.run.stop_signal.check()
            if not self._is_open:
                await self.backend.open()
                limit = self.backend.concurrency
                self._is_open, self._places = True, asyncio.Semaphore(limit) if limit else nullcontext()

    async def _answer(self, task: Task, attempts: AttemptLog) -> Verdict | Deferred:
        if task.scope.part and not self._has_told_of_parts:
            self._has_told_of_parts = True
            log.info("Records that are too much for %s at once are read in parts.", self.label)
        async with self._places:
            result = await self.backend.answer(task, attempts)
        if not isinstance(result, Deferred):
            self.has_answered = True
            if not (task.scope.choices or task.scope.stretches or task.to_correct):
                self.part_size.learn(task.text, result, is_part=task.scope.part is not None)
        return result

    def _is_trial(self, task: Task) -> bool:
        return task.can_split and not task.scope.stretches and self.part_size.is_trial(task.text)

    def _is_too_long_by_now(self, task: Task) -> bool:
        if task.scope.is_whole:
            return self.part_size.must_split(task.text)
        return self.part_size.is_too_long_for_a_part(task.text)


def _records_per_request(backend: Backend) -> int:
    settings = backend.settings
    if backend.run.brief.schema.purpose:
        return 1
    if settings.records_per_request == 1 or (backend.shares_requests and not backend.run.brief.schema.lookups):
        return settings.records_per_request
    cause = "the schema has look-ups" if backend.shares_requests else f"{settings.name} takes one at a time"
    name = setting(settings.section, "records_per_request")
    log.warning("Each record is sent alone, whatever %s says, since %s.", name, cause)
    return 1


class PartLoads:
    """Keeps from run to run how much text each model's answer covers, since finding that out is paid for.

    Making it starts each model where the last run with its schema and output limit left it.
    """

    def __init__(self, store: Store, sessions: Iterable[ModelSession], fingerprint: str) -> None:
        self._store = store
        self._sizes = {_key(session, fingerprint): session.part_size for session in sessions}
        self._known = {
            key: known
            for key, known in json.loads(store.noted("part_loads") or "{}").items()
            if now() - datetime.fromisoformat(known["since"]) < _TRUSTED_FOR
        }
        for key in self._known.keys() & self._sizes.keys():
            self._sizes[key].most_load, self._sizes[key].is_load_proven = self._known[key]["load"], True

    def save(self) -> None:
        found = {
            key: {"load": size.most_load, "since": now().isoformat()}
            for key, size in self._sizes.items()
            if size.is_load_proven and size.most_load != self._known.get(key, {}).get("load")
        }
        if found:
            self._store.note(part_loads=json.dumps(self._known | found))


def _key(session: ModelSession, fingerprint: str) -> str:
    settings = session.backend.settings.model_dump(include={"name", "max_output_tokens", "extra_body"})
    return digest(dump_json([fingerprint, settings]))
