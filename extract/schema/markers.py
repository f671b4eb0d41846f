"""The two names that schema files import: `Verbatim` and `lookup`. This module stays free of heavy imports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

Function = TypeVar("Function", bound=Callable[..., Any])
LOOKUP_ATTRIBUTE = "__extract_lookup__"


class Verbatim:
    """In `Annotated[str, Verbatim]`: the value must occur in the text as whole words, whatever its case and spacing."""

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> dict[str, Any]:
        return {**handler(core_schema), "x-verbatim": True}


@dataclass(frozen=True)
class LookupLimits:
    timeout: float
    retries: int
    concurrency: int


@overload
def lookup(function: Function, /) -> Function: ...
@overload
def lookup(*, timeout: float = 10, retries: int = 1, concurrency: int = 8) -> Callable[[Function], Function]: ...
def lookup(
    function: Function | None = None, /, *, timeout: float = 10, retries: int = 1, concurrency: int = 8
) -> Function | Callable[[Function], Function]:
    """Let the model call this function before it answers. Keep it read-only: it can run more than once."""
    if timeout <= 0 or retries < 0 or concurrency < 1:
        raise ValueError("@lookup needs timeout > 0, retries >= 0 and concurrency >= 1")

    def mark(marked: Function) -> Function:
        setattr(marked, LOOKUP_ATTRIBUTE, LookupLimits(timeout, retries, concurrency))
        return marked

    return mark if function is None else mark(function)
