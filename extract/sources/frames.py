"""The records of a frame that a program has handed over."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from extract.config.pipeline import SourceSettings
from extract.errors import InputError
from extract.records import Record
from extract.sources.read import Source

if TYPE_CHECKING:
    import polars as pl


class FrameSource(Source):
    """A frame as a source. Making one checks every row. `ids` and `texts` have an entry for each, in order.

    With `by_position`, each row is a record of its own, whatever columns the frame has.
    """

    def __init__(self, frame: "pl.DataFrame", settings: SourceSettings, *, by_position: bool) -> None:
        super().__init__(settings.model_copy(update={"path": None, "url": None, "ocr": None}))
        assembler, header = self._assembler, frame.columns
        everywhere = assembler.require(header, "`data`")
        everywhere = everywhere._replace(id=[]) if by_position else everywhere
        used = everywhere.names_in(header)
        places = assembler.places(used, "`data`")
        self.has_hashed_ids = not (by_position or places.id)
        self.ids: list[str] = []
        self.texts: list[str] = []
        self._keeps: list[dict[str, str | None]] = []
        # By id, what a table keeps already. It stays, where the frame has no such column.
        self.kept_before: Mapping[str, dict[str, str | None]] = {}
        for position, cells in enumerate(zip(*(_cells(frame.get_column(name)) for name in used), strict=True)):
            if by_position:
                id, (text, keep) = str(position), assembler.values(cells, places, _origin(position))
            else:
                record = assembler.record(cells, places, _origin(position))
                id, text, keep = record.id, record.text, record.keep
            self.ids.append(id)
            self.texts.append(text)
            if keep:
                self._keeps.append(keep)
        assembler.report()

    def _rows(self) -> Iterator[Record]:
        keeps, before = iter(self._keeps), self.kept_before
        rows = partial(zip, self.ids, self.texts, strict=True)
        blank = {id for id, text in rows() if not text.strip()}
        have_both = {id for id, text in rows() if id in blank and text.strip()}
        for position, (id, text) in enumerate(rows()):
            keep = next(keeps, {})
            # The result sets a blank row aside, so it must not take the place of another row's text.
            is_set_aside = id in have_both and not text.strip()
            kept = before[id] | keep if id in before else keep
            yield Record("" if is_set_aside else id, text, kept, _origin(position))


def _cells(column: "pl.Series") -> list[Any]:
    import polars as pl

    # Such a column gives what its values are stored as: 600 for the pandas period 2020-01.
    if isinstance(kind := column.dtype, pl.BaseExtension) and kind.ext_storage() != pl.String:
        raise InputError(
            f"The column `{column.name}` of `data` has the type {kind.ext_name()}, which cannot be read as text. "
            "Convert it first; in pandas, with .astype(str)."
        )
    return column.to_list()


def _origin(position: int) -> str:
    return f"`data` row {position}"
