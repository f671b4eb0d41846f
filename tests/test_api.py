import asyncio
import subprocess
import sys
import threading

import pytest

import extract
from tests.support.project import orders, wait_until
from tests.support.provider import order_in
from tests.support.wire import error

pytestmark = pytest.mark.no_shortcuts


def test_run_takes_a_path_or_a_pipeline(project):
    project.records(orders(3))
    first = extract.run(project.file, limit=1)
    second = extract.run(extract.Pipeline.load(project.file, model="another"))
    assert (first.stop_reason, first.accepted, second.accepted, second.exit_code) == ("limit", 1, 2, 0)
    assert isinstance(second, extract.Summary)


def test_bad_usage_raises_and_a_stop_returns(project, provider):
    with pytest.raises(extract.ConfigError, match="Cannot read"):
        extract.run("missing.toml")
    with pytest.raises(TypeError, match="limt"):
        extract.run(project.file, limt=1)
    provider.replies(error(401, "No"))
    assert extract.run(project.file).stop_reason == "auth"


def test_run_and_run_async_work_inside_a_running_event_loop(project):
    async def notebook():
        return extract.run(project.file).accepted, (await extract.run_async(project.file)).unchanged

    assert asyncio.run(notebook()) == (1, 1)


def test_cancelling_keeps_finished_work_and_frees_the_table(project, provider):
    project.records(orders(10))
    project.configure(run={"concurrency": 1})
    release = threading.Event()
    provider.script = lambda seen: order_in(seen) if len(provider.requests) <= 3 or release.wait(30) else None

    async def cancel():
        brief = asyncio.create_task(extract.run_async(project.file))
        await asyncio.to_thread(wait_until, lambda: len(provider.requests) == 4)
        brief.cancel()
        await brief

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    release.set()
    assert extract.run(project.file).requests == 7


@pytest.mark.parametrize(
    "code", ["import extract", "from extract.cli import main; main(['-h'], standalone_mode=False)"]
)
def test_importing_and_help_load_nothing_heavy(code):
    heavy = "{'openai', 'pydantic', 'polars', 'sqlalchemy', 'tqdm'}"
    check = f"{code}\nimport sys; sys.exit(str({heavy} & set(sys.modules)).replace('set()', '') or None)"
    result = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_every_public_name_exists():
    assert [name for name in extract.__all__ if not hasattr(extract, name)] == []


def test_what_a_schema_prints_stays_out_of_json(project):
    project.schema("""
        print("loading")

        class Order(BaseModel):
            vendor: str
            qty: int

            @model_validator(mode="after")
            def noisy(self):
                print("checking")
                return self
    """)
    summary = project.run()
    assert summary["accepted"] == 1
    assert "checking" in summary["stderr"]
    assert project.status()["rows"] == 1


def test_a_run_with_ids_none_takes_every_record(project):
    assert extract.run(project.file, ids=None).accepted == 1
