"""What a plain run loads. Imports are most of a short run's CPU, which benchmarks/one_record.py measures."""

import json
import subprocess
import sys

NOT_FOR_A_PLAIN_RUN = [
    *("openai", "httpx2", "polars", "pyarrow", "narwhals", "numpy", "ray", "alembic", "tqdm", "lxml", "jinja2"),
    *("fsspec", "jsonschema", "genai_prices", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.mysql"),
    *("extract.runner.ray", "extract.runner.batch", "extract.backends.batch"),
    *("extract.backends.learned", "extract.backends.embedded", "extract.commands", "extract.review", "extract.frames"),
    *("extract.store.review", "multiprocessing"),
]
_RUN_AND_LIST = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from extract.cli import main
main()
"""


def test_a_plain_run_loads_nothing_that_only_other_runs_need(project):
    for count in (1, 2):
        project.records({f"r{number}": f"{number} from Acme" for number in range(count)})
        command = [sys.executable, "-c", _RUN_AND_LIST, "run", project.file, "--json"]
        summary, modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        assert json.loads(summary)["accepted"] == 1
        assert "aiohttp" in modules.split()
        assert [name for name in NOT_FOR_A_PLAIN_RUN if name in modules.split()] == []
