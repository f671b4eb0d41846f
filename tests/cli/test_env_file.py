"""`extract --env-file`."""

import json
import os
import shlex
from unittest.mock import patch

import pytest

from tests.support.project import ORDER

KEY = "sk-from-the-file"
VARIABLES = f'OPENAI_API_KEY={KEY}\n\n# The model.\nexport SIZE="small" # for now\nOUR_MODEL=scripted-${{SIZE}}\n'


@pytest.fixture(autouse=True)
def _own_environment(project, provider):
    provider.key = KEY
    project.configure(model={"name": "${OUR_MODEL}"})
    with patch.dict(os.environ):
        yield


def run(project, content, *flags, exit_code=0):
    project.write("our.env", content)
    return project.cli("--env-file", "our.env", "run", project.file, *flags, exit_code=exit_code)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_gives_the_key_and_the_model_however_windows_saved_it(project, encoding):
    run(project, VARIABLES.replace("\n", "\r\n").encode(encoding))
    assert project.column("_model") == {"a": "scripted-small"}


def test_the_real_environment_wins_also_inside_a_value(project):
    os.environ.update(SIZE="large", OPENAI_API_KEY=KEY)
    run(project, VARIABLES.replace(KEY, "sk-outdated"))
    assert project.column("_model") == {"a": "scripted-large"}


def test_no_file_is_read_unless_it_is_named(project):
    project.write(".env", VARIABLES)
    assert "${OUR_MODEL}, which is not set" in project.run(exit_code=2)["message"]
    assert "${OUR_MODEL}, which is not set" in run(project, "", exit_code=2).stderr


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f'A=1\n\n\nB="{KEY}\n', "Line 4 of our.env is not NAME=value"),
        (f"A=1\r\nB: {KEY}\r\n", "Line 2 of our.env is not NAME=value"),
        (f"B={KEY}\n".encode("utf-16-le"), "Line 1 of our.env is not NAME=value"),
        (f"B={KEY}é\n".encode("cp1252"), "our.env is not UTF-8 text"),
    ],
)
def test_a_bad_file_stops_the_command_and_is_not_quoted(project, provider, content, said):
    output = run(project, content, exit_code=2).output
    assert said in output
    assert KEY not in output
    assert provider.sent() == []


def test_a_missing_file_and_a_misplaced_flag_are_named(project):
    for path in ("nowhere.env", project.folder, ""):
        assert f"--env-file {path}: " in project.cli("--env-file", path, "status", project.file, exit_code=2).stderr
    assert "before the command" in project.cli("rejects", "import", "--env-file", "our.env", exit_code=2).stderr


def test_a_secret_that_only_the_users_code_reads_never_shows(project):
    project.schema(f"""import os\n{ORDER}
    @field_validator("vendor")
    @classmethod
    def look_up(cls, vendor):
        raise RuntimeError(" ".join(os.environ[name] for name in ("CRM_TOKEN", "CRM", "SIZE")))
""")
    output = run(project, VARIABLES + "CRM_TOKEN=opensesame\nCRM=postgresql://me:swordfish@crm/x\n").output
    output += project.cli("show", project.file, "a").output
    assert "*** postgresql://me:***@crm/x small" in output
    assert [each for each in ("opensesame", "swordfish", KEY) if each in output + project.dump()] == []


def test_a_worker_process_has_the_variables(project):
    project.schema(f"""from contextlib import closing\nfrom extract.sources.worker import Worker\n{ORDER}
    @field_validator("vendor")
    @classmethod
    def ask_a_worker(cls, vendor):
        with closing(Worker(1000, 60)) as worker:
            return worker.call("os:getenv", "SIZE")
""")
    assert json.loads(run(project, VARIABLES, "--json").stdout)["accepted"] == 1
    assert project.column("vendor") == {"a": "small"}


def test_a_suggested_command_names_the_file_too(project):
    suggested = run(project, VARIABLES).stdout.splitlines()[-1].partition(": ")[2]
    assert shlex.split(suggested) == ["extract", "--env-file", "our.env", "show", str(project.file), "a"]


def test_a_suggested_command_names_the_database_too(project):
    said = project.cli("status", project.file, "--database", "other.db").stdout
    assert said.endswith(f"No run yet: extract run {project.file} --database other.db\n")
