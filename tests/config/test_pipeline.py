import pytest

from extract import Pipeline

FILE = 'schema = "order.py"\n\n[source]\npath = "input.csv"\n\n[model]\nname = "scripted"\n'


def test_three_keys_are_enough_and_paths_start_at_the_file(project):
    pipeline = Pipeline.load(project.write("deep/tickets.toml", FILE))
    assert (pipeline.table, pipeline.database) == ("tickets", str(project.folder / "deep/extract.db"))
    assert pipeline.source.path == str(project.folder / "deep/input.csv")


def test_a_flags_path_starts_at_the_working_folder(project):
    pipeline = Pipeline.load(project.write("deep/tickets.toml", FILE), input="other.csv", database="sqlite:///other.db")
    assert pipeline.source.path == str(project.folder / "other.csv")
    assert pipeline.database == f"sqlite:///{project.folder / 'other.db'}"


def test_a_pipeline_file_loads_as_windows_saves_it(project):
    clean = Pipeline.load(project.write("a.toml", FILE + 'mode = "tool"'))
    assert Pipeline.load(project.write("a.toml", "\ufeff" + FILE.replace("\n", "\r\n") + 'mode = " Tool"')) == clean


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (FILE + "base_ulr = 'x'", "unknown key `model.base_ulr`. Did you mean `base_url`?"),
        (FILE + "concurrency = 4", "`concurrency` belongs under [run]. Move it there."),
        (FILE + "table = 'x'", "`table` belongs above the first [section]"),
        (
            FILE + "mode = 'json'",
            "`model.mode`: Input should be 'auto', 'tool', 'json_schema', 'json_object' or 'text'",
        ),
        (FILE + "api_key_env = 'sk-secret-123'", "the name of an environment variable"),
        (FILE + "name = 'again'\n", "line 8"),
        (FILE + "[run]\nmax_reject_rate = 20", "`run.max_reject_rate`: Input should be less than or equal to 1"),
        (FILE.replace('name = "scripted"', ""), "`model.name` is missing"),
        (FILE.replace("path =", "query ="), "give either `path`, or both `url` and `query`"),
        (FILE.replace("[source]", "[source]\nencoding = 'ansi'"), "`ansi` is not an encoding"),
        ("table = 'extract_runs'\n" + FILE, "reserved prefix"),
        (FILE.replace('"scripted"', '"local:a/b"') + "base_url = 'http://x'", "the base URL would not be used"),
        (FILE + "split = '9000'", '`model.split`: write "auto", "off", or the most characters'),
        (FILE + "split = true", "`model.split`: write"),
        (FILE + "[fallback]\nname = 'b'", "Write [[fallback]], in double brackets"),
        (FILE + "[[fallback]]\nbase_url = 'http://x'", "`fallback.name` is missing"),
        (
            FILE + "[[fallback]]\nname = 'b'\nbase_ulr = 'x'",
            "unknown key `fallback.base_ulr`. Did you mean `base_url`?",
        ),
        (FILE + "[[fallback]]\nname = 'local:a/b'\nbase_url = 'http://x'", "`fallback.base_url` would not be used"),
        (FILE.encode("utf-16"), "is not UTF-8 text"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_in_a_pipeline_is_named_with_its_file(project, content, said):
    project.write("orders.toml", content)
    message = project.run(exit_code=2)["message"]
    assert said in message
    assert "orders.toml" in message
    assert "sk-secret" not in message


def test_a_missing_pipeline_file_points_to_init(project):
    assert "`extract init`" in project.cli("run", "nowhere.toml", exit_code=2).stderr


def test_a_variable_that_is_not_set_is_named(project):
    project.configure(database="postgresql://me:${NO_SUCH_PASSWORD}@127.0.0.1/x")
    assert "`database` uses ${NO_SUCH_PASSWORD}, which is not set" in project.run(exit_code=2)["message"]


def test_rows_carry_the_expanded_name_of_a_model_and_of_its_fallback(project, provider, monkeypatch):
    monkeypatch.setenv("SIZE", "small")
    monkeypatch.setenv("SECOND", "large\r\n")
    fallback = [{"name": "${SECOND}", "base_url": provider.url}]
    project.configure(model={"name": "our-${SIZE}", "price": {"input": 1, "output": 1}}, fallback=fallback)
    project.records({"a": "easy", "b": "hard"})
    knows = {("our-small", "easy"), ("large", "hard")}
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1 if (seen.body["model"], seen.record) in knows else "?"}
    assert "price" not in project.run()["stderr"]
    assert project.column("_model") == {"a": "our-small", "b": "large"}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("section", ["model", "fallback"])
def test_only_a_command_that_asks_a_model_needs_its_variable(project, provider, section):
    project.records({"a": "2 from Acme", "b": "3 from Acme"})
    project.run()
    named = {"name": "${NO_SUCH_MODEL}"}
    project.configure(**{section: named if section == "model" else [named]})
    for command, *words in (["status"], ["show", "a"], ["export", "-o", "out.csv"], ["forget", "b"]):
        project.cli(command, project.file, *words)
    for command in ("run", "try"):
        refused = project.cli(command, project.file, exit_code=2)
        assert f"`{section}.name` uses ${{NO_SUCH_MODEL}}, which is not set" in refused.stderr
    assert project.run("--model", "scripted")["unchanged"] == 1


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("${EMPTY}", "that variable is empty"),
        ("local:${EMPTY}", "that variable is empty"),
        ("${EMPTY:-small}", "Write a variable as ${NAME}"),
        ("$EMPTY", "Write a variable as ${NAME}"),
    ],
)
def test_a_model_name_that_cannot_be_expanded_is_not_sent(project, provider, monkeypatch, name, said):
    monkeypatch.setenv("EMPTY", "")
    project.configure(model={"name": name, "base_url": None if name.startswith("local") else provider.url})
    assert said in project.run(exit_code=2)["message"]


@pytest.mark.parametrize("written", ["{prefix}${{WHERE}}/x", "${{WHOLE}}"])
def test_a_relative_path_from_a_variable_starts_at_the_pipeline_file(project, monkeypatch, written):
    def model(prefix):
        monkeypatch.setenv("WHERE", "models")
        monkeypatch.setenv("WHOLE", f"{prefix}models/x")
        file = project.write("deep/tickets.toml", FILE.replace("scripted", written.format(prefix=prefix)))
        return Pipeline.load(file).models[0]

    place = project.write("deep/models/x/config.json", "").parent
    assert model("local:").name == f"local:{place}"
    assert (model("learned:").name, model("learned:").learned_file) == ("learned:models/x", place)


def test_a_pipeline_made_in_python_expands_its_model_name(monkeypatch):
    monkeypatch.setenv("SIZE", "small")
    keys = {"schema": "any.py", "table": "any", "source": {"path": "any.csv"}, "model": {"name": "our-${SIZE}"}}
    assert Pipeline.model_validate(keys).model.name == "our-small"
