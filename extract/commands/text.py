"""`extract text`: what the readers make of the source today."""

from collections.abc import Iterator, Sequence
from typing import Any

from extract.commands.chosen_records import UnknownIds, all_records, named_records, record_of
from extract.config.pipeline import Pipeline
from extract.console import command_on_the_pipeline, note, say
from extract.errors import ConfigError
from extract.page_images import Setting, images_named, images_of
from extract.pages import with_page_numbers
from extract.records import Input, Record
from extract.stop_signal import stopping_on_signals

_NO_DOCUMENT = "No such document is stored. A record has its documents once a run has divided it: {}"


def text(pipeline_file: str, ids: tuple[str, ...], kind: str | None, **overrides: Any) -> None:
    pipeline, has_any = Pipeline.load(pipeline_file, **overrides), False
    chosen = _of_an_inbox(pipeline, ids, kind) if kind or (pipeline.kinds and ids) else _of_records(pipeline, ids)
    with stopping_on_signals() as stop_signal:
        for record, shown in chosen:
            stop_signal.check()
            # The text of one named record stands alone, so that it can be piped.
            if len(ids) != 1 or (kind and record.id != ids[0]):
                say("\n" * has_any + f"=== {record.id} ===")
            if not record.unreadable:
                say(shown)
            for line in _notes(record, pipeline):
                note(line)
            has_any = True
    if not has_any:
        note(_NO_DOCUMENT.format(command_on_the_pipeline("run")) if kind else "The source has no record with a text.")


def _of_records(pipeline: Pipeline, ids: Sequence[str]) -> Iterator[tuple[Record, str]]:
    """Yield each record with its text, which under `[kinds]` is that of the question that divides it."""
    for record in named_records(pipeline, ids) if ids else all_records(pipeline):
        if pipeline.kinds and not record.unreadable:
            from extract.planning.dividing import tagged

            yield record, tagged(record.text, Input.of(record).page_bounds, None).removesuffix("\n")
        else:
            yield record, with_page_numbers(record.text, record.pages)


def _of_an_inbox(inbox: Pipeline, ids: Sequence[str], kind: str | None) -> Iterator[tuple[Record, str]]:
    """Yield the stored documents of a kind, or those that are named, and then the records that are named."""
    from extract.commands.chosen_documents import filed_documents, kind_named, stored_inputs

    kind = kind and kind_named(inbox, kind)
    filed = filed_documents(inbox, [*ids, *map(record_of, ids)] if ids else None)
    named = [one for one in filed if not ids or one.id in ids or (kind and one.record_id in ids)]
    if wanted := [one for one in named if kind in (None, one.kind)]:
        for input in stored_inputs(inbox, wanted):
            record = Record(input.id, input.text, {}, "", pages=input.pages, unread=input.unread)
            yield record, with_page_numbers(record.text, record.pages)
    if not kind and (others := [id for id in ids if id not in {one.id for one in named}]):
        try:
            yield from _of_records(inbox, others)
        except UnknownIds as unknown:
            if all(id == record_of(id) for id in unknown.ids):
                raise
            raise ConfigError(f"{unknown} {_NO_DOCUMENT.format(command_on_the_pipeline('run'))}") from None


def _notes(record: Record, pipeline: Pipeline) -> Iterator[str]:
    if record.unreadable:
        yield f"Nothing would be sent for {record.unreadable}"
    for unread in record.unread:
        yield f"Not read in {record.id}: {unread.message}"
    # `pipeline.models` would need the variables in their names to be set.
    setting: Setting = next(
        (model.images for model in (pipeline.model, *pipeline.fallback) if model.takes_images), "off"
    )
    if images := images_of(record.pages, setting):
        shown = images_named([image.span for image in images], record.text, record.pages)
        sizes = ", ".join(dict.fromkeys(f"{image.width} x {image.height}" for image in images))
        tokens = sum(image.tokens for image in images)
        yield f"A model that sees would also get {shown} of {record.id}: {sizes} pixels, about {tokens:,} tokens."
