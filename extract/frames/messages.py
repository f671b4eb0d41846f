"""The engine's errors and log speak of a pipeline file and of flags. A caller of `apply` has keywords."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from extract.errors import ExtractError, RunStopped

# A run of a pipeline file may be logging at the same time.
_is_applying = ContextVar("is_applying", default=False)
_NEEDS_A_FILE = "That command needs a pipeline file with this call's class, `database`, `table` and prompt."


@contextmanager
def messages_in_keywords() -> Iterator[None]:
    logging.getLogger("extract").addFilter(_reword)
    token = _is_applying.set(True)
    try:
        yield
    except ExtractError as error:
        if not isinstance(error, RunStopped):
            error.args = (in_keywords(str(error)),)
        raise
    finally:
        _is_applying.reset(token)


def in_keywords(message: str) -> str:
    message = message.replace("`model.name`", "`model`").replace(" or --model", "")
    message = message.replace("`extract rejects export`", "`result.rejects`")
    message = message.replace("id column in `source.id`", "id column with `id=`")
    message = re.sub(r"(?:extract run )?--(fill|refresh|retry-rejected)\b", _as_keyword, message)
    message = re.sub(r"`(?:source|model|run)\.(?=\w)", "`", re.sub(r" under \[(?:source|model|run)\]", "", message))
    if re.search(r"\bextract (schema|rejects|show|learn)\b", message) and _NEEDS_A_FILE not in message:
        message += f"\n{_NEEDS_A_FILE}"
    return re.sub(r"price = \{ input = \.\.\., output = \.\.\. \}", 'price={"input": ..., "output": ...}', message)


def _as_keyword(flag: re.Match[str]) -> str:
    return f"{flag[1].replace('-', '_')}=True"


def _reword(record: logging.LogRecord) -> bool:
    if _is_applying.get():
        record.msg, record.args = in_keywords(record.getMessage()), ()
    return True
