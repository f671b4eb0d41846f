"""`extract forget`: erasing records, and finding what remains of them where we may not erase it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from extract.backends.learned.features import KnownWords
from extract.config.pipeline import ModelSettings, Pipeline
from extract.store.db import Store, open_store
from extract.store.inputs import Erasure, forget, remains
from extract.text import digest

# As `fenced` writes it into a prompt.
_EXAMPLE = re.compile(r"<(example(?:-\w+)?)>\n(.*?)\n</\1>", re.DOTALL)


@dataclass(frozen=True)
class Forgotten:
    erasure: Erasure
    # What a server keeps of deleted rows.
    note: str | None
    # The ids of other records with the same text, by their table and its pipeline file, if that is known.
    copies: dict[tuple[str, str | None], list[str]]
    other_tables: list[str]
    learned_models: list[ModelSettings]
    is_an_example: bool


def forget_records(pipeline: Pipeline, ids: Sequence[str]) -> Forgotten:
    """Erase these records, and return what remains of them elsewhere. It can be repeated, to look again."""
    ids, models = list(dict.fromkeys(ids)), _learned_models(pipeline)
    with open_store(pipeline, "write") as store:
        traces = _traces(store, ids, [words for _, words in models])
        texts = {text_hash for own in traces.values() for text_hash in own.texts}
        copies, examples = remains.copies_of(store, texts, set(ids)), texts & _example_texts(pipeline)
        still_found = examples | {copy.text_hash for copy in copies}
        for own in traces.values():
            own.texts &= still_found
            own.models &= {words.id for _, words in models}
        remains.drop_prompts(store, lambda prompt: any(digest(text) in texts for _, text in _EXAMPLE.findall(prompt)))
        erasure = forget(store, ids, traces)
        by_table: dict[str, dict[str, None]] = {}
        for copy in copies:
            by_table.setdefault(copy.table, {})[copy.id] = None
        return Forgotten(
            erasure,
            store.db.dialect.erasure_note,
            {(table, remains.pipeline_file_of(store, table)): list(found) for table, found in by_table.items()},
            remains.other_tables_with(store, ids),
            [model for model, words in models if any(words.id in own.models for own in traces.values())],
            bool(examples),
        )


def _traces(store: Store, ids: Sequence[str], models: Sequence[KnownWords]) -> dict[str, remains.Traces]:
    traces = remains.kept_traces(store, ids)
    for id, text_hash in remains.answered_texts(store, ids):
        traces[id].texts.add(text_hash)
    for id, text, earlier in remains.stored_texts(store, ids):
        own = traces[id]
        earlier |= own.texts - {digest(text)}
        own.texts |= earlier | ({digest(text)} if text.strip() else set())
        # An earlier text is not stored, so its words cannot be looked for.
        own.models |= {words.id for words in models if earlier or (text and words.may_be_from(text))}
    for id, text_hash in remains.read_otherwise(store, ids):
        traces[id].texts.add(text_hash)
    return traces


def _learned_models(pipeline: Pipeline) -> list[tuple[ModelSettings, KnownWords]]:
    found = []
    for model in pipeline.learned_models:
        with suppress(OSError):
            found.append((model, KnownWords(model.learned_file)))
    return found


def _example_texts(pipeline: Pipeline) -> set[str]:
    """Return the hashes of the examples' texts. They are read without the schema, which need not load to erase."""
    hashes = set()
    with suppress(OSError):
        for line in Path(pipeline.examples).read_bytes().splitlines() if pipeline.examples else ():
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                text = json.loads(line)["text"]
                hashes |= {digest(text), digest(text.strip())}
    return hashes
