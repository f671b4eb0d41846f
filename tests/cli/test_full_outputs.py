"""Commands whose stdout, stderr or temporary folder is closed or full."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import need
from tests.support.project import ORDER, orders
from tests.support.sheets import Sheet

CHATTY = (
    ORDER
    + """
    @field_validator("vendor")
    @classmethod
    def tell(cls, vendor):
        print("checking", vendor, flush=True)
        return vendor
"""
)


def shell(line, **options):
    """Run a line in which `extract` is the command."""
    need(Path("/dev/full").exists(), "/dev/full")
    script = f'extract() {{ {shlex.quote(sys.executable)} -m extract "$@"; }}; {line}'
    wrapper = options.pop("wrapper", [])
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    result = subprocess.run([*wrapper, "sh", "-c", script], text=True, check=False, **streams)
    assert "Traceback" not in result.stderr
    return result


def with_a_full_folder(line):
    """In a mount namespace of its own, where `full` is a disk with room for a few bytes, and is TMPDIR."""
    wrapper = ["unshare", "--map-root-user", "--mount"]
    mount = 'mkdir -p full && mount -t tmpfs -o size=4k none full && export TMPDIR="$PWD/full"'
    need(shell(f"{shlex.join(wrapper)} sh -c {shlex.quote(mount)}").returncode == 0, "a mount namespace")
    return shell(f"{mount}; {line}", wrapper=wrapper)


@pytest.fixture
def rejected(project, provider):
    """More rejects than an import stores at once."""
    project.configure(run={"max_attempts": 1})
    project.records(orders(520))
    provider.replies({"vendor": "Acme", "qty": "many"})
    project.run()
    return project


@pytest.mark.exhaustive
def test_a_rejects_import_finishes_though_its_stdout_is_closed(rejected):
    sheet = Sheet(rejected)
    for row in sheet.rows:
        row.update(_action="accept", qty="1")
    sheet.rows[0]["qty"] = "lots"
    sheet.save()
    reader, writer = os.pipe()
    os.close(reader)
    result = shell("extract rejects import orders.toml rejects.csv", stdout=writer)
    os.close(writer)
    assert (len(rejected.rows()), result.returncode, result.stderr) == (519, 3, "")


@pytest.mark.exhaustive
@pytest.mark.parametrize("redirection", ["2>/dev/full", ">&- 2>&-"])
def test_a_run_needs_no_stderr_even_if_its_validators_print(project, redirection):
    project.schema(CHATTY)
    assert shell(f"extract run orders.toml {redirection}").returncode == 0
    assert project.column("vendor") == {"a": "Acme"}


@pytest.mark.exhaustive
def test_a_run_that_cannot_write_to_stdout_exits_1_and_keeps_its_work(project):
    result = shell("extract run orders.toml --json >/dev/full")
    assert (result.returncode, project.column("qty")) == (1, {"a": 2})
    assert "Cannot write to stdout: No space left on device" in result.stderr


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("line", "code"), [("--help >/dev/full", 1), ("run absent.toml 2>/dev/full", 2)])
def test_a_command_with_a_full_stdout_or_stderr_has_the_right_exit_code(line, code):
    assert shell(f"extract {line}").returncode == code


@pytest.mark.program
def test_an_export_of_rejects_and_a_run_work_with_a_full_temporary_folder(project, provider):
    project.configure(run={"max_attempts": 1})
    provider.replies({"vendor": "Acme", "qty": "many", "note": "long " * 4000})
    project.records(orders(20))
    project.run()
    project.schema(ORDER.replace("qty: int", ""))
    result = with_a_full_folder("extract rejects export orders.toml -o rejects.xlsx && extract run orders.toml")
    assert (result.returncode, len(project.rows())) == (0, 20), result.stderr


@pytest.mark.program
def test_a_rejects_import_names_a_full_temporary_folder(project):
    project.run()
    project.write("large.csv", "_review,_action,note\n" + f"r-000001,accept,{'long ' * 4000}\n" * 200)
    result = with_a_full_folder("extract rejects import orders.toml large.csv")
    assert (result.returncode, "Point TMPDIR at a disk with room" in result.stderr) == (1, True)


@pytest.mark.program
@pytest.mark.parametrize("line", ["rejects export orders.toml -o full/a.xlsx", "export orders.toml -o full/a.parquet"])
def test_an_output_file_on_a_full_disk_is_an_error_and_leaves_nothing(project, line):
    project.run()
    result = with_a_full_folder(f"extract {line}; ls -A full")
    assert ("No space left on device" in result.stderr, result.stdout) == (True, "")
