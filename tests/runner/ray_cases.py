"""Runs on real Ray clusters. test_ray.py starts this file in a network of its own."""

import json
import os
import random
import signal
import socket
import time
from importlib.util import find_spec
from itertools import pairwise

import pytest
import ray

from tests.schema.validation.test_numbers import GERMAN, LONG
from tests.support.isolation import is_isolated, ray_cluster
from tests.support.long_orders import SCHEMA, order_text, read_order, some_lines, stored_lines
from tests.support.needs import need
from tests.support.project import Project, orders, wait_until
from tests.support.provider import order_in
from tests.support.seeing import searchable, seeing
from tests.support.statements import LINE, Teller, amount_of, transactions
from tests.support.wire import Says

assert is_isolated(), "run tests/runner/test_ray.py, which isolates these"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster(cpus=2) as address:
        yield address


@pytest.fixture(scope="module")
def joined(cluster):
    """The cluster, with this process on it. Its runs share workers, where each new process waits for new ones."""
    ray.init(cluster, log_to_driver=False)
    yield cluster
    ray.shutdown()


def ended(process, exit_code=0):
    out, err = process.communicate(timeout=400)
    assert process.returncode == exit_code, out + err
    assert "Traceback" not in err
    return json.loads(out) | {"stderr": err}


def test_1000_records_give_a_plain_runs_rows_though_a_worker_is_killed(tmp_path, project, provider):
    schema = """
        import os, pathlib, time as clock
        HERE = pathlib.Path(__file__).parent

        class Order(BaseModel):
            vendor: Annotated[str, Verbatim]
            qty: int
            price: Decimal

            @field_validator("qty")
            @classmethod
            def checked(cls, qty):
                if (HERE / "on_ray").exists():
                    print("a validator's noise")
                    if qty == 501 and not (HERE / "victim").exists():
                        (HERE / "victim").write_text(f"{os.getpid()}\\n")
                        clock.sleep(300)
                if qty % 100 == 0:
                    raise ValueError("is too round")
                return qty * 2
    """

    def script(seen):
        is_wrong = seen.record.startswith("7") and not seen.re_ask
        return order_in(seen) | {"price": "0.10"} | ({"vendor": "Invented"} if is_wrong else {})

    provider.script = script
    (tmp_path / "plain").mkdir()
    plain = Project(tmp_path / "plain", provider.url)
    for one in (project, plain):
        one.schema(schema)
        one.records(orders(1000))
    expected = plain.run()

    project.write("on_ray", "")
    process, victim = project.start("--ray", "local"), tmp_path / "victim"
    wait_until(lambda: process.poll() is not None or (victim.exists() and victim.read_text().endswith("\n")), 400)
    assert victim.exists(), process.communicate()
    assert int(victim.read_text()) != process.pid
    os.kill(int(victim.read_text()), signal.SIGKILL)
    summary = ended(process)

    assert (summary["accepted"], summary["rejected"], summary["requests"]) == (990, 10, expected["requests"])
    for column in ("vendor", "qty", "price"):
        assert project.column(column) == plain.column(column)
    problems = [{id: row["problems"] for id, row in one.rejects().items()} for one in (project, plain)]
    assert problems[0] == problems[1]


def test_look_ups_run_on_workers_within_their_limits_and_keep_secrets_out(project, provider, cluster, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-the-driver")
    project.schema("""
        import asyncio, os, time as clock

        class Order(BaseModel):
            seen: str

        class Query(BaseModel):
            qty: int

        @lookup(concurrency=1, timeout=1, retries=0)
        async def find(query: Query) -> dict:
            started = clock.time()
            await asyncio.sleep(60 if query.qty == 2 else 0.1)
            if query.qty == 3:
                raise LookupError("refused sk-only-the-driver")
            return {"from": started, "to": clock.time(), "key": os.environ.get("OPENAI_API_KEY")}
    """)

    def script(seen):
        if seen.results:
            return {"seen": json.dumps(*seen.results.values())}
        return Says(calls=[("find", {"query": {"qty": int(seen.record.split()[0])}})])

    provider.script = script
    project.records(orders(8))
    ended(project.start("--ray", cluster))
    seen = {id: json.loads(stored) for id, stored in project.column("seen").items()}
    assert seen.pop("r0002")["error_code"] == "timeout"
    assert seen.pop("r0003")["message"] == "LookupError: refused ***"
    found = sorted((call["result"] for call in seen.values()), key=lambda call: call["from"])
    assert [result["key"] for result in found] == [None] * 6
    assert all(earlier["to"] <= later["from"] for earlier, later in pairwise(found))


def test_a_validator_that_hangs_on_a_worker_costs_its_record_only(project, cluster):
    project.schema("""
        import asyncio, os, re, time as clock
        os.environ["EXTRACT_CODE_TIMEOUT"] = "0.5"

        class Order(BaseModel):
            qty: int

            @field_validator("qty")
            @classmethod
            def checked(cls, qty):
                if qty < 3:
                    clock.sleep(20) if qty == 1 else re.match(r"(a+)+$", "a" * 29 + "!")
                elif qty < 5:
                    raise asyncio.CancelledError if qty == 3 else KeyboardInterrupt
                return qty
    """)
    project.records(orders(5))
    project.configure(run={"max_reject_rate": 1})
    assert ended(project.start("--ray", cluster))["accepted"] == 1
    assert [reject["reason"] for reject in project.rejects().values()] == ["validator_error"] * 4


def test_a_signal_keeps_finished_work(project, provider, cluster):
    provider.script = lambda seen: order_in(seen) if seen.record == "1 from Acme" else provider.closing.wait() and {}
    project.records(orders(3))
    process = project.start("--ray", cluster)
    wait_until(lambda: len(provider.requests) == 3, 200)
    process.terminate()
    summary = ended(process, exit_code=143)
    assert (summary["accepted"], summary["pending"]) == (1, 2)
    assert "SIGTERM" not in summary["stderr"]


def test_an_address_where_nothing_listens_is_a_clear_error(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        summary = project.run("--ray", f"127.0.0.1:{unused.getsockname()[1]}", exit_code=1)
    assert "Cannot join the Ray cluster" in summary["message"]
    assert summary["pending"] == 1


def test_one_rate_and_one_budget_hold_for_all_workers(project, provider, joined):
    model = {"price": {"input": 0.0, "output": 10.0}, "max_output_tokens": 1001, "requests_per_minute": 240}
    project.configure(model=model, run={"max_cost": 0.055})
    arrivals = []

    def script(seen):
        arrivals.append(time.monotonic())
        return Says(calls=[("Order", order_in(seen))], output_tokens=1000)

    provider.script = script
    project.records(orders(20))
    summary = project.run("--ray", joined, exit_code=1)
    assert (summary["stop_reason"], summary["accepted"], summary["cost_usd"]) == ("budget", 5, 0.05)
    # The second goes once the first is answered, and each of the other three a quarter of a second later.
    assert arrivals[-1] - arrivals[0] >= 0.75


def test_the_schema_travels_and_a_record_that_crashes_workers_is_rejected(project, provider, joined):
    project.schema("""
        import os, pathlib
        # On a worker, this goes before the schema is loaded by any other.
        if os.environ.get("RAY_JOB_ID"):
            pathlib.Path(__file__).unlink(missing_ok=True)

        class Order(BaseModel):
            qty: int

            @field_validator("qty")
            @classmethod
            def crash(cls, qty):
                return os._exit(1) if qty == 2 else qty
    """)
    project.records(orders(3))
    assert project.run("--ray", joined)["accepted"] == 2
    assert not (project.folder / "order.py").exists()
    assert "Ray worker died" in project.rejects()["r0002"]["problems"]


def test_two_folders_each_find_their_own_helpers_on_the_same_workers(tmp_path, provider, joined):
    for name in ("north", "south"):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name, provider.url)
        project.write("helpers.py", f"NAME = {name!r}")
        project.schema("""
            class Order(BaseModel):
                vendor: str

                @field_validator("vendor")
                @classmethod
                def named(cls, _):
                    import helpers
                    return helpers.NAME
        """)
        project.records(orders(6))
        project.run("--ray", joined)
        assert set(project.column("vendor").values()) == {name}


def test_a_module_that_workers_lack_is_named_before_anything_is_sent(project, provider, joined):
    # Neighbours do not travel, and on one machine only removing it can show that.
    project.write("house_rules.py", "import os\nos.remove(__file__)\n")
    project.schema("import house_rules\nclass Order(BaseModel):\n    qty: int")
    assert "No module named 'house_rules'" in project.run("--ray", joined, exit_code=2)["message"]
    assert not provider.requests


def test_a_merged_answer_and_a_fallbacks_are_validated_on_workers(project, provider, joined):
    chance = random.Random(0)
    text = order_text(lines := some_lines(chance, 40), chance, 100)
    project.schema(
        f"import os\n{SCHEMA}".replace(
            "        return self", "        self.note = str(os.getpid())\n        return self"
        )
    )
    project.records({"a": text, "b": order_text(lines[:2], chance, vendor="Bolt")})
    project.configure(model={"split": 1000}, fallback=[{"name": "strong", "base_url": provider.url}])

    def script(seen):
        is_wrong = "Bolt" in seen.record and seen.body["model"] != "strong"
        return read_order(seen) | ({"total": 0} if is_wrong else {})

    provider.script = script
    project.run("--ray", joined)
    assert (stored_lines(project), project.column("_model")) == (lines, {"a": "scripted", "b": "strong"})
    assert os.getpid() not in map(int, project.column("note").values())


def test_each_item_of_a_list_is_validated_on_a_worker(project, provider, joined):
    lines = transactions(12)
    schema = f"""import os{LINE}
    @field_validator("payee")
    @classmethod
    def with_its_process(cls, payee):
        return str(os.getpid())
"""
    Teller(project, provider, lines, schema).misreads[amount_of(lines[4])] = {"payee": "Nobody Ltd"}
    assert project.run("--ray", joined, exit_code=None)["tables"] == {"orders": {"accepted": 11, "rejected": 1}}
    assert str(os.getpid()) not in project.column("payee").values()


def test_a_number_reaches_a_validator_there_with_every_digit(project, provider, joined):
    project.schema(GERMAN)
    provider.replies(Says(calls=[("Order", f'{{"total": {LONG}}}')]))
    project.run("--ray", joined)
    assert str(project.column("total")["a"]) == LONG


@pytest.mark.parametrize("many", [False, True])
def test_the_embedded_model_answers_as_it_does_here(project, joined, many):
    hub = need(find_spec("mistralrs") and pytest.importorskip("huggingface_hub"), "the `local` extra")
    need(isinstance(hub.try_to_load_from_cache(SMALL_MODEL, "model.safetensors"), str), f"{SMALL_MODEL}, downloaded")
    project.configure(model={"name": f"local:{SMALL_MODEL}", "base_url": None}, many=many)
    project.schema("class Order(BaseModel):\n    vendor: Annotated[str, Verbatim]")
    project.records({"a": "Two boxes from the vendor Acme."})
    assert project.run("--ray", joined)["mode"] == "grammar"
    project.run("--id", "a", "--refresh", "--retry-rejected")
    first = "SELECT answer FROM extract_attempts WHERE id IN (SELECT min(id) FROM extract_attempts GROUP BY run_id)"
    there, here = project.sql(first)
    assert there == here


def test_a_worker_allows_for_ocr_on_a_page_that_the_model_saw(project, provider, joined):
    project.schema("class Order(BaseModel):\n    vendor: Annotated[str, Verbatim]\n")
    project.configure(source={"path": "in", "ocr": False})
    project.write("in/scan.pdf", searchable("2 from Northwlnd\nThank you for your order, which we send next week."))
    provider.script = seeing(lambda seen: {"vendor": "Northwind"})
    project.run("--ray", joined)
    assert project.column("vendor") == {"scan.pdf": "Northwind"}
