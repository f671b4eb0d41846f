"""Calls to a scripted batch API that go wrong, and `--batch` processes that are killed."""

import signal

from tests.support.forked import forked_run
from tests.support.project import orders, wait_until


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


def kill_at_every_call(project, provider, when, between_calls):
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
        child[0].kill()
        return hang_up

    provider.intercept = intercept
    for _ in range(60):
        child.clear()
        child.append(process := forked_run(project, "--batch"))
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        if process.exitcode == 0:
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
    process = forked_run(project, "--batch")
    process.join()
    assert (process.exitcode, len(project.rows())) == (-signal.SIGKILL, 501)
    switch.unlink()
