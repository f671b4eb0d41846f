"""What `apply` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl
from pydantic import BaseModel

from extract.frames.field_columns import field_columns
from extract.runner.summary import Summary
from extract.schema.layout import TypeNode
from extract.schema.loaders import ValuesWithInstance
from extract.sources.frames import FrameSource
from extract.text import counted

Model = TypeVar("Model", bound=BaseModel)


class NoRow(NamedTuple):
    """Why a record has no row. `reason` is a reject's, or one that only a frame has."""

    reason: str
    problem: str


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[Model]):
    """Each row of the input is in either `rows` or `rejects`, in the input's order."""

    # The input's columns, and then the fields.
    rows: pl.DataFrame
    # The input's columns, and then `_reason` and `_problem`.
    rejects: pl.DataFrame
    # An instance for each of `rows`.
    objects: list[Model]
    summary: Summary

    def __repr__(self) -> str:
        counts = f"{counted(self.rows.height, 'row')}, {counted(self.rejects.height, 'reject')}"
        return f"<Result: {counts}, {self.summary.stop_reason}>"


def result_of(
    frame: pl.DataFrame,
    source: FrameSource,
    root: TypeNode,
    by_id: Mapping[str, ValuesWithInstance | NoRow],
    set_aside: Mapping[int, NoRow],
    summary: Summary,
) -> Result[Any]:
    """`set_aside` are the rows, by position, that their id does not speak for."""
    rows: dict[int, ValuesWithInstance] = {}
    rejects: dict[int, NoRow] = {}
    for position, id in enumerate(source.ids):
        if isinstance(found := set_aside.get(position) or by_id[id], NoRow):
            rejects[position] = found
        else:
            rows[position] = found
    why = [
        pl.Series("_reason", [each.reason for each in rejects.values()], pl.String),
        pl.Series("_problem", [each.problem for each in rejects.values()], pl.String),
    ]
    return Result(
        _beside(frame, list(rows), field_columns(root, list(rows.values()))),
        _beside(frame, list(rejects), why),
        [each.instance for each in rows.values()],
        summary,
    )


def _beside(frame: pl.DataFrame, positions: list[int], added: list[pl.Series]) -> pl.DataFrame:
    """By a dict, since polars takes some names for patterns, and renames "". Rejects that come back get new reasons."""
    chosen, replaced = frame[pl.Series(positions, dtype=pl.Int64)], {each.name: each for each in added}
    return pl.DataFrame({each.name: each for each in chosen if each.name not in replaced} | replaced)
