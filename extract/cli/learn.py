"""`extract learn`."""

import os
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from extract.backends.learned import MODEL_ENTRY, is_installed
from extract.cli import console
from extract.cli.console import prints_to_stderr, say
from extract.commands.overwriting import check_output
from extract.config.pipeline import LEARNED_PREFIX, Pipeline
from extract.errors import ConfigError, missing_extra
from extract.files import is_same_file
from extract.text import counted, dump_json

if TYPE_CHECKING:
    from extract.commands.learn import Learned

_SOURCES = {"rows": "that a model answered", "checked": "that people checked", "gold": "from the gold file"}


def learn(
    pipeline_file: str, output: Path, gold: Path | None, target: float, as_json: bool, database: str | None
) -> None:
    if not 0 < target < 1:
        raise ConfigError(f"--target is {target:g}. Give a share above 0 and below 1, such as 0.95.")
    pipeline = Pipeline.load(pipeline_file, database=database)
    check_output(output, pipeline, pipeline_file)
    _check_is_a_model(output)
    if not is_installed():
        raise missing_extra("`extract learn`", "learn")
    # It is imported only now, since it needs that extra.
    from extract.commands import learn as learning

    with prints_to_stderr():
        learned = learning.learn(pipeline, output, gold, target)
    say(dump_json(asdict(learned)) if as_json else _describe(learned, pipeline, pipeline_file))


def _check_is_a_model(output: Path) -> None:
    if not (os.path.exists(output) and os.path.getsize(output)):
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(output) as archive:
        if MODEL_ENTRY in archive.namelist():
            return
    raise ConfigError(f"{output} is no learned model, and was not overwritten. Delete it, or give -o another name.")


def _describe(learned: "Learned", pipeline: Pipeline, pipeline_file: str) -> str:
    sources = ", ".join(f"{count:,} {_SOURCES[name]}" for name, count in learned.sources.items() if count)
    lines = [f"Learned from {counted(learned.examples, 'text')}: {sources}."]
    lines += ["That is the most that it takes of texts of this length, so they are a sample."] * learned.is_sample
    lines += [f"Left out: {counted(count, 'record')} {why}." for why, count in learned.left_out.items()]
    rows = [
        [name, _percent(field["agreement"]), f"{field['values']:,}", f"{field['not_in_text']:,}"]
        for name, field in learned.fields.items()
    ]
    lines += ["", "On rows that were kept out of training:"]
    lines += [console.table(["field", "agreement", "values", "left out, not in the text"], rows), ""]
    unlearnable = {name: field["unlearnable"] for name, field in learned.fields.items() if field["unlearnable"]}
    if unlearnable:
        lines += [f"It cannot learn `{name}`: {why}." for name, why in unlearnable.items()]
        lines.append(
            "So it answers no record by itself. A field that is one of a few values can be learned as a Literal.\n"
            "The other fields still help to find wrong rows: "
            + console.command("rejects", "export", pipeline_file, "-o", "doubtful.csv", "--doubtful", "50")
        )
    else:
        lines += _what_it_takes(learned)
    encoder = "with" if learned.encoder else "without"
    lines.append(f"Wrote {learned.file}, {encoder} the encoder. It contains words from the records.")
    if learned.share:
        lines += _how_to_use(Path(learned.file), pipeline, pipeline_file)
    return "\n".join(lines)


def _what_it_takes(learned: "Learned") -> list[str]:
    lines, saved = [f"Whole records agree in {learned.agreement:.1%} of all."], learned.would_have_saved
    lines += [f"{learned.invalid:.1%} of its answers fail validation."] * bool(learned.invalid)
    at_target = f"At the target of {learned.target:g}, it would take"
    if not learned.share:
        why = (
            f"showing that needs at least {learned.examples_needed:,} rows, and usually several times as many"
            if learned.examples_needed
            else "it is not sure enough. Learn again with more rows, or give a lower --target"
        )
        if learned.is_sample:
            why = "it is not sure enough, and it cannot take more rows. Give a lower --target"
        return [*lines, f"{at_target} no record: {why}. With no fallback after it, it answers every record."]
    agreement = _percent(learned.agreement_when_sure)
    lines.append(f"{at_target} {learned.share:.0%} of the records, and agrees on {agreement} of those.")
    if saved["requests"]:
        cost = f", {console.dollars(saved['cost_usd'])}" if saved["cost_usd"] else ""
        tokens = counted(saved["input_tokens"] + saved["output_tokens"], "token")
        lines.append(
            f"In the runs so far, that would have saved {counted(saved['requests'], 'request')}, {tokens}{cost}."
        )
    return lines


def _how_to_use(file: Path, pipeline: Pipeline, pipeline_file: str) -> list[str]:
    if any(is_same_file(model.learned_file, file) for model in pipeline.learned_models):
        return ["The next run uses it."]
    name = dump_json(LEARNED_PREFIX + Path(os.path.relpath(file, Path(pipeline_file).parent)).as_posix())
    if pipeline.model.is_learned:
        return [f"To use it, set name = {name} under [model] in {pipeline_file}."]
    return [
        f"To use it, change [model] to [[fallback]] in {pipeline_file}, and add above it:",
        f"  [model]\n  name = {name}",
    ]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
