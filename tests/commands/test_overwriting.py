"""No command writes over a file that the pipeline depends on."""

import pytest

from tests.support.sheets import Sheet, answering

RECORDS = "id,text\na,2 from Acme\n"
COMMANDS = {"export": ".csv", "rejects export": ".csv", "report": ".html"}


def refusal(project, command, target, pipeline=None):
    path = project.folder / target
    before = path.exists() and path.read_bytes()
    said = project.cli(*command.split(), pipeline or project.file, "-o", target, exit_code=2).stderr
    assert (path.exists() and path.read_bytes()) == before
    return said


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("command", ["export", "rejects export"])
@pytest.mark.parametrize("source", ["in", "in/*/*.CSV", "in/**/*.csv", "in/d*", "linked", "links", "links/b.csv"])
def test_an_input_is_not_written_over_by_any_path_that_leads_to_it(project, command, source):
    file = project.write("in/day/a.csv", RECORDS)
    (project.folder / "linked").symlink_to("in")
    (project.folder / "links").mkdir()
    (project.folder / "links/b.csv").symlink_to(file)
    project.configure(source={"path": source})
    project.run()
    for target in ("in/day/a.csv", "links/../linked/day/a.csv", "links/b.csv", file):
        assert "is this pipeline's input" in refusal(project, command, target)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("command", ["export", "rejects export"])
@pytest.mark.parametrize(
    ("source", "refused", "allowed"),
    [
        ("in", "in/day/out.csv", "in/.old/out.csv"),
        ("in/**/*.csv", "in/out.csv", "out.csv"),
        ("in/day/a*.csv", "in/day/all.csv", "in/day/out.csv"),
        ("in/d*", "in/day/out.csv", "in/out.csv"),
        ("*.csv", "out.csv", "in/out.csv"),
    ],
)
def test_an_output_does_not_become_the_next_nights_input(project, command, source, refused, allowed):
    project.write("in/day/a.csv", RECORDS)
    (project.folder / "in/.old").mkdir()
    project.configure(source={"path": source})
    project.run()
    assert "would read it as input" in refusal(project, command, refused)
    for _ in range(2):
        project.cli(*command.split(), project.file, "-o", allowed)
        project.cli("report", project.file, "-o", "in/day/report.html")


def test_a_report_among_the_input_is_not_paid_for_and_replaces_no_page(project, provider):
    project.write("in/order.html", "<p>2 from Acme</p>")
    project.configure(source={"path": "in"})
    project.run()
    project.cli("report", project.file, "-o", "in/report.html")
    assert project.run()["skipped"] == 1
    assert provider.sent() == ["2 from Acme"]
    assert "is this pipeline's input" in refusal(project, "report", "in/order.html")


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "said"),
    [("orders.toml", "pipeline file"), ("order.py", "schema"), ("shots.jsonl", "examples"), ("extract.db", "database")],
)
def test_the_pipeline_file_its_schema_examples_and_database_are_not_written_over(project, command, name, said):
    project.write("shots.jsonl", '{"text": "1 from Elm", "gold": {"vendor": "Elm", "qty": 1}}\n')
    project.configure(schema="order.py:Order", examples="shots.jsonl")
    project.run()
    target = (project.folder / name).rename(project.folder / f"real{COMMANDS[command]}")
    (project.folder / name).symlink_to(target)
    assert said in refusal(project, command, target)


def test_a_rejects_file_with_a_reviewers_decisions_is_not_written_over(project, provider):
    answering(project, provider, {"a": {"vendor": "Acme", "qty": "many"}})
    Sheet(project).accept("a", qty="3").save()
    assert "a reviewer's decisions" in refusal(project, "export", "rejects.csv")


def test_init_writes_through_no_link(project):
    (project.folder / "new/pipelines").mkdir(parents=True)
    (project.folder / "new/pipelines/leads.toml").symlink_to(project.folder / "elsewhere.toml")
    project.cli("init", "new")
    assert not (project.folder / "elsewhere.toml").exists()
