"""Measuring whole processes, and a project of sales messages to measure them on."""

import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

THIS_CHECKOUT = Path(__file__).parent.parent
LEAD_SCHEMA = THIS_CHECKOUT / "schemas/lead.py"
LEAD_TEXT = (
    "Hi there, this is Priya Nair from Bluefin. We're moving offices in March and need 40 standing desks. "
    "Could you send pricing to priya@bluefin.example? Our reference is {}."
)


@dataclass(frozen=True)
class Measured:
    stdout: str
    seconds: float
    cpu_seconds: float
    peak_mb: float

    @property
    def summary(self) -> dict:
        return json.loads(self.stdout)


def measure(*command: object) -> Measured:
    started = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {stdout}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(stdout, time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def run_extract(pipeline: Path, *flags: object) -> Measured:
    return measure(sys.executable, "-m", "extract", "run", pipeline, "--json", *flags)


@contextmanager
def compiling_once() -> Iterator[None]:
    """Have processes keep their compiled modules, as an installed package has them, outside any checkout."""
    with tempfile.TemporaryDirectory() as compiled:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", compiled)
        yield


@contextmanager
def no_endpoint() -> Iterator[str]:
    """The URL of a port that is held but not listening, so that a stray request could reach nothing."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@contextmanager
def leads(records: int, base_url: str, model: str = "scripted") -> Iterator[Path]:
    """The pipeline file of a new project, whose records are in leads.csv beside it."""
    with tempfile.TemporaryDirectory() as name:
        with Path(name, "leads.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("id", "text")])
            csv.writer(file).writerows((f"L{number:08d}", LEAD_TEXT.format(number)) for number in range(records))
        pipeline = Path(name, "leads.toml")
        pipeline.write_text(
            f"schema = {json.dumps(str(LEAD_SCHEMA))}\nsource.path = 'leads.csv'\n"
            f"model = {{ name = '{model}', base_url = '{base_url}' }}\n"
        )
        yield pipeline
