"""Running the Python of a schema file: the file itself, and later its validators."""

import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from extract.records import JsonObject, Problem, Reason, Rejected
from extract.secrets import strike
from extract.text import digest, excerpt


def execute(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"extract_schema_{digest(str(path))[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Last, so that a schema can import its neighbours, while one called email.py shadows nothing.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def run_validators(validate: Callable[[], JsonObject | Rejected], path: Path) -> JsonObject | Rejected:
    """A crash in the user's code costs one record."""
    try:
        return validate()
    except (Exception, SystemExit) as error:
        return Rejected(Reason.VALIDATOR_ERROR, [Problem(f"A validator crashed at {describe_crash(error, path)}")])


def describe_crash(error: BaseException, path: Path) -> str:
    """An exception from a user's code, with the line of their file that it came through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    message = str(error).partition("\n\nFor further information")[0]
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, message = [error.lineno], error.msg
    where = f"{path} line {lines[-1]}" if lines else str(path)
    return f"{where}: {type(error).__name__}: {excerpt(strike(message), 500).rstrip('.')}"
