"""`extract run` in a real process that starts quickly, for tests that kill it.

It is forked from a server that has imported everything once. How a process starts and ends, and what it prints, is
for `Project.start` to show.
"""

import multiprocessing
import os
import signal
from itertools import count

import sqlalchemy as sa

from extract.cli import main

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        *("extract.api", "extract.cli.run", "extract.schema.loaders.python"),
        *("extract.backends.http.transport", "extract.runner.batch.driver", "extract.backends.batch.openai"),
        *("openai.resources.batches", "openai.resources.files", "httpcore2", "psycopg", "pymysql", "pytest"),
        *("extract.runner.inbox", "extract.runner.matching", "extract.commands.rejects", "polars"),
        *(f"sqlalchemy.dialects.{name}" for name in ("sqlite", "postgresql", "mysql")),
    ]
)


def forked_run(project, *flags):
    """Returns the `multiprocessing.Process`, started."""
    return forked_command(["run", project.file, *flags])


def forked_command(words, kill_at_statement=None):
    """The same for any command, which may be killed before its nth SQL statement or commit."""
    process = _context.Process(target=_run, args=(list(map(str, words)), dict(os.environ), kill_at_statement))
    process.start()
    return process


def die_at_statement(number):
    statements = count(1)

    def count_or_die(*_):
        if next(statements) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    for moment in ("before_cursor_execute", "commit"):
        sa.event.listen(sa.Engine, moment, count_or_die)


def _run(words, environment, kill_at_statement):
    os.environ.clear()
    os.environ.update(environment)
    if kill_at_statement:
        die_at_statement(kill_at_statement)
    main(words)
