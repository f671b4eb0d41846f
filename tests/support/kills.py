"""Commands that are killed as they are about to run their nth SQL statement."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

# Imports once, then runs each command in a new child: a real process, started quickly.
_FORKER = """
import json, os, sys
import aiohttp, alembic.command, openai, psycopg, sqlalchemy as sa
import extract.api, extract.cli.run_summary, extract.renaming, extract.schema.python
from extract.cli import main
for line in sys.stdin:
    left, words = json.loads(line)
    if not (pid := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

        def count(*_):
            global left
            if (left := left - 1) == 0:
                os.kill(os.getpid(), 9)

        for moment in ("before_cursor_execute", "commit"):
            sa.event.listen(sa.Engine, moment, count)
        try:
            main(words)
        except SystemExit as end:
            os._exit(end.code)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""


@contextmanager
def killer():
    """Gives a function of the statement's number and the command's words. It returns whether the kill came."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _FORKER], text=True, **pipes) as forker:

        def kill_at(statement, *words):
            code = 75
            # PostgreSQL may still hold the lock of the last one that was killed.
            while code == 75:
                print(json.dumps([statement, list(map(str, words))]), file=forker.stdin, flush=True)
                code = int(forker.stdout.readline())
            assert code in (0, -signal.SIGKILL)
            return code != 0

        yield kill_at
