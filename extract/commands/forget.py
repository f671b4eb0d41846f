"""`extract forget`: erasing records, and finding what remains of them where we may not erase it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from extract import console
from extract.backends.learned.features import KnownWords
from extract.config.pipeline import Pipeline
from extract.console import complain, say
from extract.errors import RunStopped, StopReason
from extract.store import inputs
from extract.store.db import Store, dialect_of, open_store
from extract.store.inputs import Erasure, remains
from extract.text import PICTURE_MARK, counted, digest

# As `fenced` writes it into a prompt.
_EXAMPLE = re.compile(r"<(example(?:-\w+)?)>\n(.*?)\n</\1>", re.DOTALL)
_IDS_NAMED = 50


def forget(pipeline_file: str, ids: tuple[str, ...], database: str | None) -> None:
    """Erase these records, and say what remains of them. It can be repeated, to look again."""
    pipeline = Pipeline.load(pipeline_file, database=database)
    erasure, places = _erase(pipeline, list(dict.fromkeys(ids)))
    again = console.command("forget", pipeline_file, *ids)
    records = counted(len(erasure.deleted), "record")
    done = f"Erased {records}" if erasure.is_flushed and not places else f"Deleted {records} from the tables"
    say(f"{done}. Later runs skip these ids; the source itself is unchanged.")
    if earlier := [id for id in ids if id in erasure.forgotten_before]:
        say(f"Already forgotten: {', '.join(earlier)}.")
    if unknown := [id for id in ids if id not in erasure.deleted and id not in erasure.forgotten_before]:
        say(f"Nothing was stored under {', '.join(unknown)}. Check the spelling: ids are text, so 007 is not 7.")
    if erasure.deleted:
        say("Backups, exports, rejects files and reports that were made earlier are unchanged too.")
        if note := dialect_of(pipeline.database).erasure_note:
            say(note)
    if places:
        complain("\n".join(["Not everything is erased.", *places, f"Then check with: {again}"]))
    if not erasure.is_flushed:
        raise RunStopped(
            StopReason.DATABASE,
            "The text is still in the database's files, because another program is reading or writing them. "
            f"Close that program or let it finish, then run this again: {again}",
        )
    if places:
        raise click.exceptions.Exit(StopReason.REJECT_RATE.exit_code)


def _erase(pipeline: Pipeline, ids: Sequence[str]) -> tuple[Erasure, list[str]]:
    """Erase these records. Also return each place that still has something of them, with how to erase that."""
    models = []
    for model in pipeline.learned_models:
        with suppress(OSError):
            models.append((model, KnownWords(model.learned_file)))
    with open_store(pipeline, "write") as store:
        traces = _traces(store, ids, [words for _, words in models])
        texts = {text_hash for own in traces.values() for text_hash in own.texts}
        copies = remains.copies_of(store, texts, set(ids))
        examples = {own.examples: texts & _example_texts(own.examples) for own in pipeline.tables if own.examples}
        still_found = {copy.text_hash for copy in copies}.union(*examples.values())
        for own in traces.values():
            own.texts &= still_found
            own.models &= {words.id for _, words in models}
        remains.drop_prompts(store, lambda prompt: any(digest(text) in texts for _, text in _EXAMPLE.findall(prompt)))
        erasure = inputs.forget(store, ids, traces)
        places = list(_in_the_database(store, ids, erasure, copies))
    places += [
        f"- The text is an example in {file}, and is sent with each request. Remove that line."
        for file, found in examples.items()
        if found
    ]
    places += [
        f"- {model.learned_file} keeps words of the text. To learn again without it: {model.learn_command}"
        for model, words in models
        if any(words.id in own.models for own in traces.values())
    ]
    return erasure, places


def _in_the_database(
    store: Store, ids: Sequence[str], erasure: Erasure, copies: Sequence[remains.Copy]
) -> Iterator[str]:
    if error := erasure.compacting_error:
        yield (
            f"- The free space in the database's file may have pieces, since it could not be written anew: {error}. "
            "That takes room for a copy of it, both beside it and in TMPDIR, and no other writer."
        )
    for table in dict.fromkeys(copy.table for copy in copies):
        others = list(dict.fromkeys(copy.id for copy in copies if copy.table == table))
        command = console.command("forget", remains.pipeline_file_of(store, table) or "PIPELINE", *others[:_IDS_NAMED])
        first = f" the first {_IDS_NAMED}" * (len(others) > _IDS_NAMED)
        name = Store(store.db, table).name
        yield f"- `{name}` has the same text, in {counted(len(others), 'record')}. To erase{first}: {command}"
    for table in remains.other_tables_with(store, ids):
        yield f"- Your table `{table}` has rows with these ids. Delete them with SQL."


def _traces(store: Store, ids: Sequence[str], models: Sequence[KnownWords]) -> dict[str, remains.Traces]:
    traces = remains.kept_traces(store, ids)
    for holder in (store, *store.kinds()):
        records = remains.inputs_of(holder, ids)
        for id, text_hash in remains.answered_texts(holder, list(records)):
            traces[records[id]].texts.add(text_hash)
        for id, text, text_hash, earlier in remains.stored_texts(holder, list(records)):
            own = traces[records[id]]
            earlier |= own.texts - {digest(text), text_hash}
            # Photographs with no writing in them all have the same text.
            has_words = bool(text.replace(PICTURE_MARK, "").strip())
            own.texts |= earlier | ({digest(text)} if has_words else set()) | ({text_hash} if text.strip() else set())
            # An earlier text is not stored, so its words cannot be looked for.
            own.models |= {words.id for words in models if earlier or (text and words.may_be_from(text))}
    for id, text_hash in (*remains.read_otherwise(store, ids), *remains.with_their_files(store, ids)):
        traces[id].texts.add(text_hash)
    return traces


def _example_texts(file: str) -> set[str]:
    """Return the hashes of the examples' texts. They are read without the schema, which need not load to erase."""
    hashes = set()
    with suppress(OSError):
        for line in Path(file).read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                text = json.loads(line)["text"]
                hashes |= {digest(text), digest(text.strip())}
    return hashes
