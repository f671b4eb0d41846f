"""Commands that are killed as they are about to run their nth SQL statement."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

# Imports once, then runs each command in a new child: a real process, started quickly.
_FORKER = """
import json, os, sys, threading
import aiohttp, openai, psycopg, pymysql, sqlalchemy as sa
import sqlalchemy.dialects.mysql, sqlalchemy.dialects.postgresql
import extract.api, extract.cli.run, extract.commands.rename, extract.schema.loaders.python
from extract.cli import main
for line in sys.stdin:
    left, delay, words = json.loads(line)
    if not (pid := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

        def count(*_):
            global left
            if (left := left - 1) == 0:
                threading.Timer(delay, os.kill, (os.getpid(), 9)).start() if delay else os.kill(os.getpid(), 9)

        for moment in ("before_cursor_execute", "commit"):
            sa.event.listen(sa.Engine, moment, count)
        try:
            main(words)
        except SystemExit as end:
            os._exit(end.code)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""


@contextmanager
def killer(stderr=None):
    """Gives a function of the statement's number and the command's words. It returns whether the kill came.

    With a `delay`, the kill comes that many seconds later, in the middle of whatever goes on then.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen([sys.executable, "-c", _FORKER], text=True, **pipes) as forker:

        def kill_at(statement, *words, delay=0):
            code = 75
            # A server may still hold the lock of the last one that was killed.
            while code == 75:
                print(json.dumps([statement, delay, list(map(str, words))]), file=forker.stdin, flush=True)
                code = int(forker.stdout.readline())
            assert code in (0, -signal.SIGKILL), (code, words)
            return code != 0

        yield kill_at
