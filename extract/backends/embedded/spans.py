"""The stretches of a text that a `Verbatim` value may be."""

from collections.abc import Iterator

from pydantic_core import SchemaError, SchemaValidator, core_schema

_LONGEST_MATCH = 40
_MOST_MATCHES = 500


def spans_matching(pattern: str, chunks: list[str]) -> list[str] | None:
    """The spans that fit a field's pattern. None where it is no help: too loose, or not one that can be run here.

    Found here and not in the grammar, whose engine fails on a pattern it lacks or that nothing fits.
    """
    try:
        # pydantic's engine takes linear time on any pattern.
        fits = SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError:
        return None
    found: dict[str, None] = {}
    for span in filter(fits, _short_spans(chunks)):
        found[span] = None
        if len(found) > _MOST_MATCHES:
            return None
    return list(found)


def _short_spans(chunks: list[str]) -> Iterator[str]:
    for start, first in enumerate(chunks):
        span = ""
        for chunk in () if first.isspace() else chunks[start : start + _LONGEST_MATCH]:
            span += chunk
            if not chunk.isspace():
                yield span
