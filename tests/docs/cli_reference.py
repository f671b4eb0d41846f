"""docs/cli.md, from `--help`. To rewrite it: python -m tests.docs.cli_reference"""

import click

from extract.cli import main
from tests.support.needs import ROOT

PAGE = ROOT / "docs/cli.md"
OPENING = """\
# Commands

Generated from `--help`. [The nightly job](nightly.md#exit-codes) has the exit codes.

## Shell completion

Tab can complete commands, flags and file names. For bash 4.4 or later, give these lines once, with `extract` on your
`PATH`, and open a new shell:

```text
_EXTRACT_COMPLETE=bash_source extract > ~/.extract-complete.bash
echo '. ~/.extract-complete.bash' >> ~/.bashrc
```

For zsh, write `zsh_source`, and read the file in `~/.zshrc`, after `compinit`. For fish, write `fish_source`, and save
the output as `~/.config/fish/completions/extract.fish`. The scripts are click's, and only bash's was tried.
"""


def _sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for subcommand in command.list_commands(context):
            yield from _sections(command.get_command(context, subcommand), subcommand, context)


def reference():
    return "\n".join([OPENING, *_sections(main, "extract")])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
