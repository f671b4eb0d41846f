"""The ONNX Runtime engine: its arithmetic is the model's, and its short cuts change no answer."""

import json
import os
from importlib.util import find_spec

import pytest

from extract.backends.embedded import transport
from extract.backends.embedded.engine import folder_of
from extract.backends.embedded.mistralrs_engine import MistralrsEngine
from tests.support.needs import need

try:
    import numpy as np

    from extract.backends.embedded.llama import engine, graph, network, writing
    from extract.config import limits
except ImportError:
    engine = None

pytestmark = pytest.mark.usefixtures("one_thread")
GRAMMAR = r"""start: "name: " VALUE "\ncity: " VALUE
VALUE: /"[^"\n]*"/"""
TEXTS = ["Maria Keller-Brandt lives in Zurich.", "Zoë Li moved to São Paulo 椅子.", "Greetings from Leeds, says Tom."]


def messages(text, system="Extract the name and the city."):
    return [
        {"role": "system", "content": system},
        {"role": "user", "content": "Omar Haddad lives in Cairo."},
        {"role": "assistant", "content": 'name: "Omar Haddad"\ncity: "Cairo"'},
        {"role": "user", "content": text},
    ]


def answers(loaded, texts=TEXTS):
    return [loaded.complete(messages(text), GRAMMAR, 40).text for text in texts]


@pytest.fixture(scope="module", autouse=True)
def extra():
    need(engine and find_spec("mistralrs"), "the `local` extra")


@pytest.fixture(scope="module")
def folder():
    return folder_of("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="module")
def llama(folder):
    return transport.load_model(folder)


@pytest.fixture
def passes(monkeypatch):
    """How many tokens each pass through the network read."""
    counts, scores = [], network.Network.scores

    def counted(self, cache, tokens, wanted):
        counts.append(len(tokens))
        return scores(self, cache, tokens, wanted)

    monkeypatch.setattr(network.Network, "scores", counted)
    return counts


@pytest.mark.model
def test_onnx_runtime_answers_as_mistralrs_does(llama, folder):
    assert isinstance(llama, engine.LlamaEngine)
    ours, theirs = (loaded.complete(messages(TEXTS[0]), GRAMMAR, 40) for loaded in (llama, MistralrsEngine(folder)))
    assert (ours.text, ours.usage.input) == (theirs.text, theirs.usage.input)


@pytest.mark.model
def test_guesses_save_passes_and_change_no_answer(llama, passes, monkeypatch):
    answers(llama, TEXTS[:1])
    passes.clear()
    guessed, with_guesses = answers(llama), len(passes)
    passes.clear()
    monkeypatch.setattr(writing, "_MOST_GUESSED", 0)
    assert answers(llama) == guessed
    assert with_guesses < len(passes)


@pytest.mark.model
def test_an_answer_does_not_depend_on_the_records_before_it(llama):
    forwards = answers(llama)
    llama.complete(messages("A long one. " * 150), GRAMMAR, 5)
    assert answers(llama, TEXTS[::-1]) == forwards[::-1]


@pytest.mark.model
def test_each_opening_is_read_once_while_there_is_room(llama, passes, monkeypatch):
    def is_read(word):
        passes.clear()
        llama.complete(messages("Al", system=f"{word} " * 100), GRAMMAR, 1)
        return sum(passes) > 100

    assert [is_read(word) for word in ("one", "two", "one", "two")] == [True, True, False, False]
    monkeypatch.setattr(engine, "_MOST_IDLE_BYTES", 0)
    assert [is_read(word) for word in ("two", "one", "two")] == [False, True, True]


@pytest.mark.model
def test_no_limit_is_passed_by_forced_or_guessed_tokens(llama):
    whole = llama.complete(messages(TEXTS[0]), GRAMMAR, 40)
    for limit in range(1, whole.usage.output + 1):
        cut = llama.complete(messages(TEXTS[0]), GRAMMAR, limit)
        assert (cut.usage.output, cut.is_whole) == (limit, cut.text == whole.text)


@pytest.mark.model
def test_an_answer_that_could_go_on_ends_without_the_end_token(llama):
    answer = llama.complete(messages(TEXTS[0]), f"{GRAMMAR} /x*/", 40)
    assert (answer.is_whole, answer.text) == (True, *answers(llama, TEXTS[:1]))


@pytest.mark.model
def test_a_bad_grammar_is_refused(llama):
    with pytest.raises(ValueError, match="missing"):
        llama.complete(messages("Al"), "start: missing", 40)


@pytest.mark.model
def test_eight_bits_give_the_same_plain_answer(llama, folder, monkeypatch):
    monkeypatch.setattr(graph, "EIGHT_BITS_FROM", 0)
    assert answers(engine.LlamaEngine(folder), TEXTS[:1]) == answers(llama, TEXTS[:1])


def test_a_quantised_weight_is_within_half_a_step():
    matrix = np.random.default_rng(0).normal(size=(300, 64)).astype(np.float32)
    matrix[7] = 0
    values, scales = graph.quantised(matrix)
    errors = np.abs((values - 128.0) * scales[..., None] - matrix.reshape(values.shape))
    assert (errors <= 0.501 * scales[..., None]).all()


@pytest.mark.model
@pytest.mark.parametrize(
    "change", [{"architectures": ["Qwen2ForCausalLM"]}, {"rope_scaling": {"rope_type": "llama3"}}, {"mlp_bias": True}]
)
def test_any_other_architecture_goes_to_mistralrs(folder, tmp_path, monkeypatch, change):
    for file in folder.iterdir():
        if file.name != "config.json":
            (tmp_path / file.name).symlink_to(file)
    (tmp_path / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_bytes()) | change))
    monkeypatch.setattr(transport, "MistralrsEngine", lambda folder: "mistralrs")
    assert transport.load_model(tmp_path) == "mistralrs"


@pytest.mark.parametrize(
    ("quota", "pinned", "limit"), [("max 100000", 8, None), ("150000 100000", 8, 2), ("max 100000", 3, 3)]
)
def test_a_container_gets_no_more_threads_than_it_has_cores(tmp_path, monkeypatch, quota, pinned, limit):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(limits, "_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(pinned)), raising=False)
    assert limits.core_limit() == limit


def test_the_runtime_is_told_to_send_no_usage_events():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
