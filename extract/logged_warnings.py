"""Gathering the warnings that a run logs, for its summary."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from extract.config.secrets import strike
from extract.text import printable

# The `extra` of a message that is no warning, and that each stage of a run would repeat.
ONCE_IN_A_RUN = {"once": True}
# Several runs may be going on in one process.
_current: ContextVar["LoggedWarnings | None"] = ContextVar("logged_warnings", default=None)
_gathering: set["LoggedWarnings"] = set()


class LoggedWarnings:
    def __init__(self) -> None:
        # A dict keeps each message once, in its order.
        self.messages: dict[str, None] = {}
        self.said: set[str] = set()

    @contextmanager
    def gathering(self) -> Iterator[None]:
        # A handler would stop Python from printing the warnings of a program that has not set up logging.
        logging.getLogger("extract").addFilter(_note)
        token = _current.set(self)
        _gathering.add(self)
        try:
            yield
        finally:
            _gathering.discard(self)
            _current.reset(token)

    def sentences(self) -> list[str]:
        return [printable(strike(message)) for message in self.messages]


def warnings_so_far() -> list[str]:
    """Return the warnings of the `gathering` block that the caller is in."""
    return logged.sentences() if (logged := _current.get()) else []


def _note(record: logging.LogRecord) -> bool:
    current, is_a_warning = _current.get(), record.levelno >= logging.WARNING
    # Each stage of a run has the same models, and so the same things to say about them.
    if current and (is_a_warning or hasattr(record, "once")):
        if record.getMessage() in current.said:
            return False
        current.said.add(record.getMessage())
    if is_a_warning:
        # A helper thread does not know which run it works for.
        for logged in [current] if current else _gathering.copy():
            logged.messages[record.getMessage()] = None
    return True
