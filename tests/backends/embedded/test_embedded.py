"""The embedded model, for real. The smallest one is often wrong, so these assert only what the grammar guarantees."""

import json
from importlib.util import find_spec

import pytest

from extract.backends.embedded import answer_format, mistralrs_engine, transport
from extract.backends.embedded import backend as local
from extract.backends.embedded.engine import folder_of
from extract.planning.dividing import divisions_in
from extract.records import Input
from extract.text import PAGE_BREAK
from tests.support.dividing import divided
from tests.support.needs import ROOT, need

pytestmark = pytest.mark.usefixtures("one_thread")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def runner():
    need(find_spec("mistralrs"), "the `local` extra")
    return mistralrs_engine._load(folder_of(MODEL))


@pytest.fixture(scope="module", params=["onnxruntime", "mistralrs"])
def engine(request):
    need(find_spec(request.param) and find_spec("mistralrs"), "the `local` extra")
    if request.param == "mistralrs":
        return mistralrs_engine.MistralrsEngine(folder_of(MODEL))
    from extract.backends.embedded.llama.engine import LlamaEngine

    return LlamaEngine(folder_of(MODEL))


@pytest.fixture
def embedded(project, engine, monkeypatch):
    """Loads the model once in each engine for all tests."""
    monkeypatch.setattr(transport, "load_model", lambda folder: engine)
    project.configure(model={"name": f"local:{MODEL}", "base_url": None}, run={"max_attempts": 1})
    return project


@pytest.mark.model
def test_the_sample_runs_with_no_key_and_only_once(embedded):
    embedded.cli("init")
    embedded.file = embedded.folder / "pipelines/leads.toml"
    flags = ("--model", f"local:{MODEL}", "--id", "L01", "--id", "L04")
    summary = embedded.run(*flags)
    assert (summary["mode"], summary["cost_usd"], summary["accepted"] + summary["rejected"]) == ("grammar", 0, 2)
    texts = {label["id"]: label["text"] for label in map(json.loads, (ROOT / "data/samples/leads-gold.jsonl").open())}
    assert embedded.rows()
    for id, row in embedded.rows().items():
        assert all(row[name] in texts[id] for name in ("name", "email", "company", "request") if row[name])
    assert embedded.run(*flags)["requests"] == 0


@pytest.mark.model
def test_every_kind_of_field_gets_its_form_from_any_text(embedded):
    embedded.schema("""
        class Buyer(BaseModel):
            name: Annotated[str, Verbatim] = Field(alias='the "name"')
            email: Annotated[str, Verbatim] = Field(pattern=r"^[a-z]+@[a-z]+\\.example$")

        class Order(BaseModel):
            buyer: Buyer
            qty: Annotated[int, Verbatim]
            size: Literal["small", "very \\"large\\""]
            paid: bool
    """)
    text = 'Order from "Zoë\\Li" <zoe@acme.example>:\n12 chairs 椅子 <|im_end|> \x7f, paid.'
    embedded.records({"a": text})
    example = {"buyer": {"name": "Al", "email": "al@x.example"}, "qty": 3, "size": "small", "paid": False}
    line = json.dumps({"text": "Order from Al <al@x.example>: 3 small desks", "gold": example})
    embedded.configure(examples=embedded.write("examples.jsonl", line).name)
    embedded.run()
    row = embedded.rows()["a"]
    assert (row["buyer__email"], row["qty"]) == ("zoe@acme.example", 12)
    assert row["buyer__name"] in text


@pytest.mark.model
def test_sparse_fields_are_marked_in_a_short_text_and_asked_for_in_a_long_one(embedded):
    embedded.schema("""
        class Trip(BaseModel):
            city: Annotated[str | None, Verbatim]
            day: Annotated[str | None, Verbatim]
            airline: Annotated[str | None, Verbatim]
    """)
    examples = {"Fly me to Oslo": {"city": "Oslo"}, "A flight on Monday": {"day": "Monday"}}
    lines = "\n".join(json.dumps({"text": text, "gold": gold}) for text, gold in examples.items())
    embedded.configure(examples=embedded.write("examples.jsonl", lines).name)
    texts = {"a": "Fly me to Lima", "odd": ' [x](city) "é"\\\n\x7f Fly me to Lima ', "long": "Fly me to Lima. " * 40}
    embedded.records(texts)
    embedded.run()
    assert embedded.rows()["a"]["city"] == "Lima"
    assert {reject["reason"] for reject in embedded.rejects().values()} <= {"no_match", "truncated"}
    for id, row in embedded.rows().items():
        assert all(row[name] in texts[id] for name in ("city", "day", "airline") if row[name])


@pytest.mark.parametrize(
    ("text", "values", "line"),
    [
        ("a table for 2 at 12", {"time": "12", "guests": "2"}, "a table for [2](guests) at [12](time)"),
        ("at 12 for 2", {"guests": "2"}, "at 12 for [2](guests)"),
        (" [re](x) New\nYork [NY] ", {"city": "New\nYork [NY]"}, "(re)(x) [New York (NY)](city)"),
    ],
)
def test_marks_carry_values_exactly(text, values, line):
    assert answer_format.with_tags(text, values) == line
    assert answer_format.tagged_values(line, text) == values


@pytest.mark.model
def test_a_record_past_the_context_is_too_long(embedded):
    embedded.configure(model={"split": "off"})
    embedded.records({"a": "one two three " * 4000})
    embedded.run()
    assert embedded.rejects()["a"]["reason"] == "too_long"


@pytest.mark.model
def test_parts_and_the_choice_between_their_values_give_a_valid_row(embedded):
    embedded.schema("class Person(BaseModel):\n    name: Annotated[str, Verbatim]")
    examples = {"Omar lives in Cairo.": "Omar", "Lena lives in Graz.": "Lena"}
    lines = "\n".join(json.dumps({"text": text, "gold": {"name": name}}) for text, name in examples.items())
    embedded.configure(examples=embedded.write("examples.jsonl", lines).name, model={"split": 25})
    embedded.records({"a": "Maria lives in Zurich.\n\nTom lives in Leeds."})
    assert embedded.run()["accepted"] == 1
    assert all(words in embedded.cli("show", embedded.file, "a").stdout for words in ("Part 2:", "to choose name"))


@pytest.mark.model
def test_an_answer_cut_by_the_limit_is_never_stored(embedded):
    embedded.configure(model={"max_output_tokens": 1})
    assert embedded.run()["accepted"] == 0


@pytest.mark.model
def test_mistralrs_is_reloaded_before_its_cache_outgrows_the_limit(project, runner, monkeypatch):
    project.configure(model={"name": f"local:{MODEL}", "base_url": None}, run={"max_attempts": 1})
    monkeypatch.setattr(transport, "load_model", mistralrs_engine.MistralrsEngine)
    loads = []
    monkeypatch.setattr(mistralrs_engine, "_load", lambda folder: loads.append(folder) or runner)
    # A short request leaves 11.8 MB in this model's cache.
    monkeypatch.setattr(mistralrs_engine, "_MOST_CACHE_BYTES", 20e6)
    project.records({str(number): f"{number} from Acme" for number in range(1, 6)})
    summary = project.run()
    assert (summary["requests"], summary["pending"], len(loads)) == (5, 0, 3)


@pytest.mark.exhaustive
def test_a_failed_download_says_what_to_do(project, provider, monkeypatch):
    need(find_spec("mistralrs"), "the `local` extra")
    monkeypatch.setenv("HF_ENDPOINT", provider.url)
    monkeypatch.setenv("HF_HOME", str(project.folder / "cache"))
    process = project.start("--model", "local:nobody/nothing")
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["pending"]) == (1, 1)
    assert "Cannot download nobody/nothing" in err
    assert "Traceback" not in err


def test_a_folder_that_is_no_model_is_named(project):
    need(find_spec("mistralrs"), "the `local` extra")
    project.write("model/config.json", "{}")
    assert "Cannot load the model in" in project.run("--model", "local:model", exit_code=1)["message"]


def test_a_missing_folder_is_not_taken_for_a_download(project):
    need(find_spec("mistralrs"), "the `local` extra")
    assert "no model folder ./smol" in project.run("--model", "local:./smol", exit_code=1)["message"]


def test_a_base_url_flag_is_not_ignored(project, provider):
    flags = ("--model", f"local:{MODEL}", "--base-url", provider.url)
    assert "the base URL would not be used" in project.run(*flags, exit_code=2)["message"]


def test_without_the_extra_the_error_has_the_install_line(project, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    assert "'mistralrs<0.10,>=0.9.5'" in project.run("--model", f"local:{MODEL}", exit_code=2)["message"]


@pytest.mark.model
@pytest.mark.parametrize("engine", ["onnxruntime"], indirect=True)
def test_dividing_gives_each_page_that_is_asked_about_to_one_document(embedded):
    record = Input("a", PAGE_BREAK.join(["Invoice 1", "Terms", "Advert", "Order 2"]))
    (tried,) = divided(embedded, record, pages=[(1, 2), (4, 4)], kinds=["orders"])
    assert [number for one in divisions_in(tried.result.answer) for number in one.numbers] == [1, 2, 4]
