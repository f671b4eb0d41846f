"""The `extract` command."""

from extract.cli.commands import main
