"""Drawing a task's pages, just before its request goes. They are kept no longer than that request's conversation."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from extract.config.limits import amount_from
from extract.page_images import MOST_BYTES, PageImage, Sight
from extract.planning import is_only_pictures
from extract.records import Input, Problem, Reason, Rejected
from extract.sources.reading import Unreadable, limits
from extract.store.db import Store, tell_once
from extract.store.inputs import kept_file
from extract.tasks import Task
from extract.text import printable

if TYPE_CHECKING:
    from extract.sources.reading.worker import Worker

log = logging.getLogger("extract")
# Gives one of an input's files by its hash, or None if that is no longer kept.
FileOf = Callable[[Input, str], Awaitable[bytes | None]]

PICTURES_NOTICE = (
    "Pictures of scans, photographs and pages go to the model beside their text. "
    'To send only text, set images = "off" for the model. Fallbacks follow that, unless they set `images` too.'
)
_DRAW = "extract.sources.documents.drawing:draw_within"
# The requests in flight hold at most this many images together, whatever the run's concurrency.
_MOST_HELD = 64


def file_to_send(store: Store, input: Input, file_hash: str) -> bytes | None:
    """Return a file whose pages are about to go to a model. The first time, the user is told so."""
    if content := (input.files or {}).get(file_hash) or kept_file(store, input.id, file_hash):
        tell_once(store, "pictures", PICTURES_NOTICE)
    return content


class Drawer:
    """Draws for all of a run's models, one file at a time, in a process with the readers' limits."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._thread = ThreadPoolExecutor(1, "extract-drawing")
        self._one_file = asyncio.Lock()
        self._held, self._released = 0, asyncio.Event()
        self._has_warned = False

    @asynccontextmanager
    async def room_for(self, task: Task) -> AsyncIterator[None]:
        """Wait until the task's images fit beside those in flight, and hold that room for the length of the block."""
        count = len(task.images)
        while self._held and self._held + count > _MOST_HELD:
            self._released.clear()
            await self._released.wait()
        self._held += count
        try:
            yield
        finally:
            self._held -= count
            self._released.set()

    async def drawn(self, task: Task, sight: Sight, file_of: FileOf) -> Task | Rejected:
        """Return the task with those of its images that can be drawn, or a reject if it cannot do without the rest."""
        input, images, cause = task.job.row.input, list[PageImage](), ""
        for file, wanted in groupby(task.images, lambda image: image.picture.file):
            async with self._one_file:
                content = await file_of(input, file)
                made, failure = await self._draw(content, list(wanted)) if content else ([], "its file is not kept")
            images, cause = images + made, failure or cause
        if cause and (sight.setting == "always" or (not images and is_only_pictures(task.text))):
            fix = "Put the file back in the source, or save it again, and retry."
            return Rejected(Reason.INCOMPLETE, [Problem(f"A page cannot go to the model as an image: {cause}. {fix}")])
        if cause and not self._has_warned:
            self._has_warned = True
            log.warning("A page that cannot be drawn goes as text alone. In %s, %s.", printable(input.id), cause)
        return task.with_images(images)

    def close(self) -> None:
        if self._worker:
            self._worker.abandon()
            self._thread.shutdown()
            self._worker.close()

    async def _draw(self, content: bytes, wanted: Sequence[PageImage]) -> tuple[list[PageImage], str]:
        """Return the first of the images, drawn, and why the others are not."""
        # It needs multiprocessing, which a run without documents never loads.
        from extract.sources.reading.worker import Worker, WorkerFailed

        seconds = amount_from(limits.TIME_VARIABLE, limits.DOCUMENT_SECONDS)
        self._worker = worker = self._worker or Worker(limits.DOCUMENT_MEGABYTES, seconds)

        def draw() -> tuple[list[PageImage], str]:
            made = list[PageImage]()
            try:
                for image in worker.stream(_DRAW, content, wanted, MOST_BYTES):
                    made.append(image)
            except (WorkerFailed, Unreadable) as failure:
                return made, str(failure).rstrip(".")
            return made, ""

        return await asyncio.get_running_loop().run_in_executor(self._thread, draw)
