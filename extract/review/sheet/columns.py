"""The columns of a rejects file, and which field each stands for in a file from before a field was renamed.

An exported key ends in a stamp: the number of renames until then, which tells what the file's headings meant.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from extract.errors import InputError
from extract.records import Corrections, FieldPath, JsonObject, dotted
from extract.review.sheet.cells import SavedFormat, cell_of
from extract.review.sheet.match_cells import MatchCells, match_headings
from extract.review.tables import Table, Tables
from extract.schema.versions import Renamer, objects_in, paths_in
from extract.sources.reading import folded, position
from extract.store.review import ReviewItem
from extract.store.rows import has_a_hash, review_number
from extract.store.schemas import renames_of

KEY, ACTION, ID, REASON, PROBLEM, TEXT = "_review", "_action", "_id", "_reason", "_problem", "_text"
FIXED = (KEY, ACTION, ID, REASON, PROBLEM, TEXT)
# With `[kinds]`, these follow the id.
KIND, PAGES = OF_KINDS = "_kind", "_pages"
# Where each column stands in a file, by today's heading.
Places = dict[str, int]


class Columns:
    """The columns that today's fields of one table have, after the fixed ones."""

    def __init__(self, tables: Tables, table: Table) -> None:
        self.schema, versions = table.brief.schema, table.versions
        root, renames = self.schema.shape, renames_of(versions.store)
        self.fields = [replace(field, name=_name_of(field.path)) for field in table.fields]
        self.matches = _match_cells(table)
        self.names = [*(OF_KINDS if tables.kinds else ()), *_names_in(table)]
        # The columns of the other kinds, which one file may have as well.
        self.of_other_kinds = {name for other in tables if other is not table for name in _names_in(other)}
        self._stamp = f"-{len(renames)}" if renames else ""
        self._held_back = versions.held_back
        # What each column was called before each rename, oldest first. None where that name was another field's.
        since = [Renamer(root, renames[first:]) for first in range(len(renames))]
        self._earlier = {field.name: [_name_before(renamer, field.path) for renamer in since] for field in self.fields}
        for cells in self.matches:
            formers = [_path_before(renamer, cells.field) for renamer in since]
            for at, name in enumerate(cells.headings):
                self._earlier[name] = [match_headings(heading_of(old))[at] if old else None for old in formers]
        # In a cell of JSON, an old name that a field has taken since means that field.
        keys = Renamer(root, [rename for rename in renames if rename.old not in root.names_at(rename.parent)])
        self.with_todays_keys: Callable[[Any, FieldPath], Any] = keys.value
        self.in_an_older_file: Callable[[Any, FieldPath], Any] = keys.former_value

    def stamped(self, key: str) -> str:
        return key + self._stamp

    def places(self, header: Sequence[str], key: str, path: Path) -> Places:
        """Find the columns in a file's header, by one of the table's keys in that file."""
        own = {*self.names, *(name for earlier in self._earlier.values() for name in earlier)}
        header = ["" if heading in self.of_other_kinds - own else heading for heading in header]
        places = places_of(header, [*FIXED, *self.names], path)
        if not self._stamp or review_number(key) is None:
            return places
        if not has_a_hash(key):
            return self._guessed(header, places, path)
        return self._followed(header, places, int(key.removeprefix(without_stamp(key))[1:] or 0), path)

    def _followed(self, header: Sequence[str], places: Places, stamp: int, path: Path) -> Places:
        """Give each field the column of the name that it had at the time of the stamp."""
        then = {name: [*earlier[stamp:], name][0] for name, earlier in self._earlier.items()}
        found = places_of(header, [old for old in then.values() if old], path)
        moved = {name: found[old] for name, old in then.items() if old and old != name and old in found}
        # Such a column is of a field that was renamed, and has left the schema since.
        strays = [name for name, old in then.items() if old is None]
        kept = {name: place for name, place in places.items() if place not in moved.values() and name not in strays}
        if name := next((name for name in moved if name in kept and name not in self.of_other_kinds), None):
            raise _has_both(path, name, header[moved[name]])
        return kept | moved

    def _guessed(self, header: Sequence[str], places: Places, path: Path) -> Places:
        """Give each field that lacks a column that of its latest former name. Releases 1.0 and 2.0 wrote no stamp."""
        former = {
            name: [old for old in dict.fromkeys(reversed(earlier)) if old and old != name]
            for name, earlier in self._earlier.items()
        }
        for name in (name for name in former if name in places):
            if both := places_of(header, [old for old in former[name] if old not in former], path):
                raise _has_both(path, name, min(both))
        for name in [name for name in former if name not in places]:
            for old, place in places_of(header, former[name], path).items():
                if place in places.values():
                    raise InputError(
                        f"{path} has a column `{old}` and none called `{name}`, to which a field `{old}` was "
                        f"renamed. If the file is from before that, change the column's heading to `{name}`. "
                        f"If not, export it again."
                    )
                places.setdefault(name, place)
        return places

    def why_held_back(
        self, item: ReviewItem, others: Mapping[str, str], values: Corrections, saved_format: SavedFormat
    ) -> str | None:
        """Return why a line has to wait, if it edits a field that may have been renamed in the schema file alone.

        `others` are its cells in all the columns that are no field, and `values` are its edits in the rest.
        """
        if not (item.is_live and (gone := self._held_back(item.fingerprint))):
            return None
        told = "Edited ({}), and that field has left the schema. If it was renamed, give `extract schema rename` first."
        for name, cell in others.items():
            is_gone = any(f"{name}__".startswith(f"{heading_of(path)}__") for path in gone)
            if is_gone and not saved_format.is_left_alone(cell, cell_of(under_heading(item.answer or {}, name))):
                return f"{told.format(name)} If not, delete the column from the file."
        for path, value in values.items():
            if inner := next((inner for inner in paths_in(objects_in([value]), path) if inner in gone), None):
                return f"{told.format(dotted(inner))} If not, delete it from the cell."
        return None


def without_stamp(key: str) -> str:
    return "-".join(key.split("-")[:3])


def heading_of(path: FieldPath) -> str:
    return "__".join(map(str, path))


def under_heading(answer: JsonObject, heading: str) -> object:
    """Return the value that a column had, also if its field has left the schema."""
    value: object = answer
    for step in [heading] if heading in answer else heading.split("__"):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def places_of(header: Sequence[str], names: Collection[str], path: Path) -> Places:
    """Find these names in a header. A heading that is exactly one never stands in for another, as `a_b` for `ab`."""
    exact = set(names)
    places: Places = {}
    for name in names:
        candidates = [heading if heading == name or heading not in exact else "" for heading in header]
        if (place := position(candidates, name, str(path))) is not None and place not in places.values():
            places[name] = place
    return places


def _name_of(path: FieldPath) -> str:
    name = heading_of(path)
    return f"{name} (field)" if folded(name) in map(folded, FIXED) else name


def _names_in(table: Table) -> list[str]:
    of_matches = (name for cells in _match_cells(table) for name in cells.headings)
    return [*(_name_of(field.path) for field in table.fields), *of_matches]


def _match_cells(table: Table) -> list[MatchCells]:
    layout = table.brief.schema.layout
    lists = {child.field for child in layout.children}
    return [MatchCells(path, path[0] in lists, *match_headings(heading_of(path))) for path in layout.matched]


def _path_before(renamer: Renamer, path: FieldPath) -> FieldPath | None:
    former = renamer.former_path(path)
    return former if renamer.path(former) == path else None


def _name_before(renamer: Renamer, path: FieldPath) -> str | None:
    return _name_of(former) if (former := _path_before(renamer, path)) else None


def _has_both(path: Path, name: str, old: str) -> InputError:
    return InputError(
        f"{path} has the columns `{name}` and `{old}`, and a field `{old}` was renamed to `{name}`. If the file is "
        f"from before that, delete its column `{name}`, which is a removed field's. If not, delete `{old}`."
    )
