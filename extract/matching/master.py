"""The user's master table: reading and checking it, and finding the entries that a value may mean."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import NamedTuple, Self

from extract.config.pipeline import MatchSettings, SourceSettings
from extract.config.secrets import masked
from extract.errors import ConfigError, InputError
from extract.input_files import FileSkipped
from extract.matching.names import are_equal, key_of
from extract.records import Record
from extract.similar import SimilarTexts, words_of
from extract.sources.read import Source
from extract.text import excerpt

# An entry's texts are held as one string, which halves a large table's memory. No reader lets this character through.
_BETWEEN_TEXTS = "\0"
_SHOWN_CHARACTERS = 300
_SOURCE_KEY = re.compile(r"`source\.(\w+)`(?: or --input)?")


class Entry(NamedTuple):
    id: str
    # One for each of `Master.columns`, on one line.
    texts: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.texts[0]

    @property
    def shown(self) -> str:
        """Its texts as one line, for a prompt or a cell."""
        return " | ".join(excerpt(text, _SHOWN_CHARACTERS) for text in self.texts if text)


class Master:
    """A master table. An entry with no name can be chosen by its id, but no value finds it.

    Nothing is indexed until it is searched, so a night with no new value pays only for reading the table.
    """

    def __init__(self, columns: tuple[str, ...], texts_by_id: dict[str, str]) -> None:
        self.columns = columns
        self._texts = texts_by_id
        self._ids_by_word = lru_cache(maxsize=1_000)(self._group_by_word)

    @classmethod
    def load(cls, field: str, settings: MatchSettings) -> Self:
        """Read the table of `[match.FIELD]`. Raises InputError or ConfigError unless it is whole and has entries."""
        try:
            return cls(tuple(settings.text), _read(settings))
        except (ConfigError, InputError) as error:
            # The readers' messages name the keys of [source], which this section has too.
            message = _SOURCE_KEY.sub(lambda found: f"`match.{field}.{found[1]}`", str(error))
            raise type(error)(f"The master table of [match.{field}] cannot be used. {message}") from None

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[str]:
        """Iterate over the ids."""
        return iter(self._texts)

    @cached_property
    def signature(self) -> str:
        """A hash of the ids and texts, which is the same in any order of rows."""
        hashed = blake2b(digest_size=16)
        for id in sorted(self._texts):
            hashed.update(f"{id}{_BETWEEN_TEXTS}{self._texts[id]}{_BETWEEN_TEXTS}".encode())
        return hashed.hexdigest()

    def get(self, id: str) -> Entry | None:
        return self._entry(id) if id in self._texts else None

    def equal_to(self, value: str) -> list[Entry]:
        """Return the entries whose name is the value, apart from case, spacing and the punctuation between words."""
        entries = list(map(self._entry, self._ids_by_name.get(key_of(value), ())))
        equal = {name for name in {entry.name for entry in entries} if are_equal(value, name)}
        return [entry for entry in entries if entry.name in equal]

    def nearest(self, values: Sequence[str], count: int = 10, contexts: Sequence[str] = ()) -> list[list[Entry]]:
        """Return up to `count` entries for each value, the nearest first.

        Those of one name come together. First among them are those whose other columns have words of the value or of
        its context, which decides where there is no room for all.
        """
        pairs = zip(values, contexts or [""] * len(values), strict=True)
        return [self._nearest(value, context, count) for value, context in pairs]

    def _nearest(self, value: str, context: str, count: int) -> list[Entry]:
        own = key_of(value)
        names, search = self._search
        found = [own] * (own in self._ids_by_name) + [names[place] for place in search.nearest(own, count, context)]
        ids: list[str] = []
        for name in dict.fromkeys(found):
            size, room = len(self._ids_by_name[name]), count - len(ids)
            if size > room and name != own:
                # A chain must leave room for other names, and one of its entries alone would pass for the only one.
                size = max(2, room // 2)
            if size <= room or not ids:
                ids += self._preferred(name, f"{value} {context}", min(size, room))
        return list(map(self._entry, ids))

    def _preferred(self, name: str, context: str, count: int) -> list[str]:
        """Return the ids of a name's entries that share most with the context. A rare word counts more."""
        ids = self._ids_by_name[name]
        scores: defaultdict[str, float] = defaultdict(float)
        if len(ids) > 1:
            by_word = self._ids_by_word(name)
            for word in sorted(by_word.keys() & words_of(context)):
                for id in by_word[word]:
                    scores[id] += 1 / len(by_word[word])
        return sorted({*scores, *ids[:count]}, key=lambda id: (-scores[id], id))[:count]

    def _group_by_word(self, name: str) -> dict[str, list[str]]:
        by_word = defaultdict(list)
        for id in self._ids_by_name[name]:
            for word in set(words_of(self._other_texts(id))):
                by_word[word].append(id)
        return by_word

    def _entry(self, id: str) -> Entry:
        return Entry(id, tuple(self._texts[id].split(_BETWEEN_TEXTS)))

    def _other_texts(self, id: str) -> str:
        return self._texts[id].partition(_BETWEEN_TEXTS)[2].replace(_BETWEEN_TEXTS, " ")

    @cached_property
    def _ids_by_name(self) -> dict[str, list[str]]:
        """The ids in order, by their name's key."""
        by_name: dict[str, list[str]] = {}
        for id in sorted(self._texts):
            if key := key_of(self._texts[id].partition(_BETWEEN_TEXTS)[0]):
                by_name.setdefault(key, []).append(id)
        return by_name

    @cached_property
    def _search(self) -> tuple[list[str], SimilarTexts]:
        names = sorted(self._ids_by_name)
        notes = (" ".join(map(self._other_texts, self._ids_by_name[name])) for name in names)
        return names, SimilarTexts(names, notes)


def _read(settings: MatchSettings) -> dict[str, str]:
    """Return each entry's texts by its id."""
    texts: dict[str, str] = {}
    for id, own, origin in _rows(settings):
        if id in texts:
            first = next((origin for other, _, origin in _rows(settings) if other == id), "an earlier row")
            raise InputError(f"{origin} has the id `{excerpt(id, 40)}`, and so has {first}. Give each entry its own.")
        texts[id] = own
    if not any(own.partition(_BETWEEN_TEXTS)[0] for own in texts.values()):
        where = masked(settings.path) if settings.path else "`source.query`"
        raise InputError(f"It is empty: {where} gives no row with a `{settings.text[0]}`. Fill it, or name another.")
    return texts


def _rows(settings: MatchSettings) -> Iterator[tuple[str, str, str]]:
    """Give the id, the texts and the place of each row that has an id."""
    name, *others = settings.text
    keys = settings.model_dump(include={"path", "url", "query", "encoding"})
    source = Source(SourceSettings(**keys, id=(settings.id,), text=(name,), keep=(settings.id, *others), ocr=False))
    if not source.has_only_tables:
        raise InputError(
            f"{masked(settings.path or '')} is no table. Set `source.path` to a CSV, Excel, JSON or Parquet file."
        )
    try:
        for _, records in source.files(lambda file: False, lambda file: ()):
            for record in records or ():
                assert isinstance(record, Record)
                if record.unreadable:
                    raise InputError(record.unreadable)
                if record.id:
                    cells = (record.text, *(record.keep[column] or "" for column in others))
                    texts = _BETWEEN_TEXTS.join([" ".join(cell.split()) for cell in cells])
                    yield _as_shown(record.id, record.keep[settings.id] or ""), texts, record.origin
    except FileSkipped:
        raise InputError("Its file changed while it was read. Run again once it is written.") from None


def _as_shown(id: str, shown: str) -> str:
    """Return a workbook's 7 as 007 or V-007 if its cell shows it so. A format such as 1,007 or 7.00 makes no id."""
    return shown.strip() if shown != id and re.fullmatch(rf"\D*0*{re.escape(id)}", shown.strip()) else id
