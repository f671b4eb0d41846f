"""Turn raw text records into validated database rows. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from extract.errors import ConfigError, ExtractError, InputError, LockedError, SchemaError
from extract.schema.markers import Verbatim, lookup

if TYPE_CHECKING:
    from extract.api import apply, apply_async, run, run_async
    from extract.config.pipeline import Pipeline
    from extract.runner.summary import Summary

__all__ = [
    "ConfigError",
    "ExtractError",
    "InputError",
    "LockedError",
    "Pipeline",
    "SchemaError",
    "Summary",
    "Verbatim",
    "apply",
    "apply_async",
    "lookup",
    "run",
    "run_async",
]

# Schema files import this package, so the heavy names load on first use.
_HOMES = {
    "Pipeline": "extract.config.pipeline",
    "Summary": "extract.runner.summary",
    "apply": "extract.api",
    "apply_async": "extract.api",
    "run": "extract.api",
    "run_async": "extract.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'extract' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
