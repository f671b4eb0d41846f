"""Whatever a provider sends, the readers give a result or a failure, and what they give can be stored."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract import Pipeline
from extract.backends.chat.conversation import attempt_of
from extract.backends.chat.mode_ladder import TOP
from extract.backends.chat.parsing import Unusable, answer_in
from extract.backends.chat.prompt import Form, RequestTemplates, record_message, system_prompt
from extract.backends.http.endpoint import Endpoint
from extract.backends.http.failures import Basis, Failure
from extract.backends.http.response_reading import read_response
from extract.backends.http.wire import Call, Feature, Request
from extract.schema.asking.brief import Brief
from extract.text import storable
from tests.support.wire import Says, Seen, render

GOOD = {"vendor": "Acme", "qty": 2}
ODD_JSON = ["null", "true", "[]", "{}", '[["x"]]', '{"type": 1}', '"\\ud800\\u0000"', "-1", "1.5", "NaN", str(2**64)]
ODD_JSON += ["1e99999999999999999999", "9" * 5000, "[" * 500 + "]" * 500]
PIECES = ["<think>", "</think>", "[THINK]", "```json\n", "```", "{", "}", "[", "]", '"', "\\", ":", " so ", "1e999999"]


def with_odd_members(value):
    """JSON text for `value`, in which any member may have been replaced."""
    if isinstance(value, dict):
        members = st.tuples(*(with_odd_members(member).map(f'"{key}":'.__add__) for key, member in value.items()))
        whole = members.map(lambda parts: "{" + ",".join(parts) + "}")
    elif isinstance(value, list):
        whole = st.tuples(*map(with_odd_members, value)).map(lambda parts: "[" + ",".join(parts) + "]")
    else:
        whole = st.just(json.dumps(value))
    return st.integers(0, 9).flatmap(lambda draw: st.sampled_from(ODD_JSON) if draw == 5 else whole)


@pytest.fixture
def brief(project):
    return Brief.load(Pipeline.load(project.file))


@pytest.fixture
def read(project, brief):
    endpoint = Endpoint.of(Pipeline.load(project.file).model)
    template = RequestTemplates(system_prompt).template(Form(brief, TOP, frozenset(Feature), 4096, for_lookups=False))

    def read(status, body, text="2 from Acme"):
        request = Request(template, text, [record_message(text, "", template.mode)])
        result = read_response(endpoint, request, status, body.encode(), {})
        attempt = attempt_of("any", request, result, 0, None)
        assert isinstance(attempt.answer, str)
        assert 0 <= attempt.usage.input + attempt.usage.output < 2**31
        assert not isinstance(result, Failure) or result.message == storable(result.message)[:500]
        return result

    return read


@pytest.mark.exhaustive
@settings(max_examples=150)
@given(data=st.data())
def test_a_reply_with_any_members_is_read_or_is_a_failure(api, read, data):
    seen = Seen(api, {}, {"messages": [{"role": "user", "content": "<record>\nx\n</record>"}]})
    body = render(seen, Says("Here.", [("Order", GOOD)], reasoning="Hm."))
    assert read(200, json.dumps(body)).calls
    read(200, data.draw(with_odd_members(body)))


ERROR = {"error": {"message": "No", "code": 400, "param": "a", "metadata": {"raw": "{}"}}, "detail": [{"loc": ["a"]}]}


@pytest.mark.exhaustive
@settings(max_examples=150)
@given(status=st.integers(200, 599), body=with_odd_members(ERROR) | st.text())
def test_any_error_is_a_failure(read, status, body):
    assert isinstance(read(status, body), Failure)


@pytest.mark.exhaustive
@settings(max_examples=100)
@given(st.lists(st.sampled_from(["invalid_api_key", "context length exceeded", "tool_choice", '"', "{", " "])))
def test_an_echoed_record_explains_no_error(read, words):
    text = "".join(words)
    for body in ({"error": {"message": f"Bad: {text}"}}, {"detail": [{"msg": "Bad", "input": text}]}):
        assert read(400, json.dumps(body), text).basis is Basis.STATUS


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, json.dumps(GOOD)]), max_size=8).map("".join), st.booleans())
def test_the_search_gives_an_object_that_stands_in_the_reply_or_says_why_not(brief, text, is_call):
    with suppress(Unusable):
        found = answer_in([Call("1", "Order", text)] * is_call, "" if is_call else text, brief.schema, lambda: "")
        assert json.dumps(found) in text or (found == {"tags": []} and "[]" in text)
