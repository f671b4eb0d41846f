"""What a driver needs of a model, wherever it runs."""

from typing import Protocol

from extract.backends.protocols.failures import Failure
from extract.backends.protocols.wire import Reply, Request


class Provider(Protocol):
    async def open(self) -> None:
        """Called once, and only when there is work. Raises RunStopped."""

    async def send(self, request: Request) -> Reply | Failure: ...

    async def close(self) -> None: ...
