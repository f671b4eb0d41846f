"""A field that is out of the schema keeps its stored value, also where the schema forbids other keys."""

from tests.support.tickets import correct, order_with, reads_what_is_asked

CLOSED = 'model_config = ConfigDict(extra="forbid")'


def put_back_and_rebuild(project):
    project.schema(order_with(CLOSED, "qty: int", "city: str"))
    project.sql("DROP TABLE orders")
    return project.run()


def test_an_import_keeps_the_value_of_a_removed_field(project, provider):
    provider.script = reads_what_is_asked
    project.schema(order_with(CLOSED, "qty: int", "city: str"))
    project.records({"a": "qty=1 city=Oslo"})
    project.run()
    project.schema(order_with(CLOSED, "qty: int"))
    correct(project, {"a": {"qty": "5"}})
    assert put_back_and_rebuild(project)["requests"] == 0
    assert (project.column("qty"), project.column("city")) == ({"a": 5}, {"a": "Oslo"})


def test_a_reject_that_passes_while_a_field_is_removed_keeps_its_value_and_no_made_up_key(project, provider):
    provider.script = lambda seen: {"qty": 1, "city": "Oslo", "made_up": 1}
    project.configure(run={"max_attempts": 1})
    project.schema(order_with(CLOSED, "qty: int = Field(gt=1)", "city: str"))
    project.run()
    project.schema(order_with(CLOSED, "qty: int"))
    project.run()
    assert project.sql("SELECT answer FROM extract_rows") == [{"answer": '{"qty": 1, "city": "Oslo"}'}]
    put_back_and_rebuild(project)
    assert project.column("city") == {"a": "Oslo"}
