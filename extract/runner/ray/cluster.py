"""Joining a Ray cluster, or starting one, for the length of a run."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from extract.config.secrets import masked
from extract.errors import ConfigError, RunStopped, SchemaError, StopReason, missing_extra
from extract.runner.ray.executor import RayExecutor, cause_of
from extract.stop_signal import StopSignal

log = logging.getLogger("extract")
_CONNECT_SECONDS = 5
_JOIN_SECONDS = 120
_QUIET_SECONDS = 20
# After a signal.
_LEAVE_SECONDS = 6
# No reports to Ray's makers, and no port that another machine can reach.
_LOCAL_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def check_address(address: str) -> None:
    """Raise if Ray is not installed, or the address has the wrong form."""
    if not find_spec("ray"):
        raise missing_extra("--ray", "ray")
    if address not in ("local", "auto"):
        _host_and_port(address)


@contextmanager
def on_cluster(address: str, executor: RayExecutor, stop_signal: StopSignal) -> Iterator[None]:
    """Be on the cluster, once a worker has shown that it can load the schema."""
    # Under `uv run`, Ray would upload the working folder, with its data and its database.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    if address == "local":
        os.environ.update(_LOCAL_ENVIRONMENT)
    elif address != "auto":
        _require_listener(address)
    with _session(address, stop_signal):
        checking = executor.try_loading()
        _await(checking, stop_signal, _QUIET_SECONDS, lambda: log.info("Waiting for a free CPU on the Ray cluster."))
        if isinstance(error := checking.exception(), Exception):
            raise SchemaError(
                f"A Ray worker cannot load the schema: {cause_of(error)}\n"
                "Install this version of extract, and all that the schema imports, on every node.",
            )
        yield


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


def _require_listener(address: str) -> None:
    """Raise if nothing listens at the address. Ray itself would try for many minutes."""
    try:
        socket.create_connection(_host_and_port(address), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise _unreachable(address, getattr(error, "strerror", None) or str(error)) from None


def _unreachable(address: str, cause: str) -> RunStopped:
    if address == "local":
        return RunStopped(StopReason.PROVIDER, f"Cannot start Ray: {cause}\nMend that, or run without --ray.")
    return RunStopped(
        StopReason.PROVIDER,
        f"Cannot join the Ray cluster at {address}: {cause.rstrip('.')}.\n"
        "Give the address that `ray start --head` printed, and run this on one of the cluster's nodes.",
    )
