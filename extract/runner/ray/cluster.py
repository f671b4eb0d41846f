"""The run's side of Ray: joining or starting a cluster, and calling the user's code and the embedded model there.

Ray is slow to import, and a run with nothing to send never joins, so each function imports it when it is called.
"""

import asyncio
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pickle import PicklingError
from typing import Any
from urllib.parse import urlsplit

from extract.backends.chat import lookups
from extract.backends.http import Adjust, Call, Failure, Reply, Request, Transport
from extract.config.pipeline import ModelSettings
from extract.config.secrets import masked, strike
from extract.errors import ConfigError, ExtractError, RunStopped, SchemaError, StopReason, missing_extra
from extract.records import JsonObject, Problem, Reason, Rejected, Row, Verdict
from extract.runner.ray import worker
from extract.runner.user_code import LookupResult, UserCode
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.text import excerpt

log = logging.getLogger("extract")
_CONNECT_SECONDS = 5
_JOIN_SECONDS = 120
_QUIET_SECONDS = 20
# How long leaving the cluster may take after a signal.
_LEAVE_SECONDS = 6
# No reports to Ray's makers, and no port that another machine can reach.
_LOCAL_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_RETRIES = 3
# Look-ups mostly wait, so several share a core.
_CPUS_PER_LOOKUP = 0.25
_CRASHED = f"its Ray worker died, was stuck or ran out of memory {_RETRIES + 1} times"


class RayExecutor(UserCode):
    """Runs the user's code inside `on_cluster`. Workers are not told the secrets, so their replies are struck here."""

    def __init__(self, address: str, brief: Brief, reference: str) -> None:
        super().__init__(brief)
        if not find_spec("ray"):
            raise missing_extra("--ray", "ray")
        # It is None for a cluster that Ray starts or finds by itself.
        self._head = None if address in ("local", "auto") else _host_and_port(address)
        self._address = address
        code = brief.schema.path.read_bytes()
        self._source = worker.BriefSource(reference, code, brief.instructions, brief.examples, brief.many)

    @cached_property
    def brief(self) -> Any:
        """A reference to the brief's source in the cluster's object store."""
        import ray

        return ray.put(self._source)

    @cached_property
    def _functions(self) -> dict[str, Any]:
        import ray

        return {
            "load": ray.remote(worker.load),
            "validate": ray.remote(max_retries=_RETRIES)(worker.validate),
            "call": ray.remote(max_retries=_RETRIES, num_cpus=_CPUS_PER_LOOKUP)(worker.call_lookup),
        }

    @contextmanager
    def on_cluster(self, stop_signal: StopSignal) -> Iterator[None]:
        """Be on the cluster, once a worker has shown that it can load the schema."""
        # Under `uv run`, Ray would upload the working folder, with its data and its database.
        os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        if self._address == "local":
            os.environ.update(_LOCAL_ENVIRONMENT)
        elif self._head:
            # Where nothing listens, Ray itself would try for many minutes.
            try:
                socket.create_connection(self._head, _CONNECT_SECONDS).close()
            except (OSError, UnicodeError) as error:
                raise _unreachable(self._address, getattr(error, "strerror", None) or str(error)) from None
        with _session(self._address, stop_signal):
            loading = self._functions["load"].remote(self.brief).future()
            _await(loading, stop_signal, _QUIET_SECONDS, lambda: log.info("Waiting for a free CPU on the Ray cluster."))
            if isinstance(failure := loading.exception(), Exception):
                raise SchemaError(
                    f"A Ray worker cannot load the schema: {_cause_of(failure)}\n"
                    "Install this version of extract, and all that the schema imports, on every node.",
                )
            yield

    async def validate(self, values: JsonObject, row: Row) -> Verdict:
        try:
            arguments = values, row.input.text, row.corrections, row.misreadable
            running = self._functions["validate"].remote(self.brief, *arguments)
        except (RecursionError, PicklingError):
            return Rejected(Reason.INVALID, [Problem("the JSON is nested too deeply")])
        verdict: Verdict | None = await _unless_it_crashes(running)
        if verdict is None:
            return Rejected(Reason.VALIDATOR_ERROR, [Problem(f"The answer could not be validated: {_CRASHED}.")])
        if isinstance(verdict, Rejected):
            verdict.problems = [replace(problem, message=strike(problem.message)) for problem in verdict.problems]
        return verdict

    async def call(self, call: Call, arguments: dict[str, Any]) -> LookupResult:
        result: LookupResult | None = await _unless_it_crashes(self._functions["call"].remote(self.brief, call))
        if result is None:
            return LookupResult(lookups.failure("exception", f"The look-up failed: {_CRASHED}."), failed=True)
        return replace(result, json=strike(result.json)) if result.failed else result

    def embedded_model(self, settings: ModelSettings) -> Transport:
        return _ModelOnEachNode(self, settings)


class _ModelOnEachNode:
    """A copy of the embedded model on each node that has CPUs. It uses all of that node's cores by itself."""

    def __init__(self, executor: RayExecutor, settings: ModelSettings) -> None:
        self._executor = executor
        self._settings = settings
        self._free: asyncio.Queue[Any] = asyncio.Queue()

    @property
    def concurrency(self) -> int:
        return len(self._nodes)

    @cached_property
    def _nodes(self) -> list[str]:
        import ray

        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        return [node["NodeID"] for node in nodes if node["Alive"] and node["Resources"].get("CPU")]

    async def open(self) -> None:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        model: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=_RETRIES)(worker.ModelActor)
        places = (NodeAffinitySchedulingStrategy(node, soft=True) for node in self._nodes)
        self._actors = [
            model.options(scheduling_strategy=place).remote(self._executor.brief, self._settings) for place in places
        ]
        await _unless_the_cluster_fails(asyncio.gather(*(actor.load.remote() for actor in self._actors)))
        for actor in self._actors:
            self._free.put_nowait(actor)

    async def send(self, request: Request) -> Reply | Failure:
        actor = await self._free.get()
        try:
            result: Reply | Failure | None = await _unless_it_crashes(actor.generate.remote(request))
            return result or Failure(Adjust.UNEXPLAINED, _CRASHED)
        finally:
            self._free.put_nowait(actor)

    async def close(self) -> None:
        import ray

        for actor in self._actors:
            ray.kill(actor)


def _cause_of(error: Exception) -> str:
    """Return an error's cause in a line. Ray's own text is a traceback, whose last line says the most."""
    from ray.exceptions import RayTaskError

    cause = error.cause if isinstance(error, RayTaskError) else error
    text = str(cause) if isinstance(cause, ExtractError) else str(cause).strip().rpartition("\n")[2]
    return excerpt(strike(text or type(cause).__name__), 600)


async def _unless_it_crashes(running: Awaitable[Any]) -> Any:
    """Await a call. Return None if workers died on it in all of Ray's retries, which points to the record."""
    from ray.exceptions import OutOfMemoryError, RayActorError, WorkerCrashedError

    return await _unless_the_cluster_fails(running, WorkerCrashedError, OutOfMemoryError, RayActorError)


async def _unless_the_cluster_fails(running: Awaitable[Any], *expected: type[Exception]) -> Any:
    from ray.exceptions import RayError

    try:
        return await running
    except expected:
        return None
    except RayError as error:
        message = f"The Ray cluster failed: {_cause_of(error)}\nFinished work is kept. Check the nodes, and run again."
        raise RunStopped(StopReason.PROVIDER, message) from None


@contextmanager
def _session(address: str, stop_signal: StopSignal) -> Iterator[None]:
    import ray

    if ray.is_initialized():
        # The calling program's own session.
        yield
        return
    joined: Future[None] = Future()
    leave = threading.Event()

    def stay_joined() -> None:
        # A thread, since joining can hang; a lasting one, since Ray's processes end with the thread that made them.
        try:
            local: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **local)
            joined.set_result(None)
            leave.wait()
            ray.shutdown()
        except Exception as error:
            if not joined.done():
                joined.set_exception(error)

    def give_up() -> None:
        raise _unreachable(address, f"no answer in {_JOIN_SECONDS} s")

    thread = threading.Thread(target=stay_joined, name="extract-ray", daemon=True)
    thread.start()
    try:
        _await(joined, stop_signal, _JOIN_SECONDS, give_up)
        if error := joined.exception():
            raise _unreachable(address, str(error).strip().partition("\n")[0])
        # Ray's native code has put its crash report in front of our handler. Only the main thread can undo that.
        with suppress(ValueError, TypeError):
            signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        yield
    finally:
        leave.set()
        patience = _LEAVE_SECONDS if stop_signal.is_urgent else _JOIN_SECONDS
        thread.join(patience if joined.done() or address == "local" else 0)


def _await(future: "Future[Any]", stop_signal: StopSignal, seconds: float, when_late: Callable[[], None]) -> None:
    late_at: float | None = time.monotonic() + seconds
    while not wait([future], timeout=0.1).done:
        stop_signal.check()
        if late_at and time.monotonic() > late_at:
            late_at = None
            when_late()


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    raise ConfigError(
        f"--ray got {masked(address)!r}. Give the head node's HOST:PORT, "
        "`auto` for the cluster that this machine is in, or `local` to start one."
    )


def _unreachable(address: str, cause: str) -> RunStopped:
    if address == "local":
        return RunStopped(StopReason.PROVIDER, f"Cannot start Ray: {cause}\nMend that, or run without --ray.")
    return RunStopped(
        StopReason.PROVIDER,
        f"Cannot join the Ray cluster at {address}: {cause.rstrip('.')}.\n"
        "Give the address that `ray start --head` printed, and run this on one of the cluster's nodes.",
    )
