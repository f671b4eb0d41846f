"""`extract try`: sending the records that are named, or the same ones each time, and printing what comes back."""

from contextlib import nullcontext
from typing import Any

from extract.commands.chosen_records import named_records, stable_sample
from extract.commands.evaluate.sample import Sample
from extract.config.pipeline import Pipeline
from extract.console import prints_to_stderr, say
from extract.runner.trial import Trial
from extract.stop_signal import StopSignal, stopping_on_signals
from extract.text import dump_json


def try_(
    pipeline_file: str, size: int, ids: tuple[str, ...], kind: str | None, as_json: bool, **overrides: Any
) -> None:
    with prints_to_stderr() if as_json else nullcontext():
        pipeline = Pipeline.load(pipeline_file, **overrides)
        trial = Trial(pipeline, StopSignal())
        if pipeline.kinds or kind:
            from extract.commands.evaluate.inbox_sample import InboxSample

            sample: Sample = InboxSample(trial, size, ids, kind)
        else:
            sample = Sample(trial, named_records(pipeline, ids) if ids else stable_sample(pipeline, size))
        with stopping_on_signals(trial.stop_signal):
            sample.send()
    say(dump_json(sample.as_dict()) if as_json else sample.report())
    if stop := trial.stop:
        raise stop
