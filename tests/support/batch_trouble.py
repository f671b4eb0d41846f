"""Calls to a scripted batch API that go wrong, and `--batch` processes that are killed."""

import os
import signal
import subprocess
import sys

from tests.support.project import orders, wait_until

# Imports once, then runs the command in a new child for each line that it reads: a real process, started quickly.
FORKER = """
import os, sys
import alembic.command, openai.resources.batches, openai.resources.files, httpcore2, psycopg
import extract.api, extract.cli.run_summary, extract.runner.batch.driver, extract.schema.python
from extract.cli import main
for line in sys.stdin:
    if not (pid := os.fork()):
        print(os.getpid(), flush=True)
        os.dup2(2, 1)
        try:
            main(["run", line.strip(), "--batch"])
        except SystemExit as end:
            os._exit(end.code)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""


def forking_process():
    """The body of a `forker` fixture."""
    with subprocess.Popen(
        [sys.executable, "-c", FORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as it:
        yield it


def once(provider, name, response):
    """Replace the next call of this name with `response(act)`."""

    def intercept(called, act):
        if called != name:
            return act()
        provider.intercept = lambda called, act: act()
        return response(act)

    provider.intercept = intercept


def hang_up(handler):
    pass


def kill_at_every_call(project, provider, forker, when, between_calls):
    """Call `--batch` until no batch is open, with `between_calls()` after each one that survives.

    Each call to the API is killed the first time that the work reaches it, and so is each call that recovers from a
    kill. `when` is "before" or "after" it takes effect, or "never". Returns the names of those that were killed.
    """
    killed, child = [], []

    def intercept(name, act):
        paths = [each.path for each in provider.calls[-2:]]
        # Results that were read to confirm a batch are read again to collect it.
        is_second_read = name == "download" and paths[0] == paths[-1]
        moment = (name, paths[-1], len(provider.submitted), is_second_read)
        if when == "never" or moment in killed:
            return act()
        killed.append(moment)
        if when == "after":
            act()
        wait_until(lambda: child)
        os.kill(child[0], signal.SIGKILL)
        return hang_up

    provider.intercept = intercept
    for _ in range(60):
        child.clear()
        print(project.file, file=forker.stdin, flush=True)
        child.append(int(forker.stdout.readline()))
        code = int(forker.stdout.readline())
        assert code in (0, -signal.SIGKILL)
        if code == 0:
            if not project.status()["batches"]:
                break
            between_calls()
    return {name for name, *_ in killed}


def kill_among_the_results(project, provider):
    """Leaves a batch of 600 records, of which 500 have been collected."""
    project.schema("""
        import os, pathlib

        class Order(BaseModel):
            qty: int

            @field_validator("qty")
            @classmethod
            def die_once(cls, qty):
                SEEN.append(qty)
                if len(SEEN) == 550 and pathlib.Path("die").exists():
                    os.kill(os.getpid(), 9)
                return qty

        SEEN = []
    """)
    project.records(orders(601))
    project.run("--batch")
    provider.finish()
    switch = project.write("die", "")
    process = project.start("--batch")
    process.communicate()
    assert (process.returncode, len(project.rows())) == (-signal.SIGKILL, 501)
    switch.unlink()
