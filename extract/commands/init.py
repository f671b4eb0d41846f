"""`extract init`: a working project, copied from the samples."""

import os
import shutil
from pathlib import Path

from extract import console
from extract.console import say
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
