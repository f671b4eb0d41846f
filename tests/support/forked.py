"""`extract run` in a real process that starts quickly, for tests that kill it.

It is forked from a server that has imported everything once. How a process starts and ends, and what it prints, is
for `Project.start` to show.
"""

import multiprocessing
import os

from extract.cli import main

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        *("extract.api", "extract.cli.run", "extract.schema.loaders.python"),
        *("extract.backends.http.transport", "extract.runner.batch.driver", "extract.backends.batch.openai"),
        *("openai.resources.batches", "openai.resources.files", "httpcore2", "psycopg", "pymysql", "pytest"),
        *(f"sqlalchemy.dialects.{name}" for name in ("sqlite", "postgresql", "mysql")),
    ]
)


def forked_run(project, *flags):
    """Returns the `multiprocessing.Process`, started."""
    process = _context.Process(target=_run, args=(["run", str(project.file), *flags], dict(os.environ)))
    process.start()
    return process


def _run(words, environment):
    os.environ.clear()
    os.environ.update(environment)
    main(words)
