"""`extract text`: what the readers make of the source today."""

from collections.abc import Iterator
from typing import Any

from extract.commands.chosen_records import all_records, named_records
from extract.config.pipeline import Pipeline
from extract.console import note, say
from extract.page_images import Setting, images_named, images_of
from extract.pages import with_page_numbers
from extract.records import Record
from extract.stop_signal import stopping_on_signals


def text(pipeline_file: str, ids: tuple[str, ...], **overrides: Any) -> None:
    pipeline, has_any = Pipeline.load(pipeline_file, **overrides), False
    with stopping_on_signals() as stop_signal:
        for record in named_records(pipeline, ids) if ids else all_records(pipeline):
            stop_signal.check()
            # The text of one named record stands alone, so that it can be piped.
            if len(ids) != 1:
                say("\n" * has_any + f"=== {record.id} ===")
            if not record.unreadable:
                say(with_page_numbers(record.text, record.pages))
            for line in _notes(record, pipeline):
                note(line)
            has_any = True
    if not has_any:
        note("The source has no record with a text.")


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
