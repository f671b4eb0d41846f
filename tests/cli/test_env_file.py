"""`extract --env-file`."""

import json
import os
import shlex
from unittest.mock import patch

import pytest

from extract.config.secrets import is_secret_variable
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


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_env_file_gives_the_key_and_the_model_however_windows_saved_it(project, encoding):
    run(project, VARIABLES.replace("\n", "\r\n").encode(encoding))
    assert project.column("_model") == {"a": "scripted-small"}


def test_a_variable_of_the_shell_wins_over_the_env_file_also_inside_a_value(project):
    os.environ.update(SIZE="large", OPENAI_API_KEY=KEY)
    run(project, VARIABLES.replace(KEY, "sk-outdated"))
    assert project.column("_model") == {"a": "scripted-large"}


def test_a_warning_says_when_an_empty_variable_of_the_shell_wins(project):
    os.environ["OUR_MODEL"] = ""
    said = run(project, VARIABLES, exit_code=2).stderr
    assert "OUR_MODEL is empty in the shell, and that won over its value in our.env" in said
    assert "that variable is empty. Give it a value. The shell's value wins" in said


def test_a_default_lets_a_part_of_a_value_be_empty(project):
    run(project, VARIABLES + "OUR_MODEL=scripted${NO_SIZE:-}\n")
    assert project.column("_model") == {"a": "scripted"}


def test_no_env_file_is_read_unless_it_is_named(project):
    project.write(".env", VARIABLES)
    assert "${OUR_MODEL}, which is not set" in project.run(exit_code=2)["message"]
    assert "${OUR_MODEL}, which is not set" in run(project, "", exit_code=2).stderr
    assert "with --env-file" in project.run(exit_code=2)["message"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f'A=1\n\n\nB="{KEY}\n', "Line 4 of our.env is not NAME=value"),
        (f"A=1\r\nB: {KEY}\r\n", "Line 2 of our.env is not NAME=value"),
        (f"A=\n# Ours.\nOPENAI_BASE_URL:http://x/{KEY}\n", "Line 3 of our.env is not NAME=value"),
        (f"OPENAI_BASE_URL:http://x?key={KEY}\n", "Line 1 of our.env is not NAME=value"),
        (f"{KEY}\n", "Line 1 of our.env is not NAME=value"),
        ("OUR_MODEL\n", "Line 1 of our.env is not NAME=value"),
        (f'$env:FOO="{KEY}"\n', "Line 1 of our.env is not NAME=value"),
        ("STAGE=${NO_STAGE}\nINBOX=memory://box/${STAGE}\n", "Line 2 of our.env uses a variable that is empty"),
        (f"B={KEY}\n".encode("utf-16-le"), "Line 1 of our.env is not NAME=value"),
        (f"B={KEY}é\n".encode("cp1252"), "our.env is not UTF-8 text"),
    ],
)
def test_a_bad_env_file_stops_the_command_and_is_not_quoted(project, provider, content, said):
    output = run(project, content, exit_code=2).output
    assert said in output
    assert KEY not in output
    assert provider.sent() == []


def test_a_missing_env_file_and_a_misplaced_flag_are_named(project):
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
    assert [secret for secret in ("opensesame", "swordfish", KEY) if secret in output + project.dump()] == []


def test_a_variable_that_is_no_secret_is_not_struck_from_the_audit_trail(project):
    project.records({"a": "100000 from Contoso"})
    run(project, VARIABLES + "KEYWORD=Contoso\nMAX_TOKENS=100000\n")
    assert project.column("vendor") == {"a": "Contoso"}
    assert "***" not in project.dump()


def test_a_variable_is_secret_by_its_name_or_by_the_look_of_its_value():
    secret = "PGPASSWORD APIKEY apiKeyProd API_KEYS KEY2 DBPASS MYSQL_PWD AUTHORIZATION SSH_PASSPHRASE SECRET_ID SIG"
    assert [name for name in secret.split() if not is_secret_variable(name, "opensesame")] == []
    settings = "KEYWORD AUTHOR TOKENIZER PASSENGER SECRETARY BYPASS_CACHE MONKEY COUNTRY_CODE"
    assert [name for name in settings.split() if is_secret_variable(name, "Contoso")] == []
    with_numbers = ("MAX_TOKENS", "TOKEN_LIMIT", "DB_PASSWORD")
    assert [name for name in with_numbers if is_secret_variable(name, "100000")] == ["DB_PASSWORD"]
    assert is_secret_variable("KEYWORD", "a1b2c3d4e5f6a7b8c9")


def test_a_worker_process_has_the_variables_of_the_env_file(project):
    project.schema(f"""from contextlib import closing\nfrom extract.sources.reading.worker import Worker\n{ORDER}
    @field_validator("vendor")
    @classmethod
    def ask_a_worker(cls, vendor):
        with closing(Worker(1000, 60)) as worker:
            return worker.call("os:getenv", "SIZE")
""")
    assert json.loads(run(project, VARIABLES, "--json").stdout)["accepted"] == 1
    assert project.column("vendor") == {"a": "small"}


def test_a_suggested_command_repeats_the_env_file_flag(project):
    suggested = run(project, VARIABLES).stdout.splitlines()[-1].partition(": ")[2]
    assert shlex.split(suggested) == ["extract", "--env-file", "our.env", "show", str(project.file), "a"]


def test_a_suggested_command_repeats_the_database_flag(project):
    said = project.cli("status", project.file, "--database", "other.db").stdout
    assert said.endswith(f"No run yet: extract run {project.file} --database other.db\n")
