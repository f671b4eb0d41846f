"""Validators, look-ups and imports that hang or crash in odd ways.

Each hang ends by itself, so that a missing limit fails a test and does not block it.
"""

import asyncio
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import extract
from extract.cli import main
from tests.support.project import ORDER, orders, wait_until
from tests.support.provider import order_in
from tests.support.wire import Says

TROUBLE = """
import asyncio, pathlib, re, sqlite3, threading, time as clock
from concurrent.futures import ThreadPoolExecutor
from pydantic import computed_field, field_serializer

def sleep(seconds=8):
    clock.sleep(seconds)

def spin(seconds=8):
    end = clock.monotonic() + seconds
    while clock.monotonic() < end:
        pass

def backtrack(letters=28):
    re.match(r"(a+)+$", "a" * letters + "!")

def swallow():
    for _ in range(16):
        try:
            clock.sleep(0.5)
        except BaseException:
            pass

def query():
    sqlite3.connect(":memory:").execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) SELECT max(i) FROM n"
    )

def begun():
    pathlib.Path(__file__).with_name("begun").touch()

class Odd(BaseException):
    pass

class Mute(Exception):
    def __str__(self):
        raise Odd

class Endless(Exception):
    def __str__(self):
        sleep()
        return "late"

def throw(error):
    raise error
"""
HANGS = ["sleep()", "spin()", "backtrack()", "swallow()", "throw(Endless())"]
CRASHES = [f"throw({kind}())" for kind in ("asyncio.CancelledError", "Odd", "Mute", "KeyboardInterrupt", "SystemExit")]


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setenv("EXTRACT_CODE_TIMEOUT", "0.3")


def validating(project, *troubles):
    """The first records each meet one trouble, and one more meets none."""
    cases = ", ".join(f"lambda: {trouble}" for trouble in troubles)
    project.records(orders(len(troubles) + 1))
    project.configure(run={"max_reject_rate": 1})
    project.schema(f"""{TROUBLE}
class Order(BaseModel):
    qty: int

    @field_validator("qty")
    @classmethod
    def checked(cls, qty):
        [{cases}, int][qty - 1]()
        return qty
""")


def reasons(project):
    return [reject["reason"] for reject in project.rejects().values()]


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
def test_a_validator_that_hangs_costs_its_record_only(project):
    validating(project, *HANGS)
    summary = project.run()
    assert (summary["accepted"], summary["requests"], reasons(project)) == (1, 6, ["validator_error"] * 5)
    assert "timed out at" in project.rejects()["r0001"]["problems"]
    assert "order.py line 16, after 0.3 s" in project.rejects()["r0001"]["problems"]


@pytest.mark.exhaustive
def test_no_exception_escapes_from_a_validator(project):
    validating(project, *CRASHES)
    process = project.start()
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert (len(project.rows()), reasons(project)) == (1, ["validator_error"] * len(CRASHES))


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
def test_the_time_limit_holds_for_computed_fields_and_in_other_commands(project):
    project.run()
    project.schema(
        f"{TROUBLE}{ORDER}\n    @computed_field\n    @property\n    def late(self) -> int:\n        return sleep() or 1"
    )
    assert "rejected as validator_error" in project.cli("try", project.file).stdout
    project.sql("DROP TABLE orders")
    CliRunner().invoke(main, ["run", str(project.file)])
    assert reasons(project) == ["validator_error"]


@pytest.mark.usefixtures("short_limit")
def test_the_time_limit_holds_for_a_json_schemas_pattern(project, provider):
    schema = {"type": "object", "properties": {"vendor": {"type": "string", "pattern": "^(a+)+$"}}}
    project.configure(schema=project.write("order.json", json.dumps(schema)).name, run={"max_attempts": 1})
    provider.script = lambda seen: {"vendor": "a" * 27 + "!"}
    project.run()
    assert reasons(project) == ["validator_error"]


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
@pytest.mark.parametrize("in_a_thread", [False, True])
def test_the_time_limit_holds_from_python(project, in_a_thread):
    validating(project, "sleep()", "spin(1)", "int()" if in_a_thread else "backtrack()")
    summary = asyncio.run(extract.run_async(project.file)) if in_a_thread else extract.run(project.file)
    assert (summary.accepted, set(reasons(project))) == (1 + in_a_thread, {"validator_error"})


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
def test_a_script_that_was_started_in_the_background_keeps_the_whole_limit(project):
    validating(project, "backtrack(60)")
    ignoring_ctrl_c = "from signal import *; signal(SIGINT, SIG_IGN)"
    code = f"{ignoring_ctrl_c}; import extract; extract.run('orders.toml'); assert getsignal(SIGINT) == SIG_IGN"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=30)
    assert reasons(project) == ["validator_error"]


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
def test_a_retry_loop_that_swallows_every_exception_is_ended(project):
    validating(project, "(swallow(), begun())")
    project.run()
    assert (reasons(project), (project.folder / "begun").exists()) == (["validator_error"], False)


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
def test_a_run_in_another_thread_names_the_line_that_hangs_and_goes_on(project):
    validating(project, "sleep()")
    assert ThreadPoolExecutor(1).submit(extract.run, project.file).result().accepted == 1
    assert "order.py line 16, after 0.3 s" in project.rejects()["r0001"]["problems"]


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_import_validators_and_async_look_ups_share_a_thread(project, provider, in_a_thread):
    project.schema("""
        import asyncio, sqlite3
        asyncio.run(asyncio.sleep(0))
        db = sqlite3.connect(":memory:")

        class Order(BaseModel):
            qty: int

            @field_validator("qty")
            @classmethod
            def doubled(cls, qty):
                return db.execute("SELECT 2 * ?", [qty]).fetchone()[0]

        @lookup
        async def stock() -> int:
            async with asyncio.timeout(5):
                await asyncio.to_thread(int)
            return db.execute("SELECT 21").fetchone()[0]
    """)
    provider.script = lambda seen: (
        {"qty": told.get("result")}
        if (told := next(iter(seen.results.values()), None))
        else Says(calls=[("stock", {})])
    )
    ThreadPoolExecutor(1).submit(extract.run, project.file).result() if in_a_thread else extract.run(project.file)
    assert project.column("qty") == {"a": 42}


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
@pytest.mark.parametrize("in_a_thread", [False, True])
def test_a_look_up_that_blocks_or_crashes_fails_alone(project, provider, in_a_thread):
    project.schema(f"""{TROUBLE}{ORDER}
class Slow(BaseModel):
    n: int

    @model_validator(mode="after")
    def checked(self):
        return sleep() or self

@lookup(timeout=0.3, retries=0)
async def find(how: str, slow: Slow | None = None) -> object:
    for _ in range(8 * (how == "deaf")):
        try:
            await asyncio.sleep(1)
        except BaseException:
            pass
    return await asyncio.to_thread(sleep) if how == "thread" else eval(how)

@lookup(retries=0)
async def crash(how: str) -> None:
    eval(how)

@lookup(retries=0)
def plain(how: str) -> object:
    return eval(how)
""")
    crashing = [
        *(("crash", {"how": how}) for how in CRASHES),
        *(("plain", {"how": how}) for how in ("throw(Mute())", "next(iter(()))", "Mute()")),
    ]
    blocking = [("find", {"how": how}) for how in ("deaf", "thread", "spin()", "sleep()")]
    rounds = iter([crashing, [*blocking, ("find", {"how": "1", "slow": {"n": 1}}), ("plain", {"how": "1"})]])
    provider.script = lambda seen: Says(calls=calls) if (calls := next(rounds, None)) else order_in(seen)
    code = "import extract, asyncio, sys; asyncio.run(extract.run_async(sys.argv[1]))"
    process = subprocess.Popen([sys.executable, "-c", code, project.file]) if in_a_thread else project.start()
    _, errors = process.communicate()
    assert (process.returncode, "Traceback" in (errors or "")) == (0, False), errors
    results = [result.get("error_code") for result in provider.requests[-1].results.values()]
    assert results == ["exception"] * 8 + ["timeout"] * 5 + [None]


def started(project, *, setup=""):
    """`extract run`, once the user's code has begun."""
    code = f"{setup}\nfrom extract.cli import main; main()"
    process = subprocess.Popen([sys.executable, "-c", code, "run", project.file, "--json"], stdout=subprocess.PIPE)
    wait_until((project.folder / "begun").exists)
    return process


def exit_code_after(process, number):
    process.send_signal(number)
    try:
        return process.wait(15)
    except subprocess.TimeoutExpired:
        return "still running"
    finally:
        process.kill()


@pytest.mark.kills
def test_a_signal_ends_a_run_that_is_in_a_validator_and_leaves_the_record_pending(project):
    validating(project, "(begun(), ThreadPoolExecutor().submit(sleep, 60), backtrack(34))")
    process = started(project)
    assert exit_code_after(process, signal.SIGTERM) == 143
    summary = json.loads(process.stdout.read())
    assert (summary["stop_reason"], summary["rejected"], summary["pending"] > 0) == ("terminated", 0, True)


@pytest.mark.kills
def test_ctrl_c_ends_a_run_that_is_loading_its_schema(project):
    project.schema(f"{TROUBLE}begun()\nsleep(60){ORDER}")
    assert exit_code_after(started(project), signal.SIGINT) == 130


@pytest.mark.kills
@pytest.mark.parametrize(("call", "exit_code"), [("query()", 143), ("sum(range(10**11))", -signal.SIGKILL)])
def test_a_signal_ends_a_run_that_is_stuck_in_c_code(project, call, exit_code):
    validating(project, f"(begun(), {call})")
    setup = "from extract.cli import process as it; it._SECONDS_TO_WIND_DOWN, it._SECONDS_TO_EXIT = 0.3, 1"
    assert exit_code_after(started(project, setup=setup), signal.SIGTERM) == exit_code


@pytest.mark.kills
@pytest.mark.usefixtures("short_limit")
@pytest.mark.parametrize(
    ("trouble", "words"),
    [("sleep()", "line 16: the schema was still loading"), ("throw(Odd())", "Odd"), ("throw(Mute())", "Mute")],
)
def test_an_import_that_hangs_or_crashes_is_a_schema_error(project, monkeypatch, trouble, words):
    monkeypatch.setattr("extract.usercode.time_limit._SECONDS_TO_LOAD", 1)
    project.schema(f"{TROUBLE}{trouble}{ORDER}")
    assert words in project.run(exit_code=2)["message"]


def test_a_time_limit_that_is_no_number_is_bad_usage(project, monkeypatch):
    monkeypatch.setenv("EXTRACT_CODE_TIMEOUT", "soon")
    assert "Give a number of seconds" in project.run(exit_code=2)["message"]
