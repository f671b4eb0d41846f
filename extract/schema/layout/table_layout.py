"""Which tables and typed columns a schema's values go into."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from extract.errors import SchemaError, did_you_mean
from extract.records import FieldPath, JsonObject, Problem, dotted
from extract.schema.layout.column_kinds import KINDS, Kind, kind_of
from extract.schema.layout.type_nodes import Field, TypeNode
from extract.text import digest

BOOKKEEPING = ("_id", "_run_id", "_updated_at", "_model", "_stale", "_corrected")
# Under `many` or `[kinds]`, the first has the id of each row's record. Under `[kinds]`, the second has its pages.
RECORD_COLUMN, PAGES_COLUMN = "_record", "_pages"
# In the output schema, marks a field that the model is not shown.
HIDDEN = "x-hidden"
MAX_COLUMNS = 1000
_LONGEST_NAME = 63
_KINDS_OF_NAMES = (Kind.TEXT, Kind.INTEGER, Kind.UUID)


@dataclass(frozen=True)
class Column:
    name: str
    path: tuple[str, ...]
    kind: Kind
    # Whether a valid answer can leave it empty. In the database every column is nullable.
    nullable: bool = True
    # Whether the schema works it out from other fields.
    is_computed: bool = False
    # These help to tell which place in a text a value is from.
    description: str = dataclasses.field(default="", compare=False, repr=False)
    is_choice: bool = dataclasses.field(default=False, compare=False, repr=False)
    is_verbatim: bool = dataclasses.field(default=False, compare=False, repr=False)

    def pick(self, values: Any) -> Any:
        """Return this column's JSON value out of a whole answer."""
        for step in self.path:
            values = values.get(step) if isinstance(values, dict) else None
        return values

    def typed(self, values: Any) -> Any:
        """Return this column's Python value. Raises ValueError if a database could not hold it exactly."""
        for step in self.path:
            if not (isinstance(values, dict) or values is None):
                raise ValueError("has no value after validation, since what holds it is no longer an object")
            values = values.get(step) if values else None
        return None if values is None else KINDS[self.kind].from_json(values)


@dataclass(frozen=True)
class Child:
    """A top-level list of models, which gets a table of its own."""

    field: str
    columns: tuple[Column, ...]

    def table(self, parent: str) -> str:
        return fitted_name(f"{parent}__{self.field}")


@dataclass(frozen=True)
class TableLayout:
    columns: tuple[Column, ...]
    children: tuple[Child, ...]
    # The top-level fields that the model is not shown.
    hidden: frozenset[str] = frozenset()
    # The fields that have a `match_column`, as `by_path` has them.
    matched: tuple[FieldPath, ...] = ()

    @cached_property
    def by_path(self) -> dict[FieldPath, Column]:
        """Every column, the child tables' too, by its field's path without list positions."""
        of_items = (((child.field, *column.path), column) for child in self.children for column in child.columns)
        return dict([*((column.path, column) for column in self.columns), *of_items])

    def beside(self, keep: Sequence[str]) -> "TableLayout":
        """Return this layout without the hidden fields that are named as `keep` columns, which users already read."""
        taken = {fitted_name(name).casefold() for name in keep}
        columns = (own for own in self.columns if not (own.path[0] in self.hidden and own.name.casefold() in taken))
        return replace(self, columns=tuple(columns))

    def matching(self, names: Iterable[str], root: TypeNode) -> "TableLayout":
        """Return this layout with a column for the match of each of these fields, whose names are dotted."""
        paths = {dotted(path): path for path in self.by_path}
        for name in names:
            if name not in paths or self.by_path[paths[name]].kind not in _KINDS_OF_NAMES:
                raise SchemaError(f"[match.{name}] {self._why_not_matched(name, root)}")
        return replace(self, matched=tuple(path for name, path in paths.items() if name in names))

    def _why_not_matched(self, name: str, root: TypeNode) -> str:
        usable = [dotted(path) for path, column in self.by_path.items() if column.kind in _KINDS_OF_NAMES]
        node, steps = root, list[str]()
        for key in name.split("."):
            if (field := node.by_key.get(key)) is None:
                hint = did_you_mean(name, usable) or f" These can be matched: {', '.join(usable) or 'none'}."
                return f"names no field of the schema.{hint}"
            node, steps = field.model or TypeNode("null", {}), [*steps, field.name]
        if (own := ".".join(steps)) in usable:
            return f"has the field's alias. Write [match.{own}]."
        inside = [f" such as [match.{other}]" for other in usable if other.startswith(f"{own}.")]
        return f"needs a field whose own column has one text or whole number. Name another{''.join(inside[:1])}."

    def match_columns(self, child: Child | None = None) -> dict[FieldPath, str]:
        """Return the name of each match's column in a child table, or else in the result table, by its field's path."""
        above = (child.field,) if child else ()
        columns = ((above + column.path, column) for column in (child or self).columns)
        return {path: match_column(column) for path, column in columns if path in self.matched}

    def problems(self, values: JsonObject) -> list[Problem]:
        """Return the problems of valid values that the columns still cannot hold."""
        found = list(_unstorable(self.columns, values, ()))
        for child in self.children:
            for position, item in enumerate(values.get(child.field) or ()):
                found += _unstorable(child.columns, item, (child.field, position))
        return found

    def check_names(self, keep: Sequence[str]) -> None:
        own = [*BOOKKEEPING, *(column.name for column in self.columns), *map(fitted_name, keep)]
        _check_distinct(own)
        _check_free(self.match_columns(), own)
        _check_distinct([child.field for child in self.children])
        for child in self.children:
            _check_distinct(["_id", "_position", *(column.name for column in child.columns)])
            _check_free(self.match_columns(child), [column.name for column in child.columns])


def origin_columns(*, many: bool, is_a_kind: bool) -> tuple[str, ...]:
    """Return the columns that say where a row comes from, where its id alone does not."""
    return (RECORD_COLUMN, PAGES_COLUMN) if is_a_kind else (RECORD_COLUMN,) * many


def layout_of(root: TypeNode) -> TableLayout:
    columns: list[Column] = []
    children = []
    for field in root.fields:
        items = field.union.only.members if field.union.only and field.union.only.type == "array" else None
        if items and items.only and items.only.fields and not items.nullable:
            trail = (root, items.only)
            inner = (column for member in items.only.fields for column in _columns(member, (), trail))
            children.append(Child(field.name, tuple(inner)))
        else:
            columns += _columns(field, (), (root,))
    members = root.schema.get("properties", {}).items()
    hidden = frozenset(name for name, member in members if isinstance(member, dict) and HIDDEN in member)
    return TableLayout(tuple(columns), tuple(children), hidden)


def column_name(path: FieldPath) -> str:
    return fitted_name("__".join(map(str, path)))


def match_column(column: Column) -> str:
    """Return the name of the column that has the id of a field's match."""
    return fitted_name(f"{column.name}_match")


def fitted_name(name: str) -> str:
    """Fit a name into PostgreSQL's 63 bytes. A hash keeps two long names apart."""
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    return f"{name.encode()[: _LONGEST_NAME - 9].decode(errors='ignore')}_{digest(name)[:8]}"


def _columns(
    field: Field, parent: tuple[str, ...], trail: tuple[TypeNode, ...], nullable: bool = False
) -> list[Column]:
    path, nested = (*parent, field.name), field.union.only
    nullable |= field.union.nullable or not field.required
    if not (nested and nested.fields) or nested in trail:
        declared = trail[-1].schema["properties"][field.key]
        is_computed = isinstance(declared, dict) and bool(declared.get("readOnly"))
        is_choice = bool(field.union.choices or field.union.inside(0).choices)
        is_verbatim = field.union.verbatim or field.union.inside(0).verbatim
        described = field.description, is_choice, is_verbatim
        return [Column(column_name(path), path, kind_of(field.union), nullable, is_computed, *described)]
    columns: list[Column] = []
    for inner in nested.fields:
        columns += _columns(inner, path, (*trail, nested), nullable)
        _check_count(len(columns))
    return columns


def _check_count(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SchemaError(f"A table would have over {MAX_COLUMNS:,} columns. Split the schema in two.")


def _check_distinct(names: Sequence[str]) -> None:
    _check_count(len(names))
    seen: dict[str, str] = {}
    for name in names:
        if not name or not name.isprintable():
            raise SchemaError(f"{name!r} cannot be a column's name. Rename the field.")
        if name.casefold() in seen:
            raise SchemaError(
                f"The column name `{name}` is used twice (as `{seen[name.casefold()]}` too; case does not count). "
                "Rename the field, or take the column out of `keep`."
            )
        seen[name.casefold()] = name


def _check_free(match_columns: dict[FieldPath, str], names: Sequence[str]) -> None:
    for path, name in match_columns.items():
        if name.casefold() in map(str.casefold, names):
            raise SchemaError(
                f"[match.{dotted(path)}] adds the column `{name}`, and the table has one of that name. "
                "Rename that field, or take the column out of `keep`."
            )


def _unstorable(columns: tuple[Column, ...], values: Any, prefix: FieldPath) -> Iterator[Problem]:
    for column in columns:
        try:
            column.typed(values)
        except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
            yield Problem(str(error), (*prefix, *column.path))
