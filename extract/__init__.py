"""Turn raw text records into validated database rows. Only the names in `__all__` are public."""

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


def __getattr__(name: str) -> Any:
    """Load the heavy names on first use, since every schema file imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'extract' has no attribute {name!r}")
    from extract import api

    return getattr(api, name)
