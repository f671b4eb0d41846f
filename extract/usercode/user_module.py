"""Running the Python of a schema file: the file itself, and later its validators."""

import dis
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TypeVar

from extract.config.secrets import strike, with_urls_masked
from extract.errors import SchemaError
from extract.records import Problem, Reason, Rejected
from extract.text import digest, excerpt
from extract.usercode.neighbours import builtins_for, with_plain_names
from extract.usercode.threads import message_of
from extract.usercode.time_limit import VARIABLE, TimedOut, seconds_allowed, within_limit

Result = TypeVar("Result")
_MEND_IT = f"Make it quicker, or set {VARIABLE} to more seconds."


def execute(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"extract_schema_{digest(str(path))[:12]}")
    module.__file__ = str(path)
    vars(module)["__builtins__"] = builtins_for(path)
    sys.modules[module.__name__] = module
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def guarded(function: Callable[[], Result], on_failure: Callable[[BaseException], Result], seconds: float) -> Result:
    """Call the user's code, and give whatever it raises, or TimedOut, to `on_failure`. 0 seconds is no limit."""

    def caught() -> Result:
        try:
            return function()
        except BaseException as error:
            if _is_ctrl_c(error):
                raise
            # This is within the limit, since an exception's `__str__` is the user's code too.
            return on_failure(error)

    try:
        return within_limit(caught, seconds) if seconds else caught()
    except TimedOut as late:
        return on_failure(late)


def run_loading(load: Callable[[], Result], path: Path) -> Result:
    """Load a schema file within the time limit. Whatever goes wrong in it ends as a SchemaError."""

    def refuse(error: BaseException) -> NoReturn:
        if isinstance(error, TimedOut):
            where = _where(error.stack, path)
            error = SchemaError(f"{where}: the schema was still loading after {error.seconds:g} s. {_MEND_IT}")
        elif not isinstance(error, SchemaError):
            error = SchemaError(f"{describe_crash(error, path)}. Fix the schema file.")
        raise error from None

    return guarded(load, refuse, seconds_allowed(to_load=True))


def run_validators(validate: Callable[[], Result], path: Path, *, may_hang: bool = True) -> Result | Rejected:
    """Validate so that a crash or a hang costs one record. The time limit costs more CPU than most schemas do."""

    def reject(error: BaseException) -> Result | Rejected:
        if isinstance(error, TimedOut):
            message = f"A validator timed out at {_where(error.stack, path)}, after {error.seconds:g} s. {_MEND_IT}"
        else:
            message = f"A validator crashed at {describe_crash(error, path)}"
        return Rejected(Reason.VALIDATOR_ERROR, [Problem(message)])

    return guarded(validate, reject, seconds_allowed() if may_hang else 0)


def describe_crash(error: BaseException, path: Path) -> str:
    """Describe an exception from the user's code, with the line of their file that it came through."""
    where = _where(traceback.extract_tb(error.__traceback__), path)
    message = with_plain_names(message_of(error).partition("\n\nFor further information")[0])
    if isinstance(error, SyntaxError) and error.filename == str(path):
        where, message = f"{path} line {error.lineno}", error.msg
    return f"{where}: {type(error).__name__}: {excerpt(with_urls_masked(strike(message)), 500).rstrip('.')}"


def _where(stack: traceback.StackSummary, path: Path) -> str:
    lines = [frame.lineno for frame in stack if frame.filename == str(path)]
    return f"{path} line {lines[-1]}" if lines else str(path)


def _is_ctrl_c(error: BaseException) -> bool:
    """Whether a person pressed Ctrl-C. A KeyboardInterrupt from a `raise` statement is a crash like any other."""
    if not (isinstance(error, KeyboardInterrupt) and (last := error.__traceback__)):
        return False
    while last.tb_next:
        last = last.tb_next
    return last.tb_frame.f_code.co_code[last.tb_lasti] != dis.opmap["RAISE_VARARGS"]
