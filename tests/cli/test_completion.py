"""Tab completion, as the manual sets it up."""

import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from extract.cli import main
from tests.docs.cli_reference import OPENING
from tests.support.needs import need

COMPLETED = {
    "extract rej\tim\t--dr\t": "extract rejects import --dry-run",
    "extract --env-file our.e\trun orders.t\t": "extract --env-file our.env run orders.toml",
    "extract export orders.toml -o deep\t\t": "extract export orders.toml -o deep/old\\ rows.csv",
}


@pytest.mark.program
def test_bash_completes_commands_flags_and_files(project):
    project.write("our.env", "")
    project.write("deep/old rows.csv", "")
    set_up = re.search(r"```text\n(.*?)```", OPENING, re.DOTALL)[1]
    # Ctrl-A goes to the start of the line, where a # keeps it from being run.
    typed = "".join(f"{line}\x01#\n" for line in COMPLETED)
    keyboard, terminal = pty.openpty()
    environment = {"HOME": str(project.folder), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    bash = need(shutil.which("bash"), "bash")
    os.write(keyboard, f"{set_up}. ~/.bashrc\n{typed}history -w typed.txt; exit\n".encode())
    streams = {"stdin": terminal, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([bash, "--norc", "-i"], env=os.environ | environment, start_new_session=True, timeout=60, **streams)
    os.close(keyboard)
    os.close(terminal)
    history = Path("typed.txt").read_text().splitlines()
    assert [line[1:].strip() for line in history if line.startswith("#")] == list(COMPLETED.values())


def parameters_of(command):
    yield from command.params
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from parameters_of(command.get_command(context, name))


def test_whatever_takes_a_file_completes_its_name():
    context = click.Context(main)
    takes_one = [
        parameter
        for parameter in parameters_of(main)
        if re.search("FILE|PIPELINE|PATH|DIR", parameter.make_metavar(context))
    ]
    assert {item.type for parameter in takes_one for item in parameter.shell_complete(context, "")} == {"file", "dir"}
    assert [parameter.name for parameter in takes_one if not parameter.shell_complete(context, "")] == []


def test_completing_imports_no_heavy_package():
    asked = {"_EXTRACT_COMPLETE": "bash_complete", "COMP_WORDS": "extract ", "COMP_CWORD": "1"}
    command = [sys.executable, "-X", "importtime", "-c", "from extract.cli import main; main(prog_name='extract')"]
    result = subprocess.run(command, env=os.environ | asked, capture_output=True, text=True, check=True)
    assert "plain,export" in result.stdout
    assert re.findall(r"(?m)\| +(pydantic|sqlalchemy|polars|aiohttp|dotenv)$", result.stderr) == []
