"""The master tables of one table's matched fields."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Self

from extract.config.pipeline import MatchSettings
from extract.matching.context import namesakes_among
from extract.matching.master import Entry, Master
from extract.records import FieldPath, dotted, without_positions
from extract.text import excerpt

_SEARCHES_KEPT = 20_000


class Masters:
    """Reads the tables when one is first needed. A path is that of a matched field, or of one of its values.

    Those that are given the same `loaded` read each table only once between them.
    """

    def __init__(self, settings: Mapping[str, MatchSettings], loaded: dict[str, Master] | None = None) -> None:
        self._settings, self._loaded = settings, {} if loaded is None else loaded
        self.nearest = lru_cache(maxsize=_SEARCHES_KEPT)(_nearest)
        self.leaves_out_namesakes = lru_cache(maxsize=_SEARCHES_KEPT)(self._leaves_out_namesakes)

    def load(self) -> Self:
        """Read them now. Raises as `Master.load` does."""
        _ = self._by_field
        return self

    @cached_property
    def _by_field(self) -> dict[str, Master]:
        sources = {field: own.model_dump_json(exclude={"required"}) for field, own in self._settings.items()}
        for field, source in sources.items():
            if source not in self._loaded:
                self._loaded[source] = Master.load(field, self._settings[field])
        return {field: self._loaded[source] for field, source in sources.items()}

    def of(self, path: FieldPath) -> Master:
        return self._by_field[dotted(without_positions(path))]

    def is_required(self, path: FieldPath) -> bool:
        return self._settings[dotted(without_positions(path))].required

    def _leaves_out_namesakes(self, master: Master, value: str) -> bool:
        """Whether one name has more entries than a value's candidates have room for, as a chain's branches do."""
        offered = {entry.id for entry in self.nearest(master, value)}
        names = {entry.name for entry in namesakes_among(self.nearest(master, value))}
        return any(entry.id not in offered for name in names for entry in master.equal_to(name))

    def entry_for(self, path: FieldPath, typed: str) -> Entry:
        """Return the entry that a person means by its id or its name. Raises ValueError unless that is just one."""
        master, typed = self.of(path), typed.strip()
        if entry := master.get(typed):
            return entry
        if len(equal := master.equal_to(typed)) == 1:
            return equal[0]
        if equal:
            raise ValueError(f"several entries have that name; give the id of one: {_listed(equal)}")
        if entry := master.get(typed.upper()):
            return entry
        near = f"; the nearest: {_listed(found)}" if (found := self.nearest(master, typed)) else ""
        raise ValueError(f'"{excerpt(typed, 80)}" is neither an id nor a name in the master table{near}')


def _nearest(master: Master, value: str, clues: str = "") -> list[Entry]:
    return master.nearest([value], contexts=[clues])[0]


def _listed(entries: list[Entry]) -> str:
    return ", ".join(f"{entry.id} ({entry.shown})" for entry in entries[:3])
