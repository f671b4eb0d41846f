"""`extract init` and `extract schema new`, which write the files to start from."""

import os
import shutil
from pathlib import Path

from extract.cli import console
from extract.cli.console import say
from extract.cli.process import stopping_on_signals
from extract.errors import ConfigError

_FOLDERS = ("schemas", "pipelines", "data/samples")
_KINDS = (".py", ".json", ".jsonl", ".toml", ".csv", ".txt", ".md", ".eml", ".pdf")


def init(folder: Path) -> None:
    package = Path(__file__).parent.parent
    # A wheel has the samples inside the package; a checkout has them beside it.
    samples = package / "_samples" if (package / "_samples").is_dir() else package.parent
    files = sorted(file for name in _FOLDERS for file in (samples / name).rglob("*") if file.suffix in _KINDS)
    for file in files:
        target = folder / file.relative_to(samples)
        if os.path.lexists(target):
            say(f"  kept     {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        except OSError as error:
            raise ConfigError(f"Cannot write {target}: {error.strerror}. Choose another folder.") from None
        say(f"  created  {target}")
    say(f"\nNext: {console.command('run', str(folder / 'pipelines/leads.toml'))}")


def new(name: str, describe: str | None, model: str | None, base_url: str | None) -> None:
    # It is imported here, since `init` has no need of a model.
    from extract.commands.scaffold.project import Scaffold, chosen_model, drafted, starter

    scaffold = Scaffold(name, chosen_model(model, base_url))
    if describe is None:
        scaffold.write(starter())
    elif not describe.strip():
        raise ConfigError('--describe is empty. Say what to extract, such as "vendor, date and total of a receipt".')
    elif scaffold.model.is_local and not model:
        raise ConfigError("--describe needs a capable model. Give --model and --base-url, or set OPENAI_API_KEY.")
    else:
        with stopping_on_signals() as stop_signal:
            scaffold.write(drafted(describe, scaffold.model, stop_signal))
    schema_file, pipeline_file = str(scaffold.schema_file), str(scaffold.pipeline_file)
    say(f"  created  {schema_file}\n  created  {pipeline_file}, for the model {scaffold.model.name}\n\nNext:")
    needs_examples = (
        f"Write four or more worked examples, and set `examples` in {pipeline_file}.\n"
        "     This model is small, and often finds nothing without them."
    )
    steps = [
        f"{'Read the drafted' if describe else 'Write your'} fields in {schema_file}.",
        f"Point `path` in {pipeline_file} at your records.",
        *[needs_examples] * scaffold.model.is_local,
        console.command("schema", "check", schema_file),
        console.command("try", pipeline_file),
        console.command("run", pipeline_file),
    ]
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")
