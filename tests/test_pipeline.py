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


def test_as_windows_saves_it(project):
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
def test_a_mistake_is_named_with_its_file(project, content, said):
    project.write("orders.toml", content)
    message = project.run(exit_code=2)["message"]
    assert said in message
    assert "orders.toml" in message
    assert "sk-secret" not in message


def test_a_missing_file_points_to_init(project):
    assert "`extract init`" in project.cli("run", "nowhere.toml", exit_code=2).stderr


def test_a_variable_that_is_not_set_is_named(project):
    project.configure(database="postgresql://me:${NO_SUCH_PASSWORD}@127.0.0.1/x")
    assert "`database` uses ${NO_SUCH_PASSWORD}, which is not set" in project.run(exit_code=2)["message"]
