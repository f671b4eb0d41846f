"""Daemon threads for blocking calls, which can be left behind and do not hold up an exit."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any, TypeVar

Result = TypeVar("Result")


async def in_daemon_thread(function: Callable[[], Result]) -> Result:
    """Await a call as `asyncio.to_thread` does, but in a thread that nothing joins if the call hangs."""

    def call() -> Result:
        try:
            return function()
        except BaseException as error:
            raise as_exception(error) from None

    return await asyncio.wrap_future(DaemonExecutor().submit(call))


def as_exception(error: BaseException) -> Exception:
    """Return an error as a plain `Exception`. SystemExit would end the loop, and a future refuses StopIteration."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return RuntimeError(f"{type(error).__name__}: {message_of(error)}".removesuffix(": "))


def message_of(error: BaseException) -> str:
    """Return an exception's message. The `__str__` of one from the user's code may itself raise."""
    with suppress(BaseException):
        return "".join(str(error))
    return "(its message cannot be shown)"


class DaemonExecutor(ThreadPoolExecutor):
    """Runs each call in a daemon thread of its own. asyncio takes only a ThreadPoolExecutor as a loop's default."""

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        future: Future[Result] = Future()
        Thread(target=_fulfil, args=(future, partial(function, *arguments, **keywords)), daemon=True).start()
        return future


class LoopThread(Thread):
    """A daemon thread with an event loop. It also makes plain calls, outside the loop, so they can start their own."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self.loop = asyncio.new_event_loop()
        self._calls: deque[Callable[[], None] | None] = deque()
        self.start()

    def call(self, function: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._hand_over(partial(_fulfil, future, function))
        return future

    def close(self) -> None:
        self._hand_over(None)

    def _hand_over(self, call: Callable[[], None] | None) -> None:
        def take() -> None:
            self._calls.append(call)
            self.loop.stop()

        self.loop.call_soon_threadsafe(take)

    def run(self) -> None:
        # The runner cancels what is left on the loop, and closes it.
        with asyncio.Runner(loop_factory=lambda: self.loop):
            while True:
                self.loop.run_forever()
                while self._calls:
                    if (call := self._calls.popleft()) is None:
                        return
                    call()


def _fulfil(future: Future[Result], function: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)
