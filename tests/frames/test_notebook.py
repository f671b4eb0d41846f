"""`apply` in a real Jupyter kernel."""

import os
import threading
from textwrap import dedent

import pytest
from jupyter_client.manager import start_new_kernel

from tests.support.frames import NO_CREDIT, answers_only
from tests.support.needs import ROOT
from tests.support.provider import order_in

CLASS = """
from decimal import Decimal
from pydantic import BaseModel, field_validator
MOST = {most}
class Order(BaseModel):
    vendor: str
    qty: Decimal
    @field_validator("qty")
    def few(cls, value):
        assert value <= MOST
        return value
"""


class Notebook:
    def __init__(self, folder, url):
        places = dict.fromkeys(("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(folder / "jupyter"))
        env = os.environ | places | {"OPENAI_BASE_URL": url, "PYTHONPATH": str(ROOT)}
        self.manager, self.client = start_new_kernel(env=env, cwd=str(folder))

    def run(self, cell, watch=lambda text: None):
        """Returns the cell's value as it is shown, or its exception's name. `printed` is then its stderr."""
        shown, self.printed = [], ""

        def take(message):
            content = message["content"]
            if message["msg_type"] == "stream":
                self.printed += content["text"]
                watch(self.printed)
            shown.append(content.get("ename") or content.get("data", {}).get("text/plain", ""))

        self.client.execute_interactive(dedent(cell), output_hook=take, timeout=120)
        return "".join(shown)


@pytest.fixture
def notebook(tmp_path, provider):
    opened = Notebook(tmp_path, provider.url)
    yield opened
    opened.client.stop_channels()
    opened.manager.shutdown_kernel(now=True)


@pytest.mark.exhaustive
def test_a_notebook_gets_typed_rows_and_an_interrupt_loses_none(notebook, provider):
    for library in ("polars", "pandas"):
        shown = notebook.run(f"""
            import decimal, extract, pydantic, {library}
            class Order(pydantic.BaseModel): vendor: str; qty: decimal.Decimal
            data = {library}.DataFrame({{"n": [1, 2], "body": ["2 from Acme", "3 from Bolt"]}})
            result = extract.apply(data, Order, model="any", text="body")
            result.rows.rows()
        """)
        assert shown == "[(1, '2 from Acme', 'Acme', Decimal('2')),\n (2, '3 from Bolt', 'Bolt', Decimal('3'))]"
        assert "Warning" not in notebook.printed

    def interrupted(cell):
        """The kernel is interrupted once the bar shows three answers. The fourth comes a little later."""
        pressed = threading.Event()

        def watch(printed):
            if "Extracting" in printed and "3/9" in printed and not pressed.is_set():
                notebook.manager.interrupt_kernel()
                pressed.set()

        provider.sent()
        answers_only(provider, 3, lambda: provider.closing.wait(60) and NO_CREDIT)
        shown = notebook.run(cell, watch)
        provider.sent()
        provider.script = order_in
        assert "The result has 3 rows, and 6 pending" in notebook.printed
        return shown

    arguments = '[f"{n} from Acme" for n in range(9)], Order, model="any", concurrency=1'
    assert interrupted(f"result = extract.apply({arguments})") == ""
    assert notebook.run("result") == "<Result: 3 rows, 6 rejects, interrupted>"
    assert notebook.run(f"extract.apply({arguments})") == "<Result: 9 rows, 0 rejects, finished>"
    assert len(provider.sent()) == 6

    assert interrupted(f"result = await extract.apply_async({arguments})") == "CancelledError"
    assert "with limit=0" in notebook.printed
    assert notebook.run(f"await extract.apply_async({arguments}, limit=0)") == "<Result: 3 rows, 6 rejects, limit>"
    assert provider.sent() == []


@pytest.mark.exhaustive
def test_a_class_in_a_cell_has_the_fingerprint_of_the_same_class_in_a_file(notebook, provider, project):
    project.write("order.py", CLASS.format(most=5))
    project.records({"a": "2 from Acme", "b": "4 from Acme"})
    project.run()
    provider.sent()
    call = """
        result = extract.apply(pl.read_csv("input.csv"), Order, model="any", database="extract.db", table="orders")
        result.summary.stale, result.rows["id"].to_list(), result.rejects["_reason"].to_list()
    """
    notebook.run("import extract, polars as pl\n%time value = vendor = 1\nqty = value = 2")
    notebook.run("this is no Python (")
    notebook.run(CLASS.format(most=5))
    assert notebook.run(call) == "(0, ['a', 'b'], [])"
    notebook.run(CLASS.format(most=3))
    assert notebook.run(call) == "(2, ['a'], ['stale'])"
    assert "2 stored answers came from an earlier class" in notebook.printed
    notebook.run(CLASS.format(most=5) + "# Back as it was.")
    assert notebook.run(call) == "(0, ['a', 'b'], [])"
    assert provider.sent() == []
