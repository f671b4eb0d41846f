"""Servers with a small context: those that count the output limit against it, and those that cut in silence."""

import random
import re

import pytest

from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import Says, error

FILLER = "Nothing of note happened on that day. "

# How each server words a prompt and an output limit that do not fit together.
TOGETHER = {
    "vllm total": "This model's maximum context length is {context} tokens. However, you requested {total} tokens "
    "({prompt} in the messages, {cap} in the completion). Please reduce the length of the messages or completion.",
    "vllm": "'max_tokens' or 'max_completion_tokens' is too large: {cap}. This model's maximum context length is "
    "{context} tokens and your request has {prompt} input tokens ({cap} > {context} - {prompt}).",
    "vllm room": "This model's maximum context length is {room} tokens. However, your request has {prompt} input "
    "tokens. Please reduce the length of the input messages.",
    "vllm least": "This model's maximum context length is {context} tokens. However, you requested {cap} output tokens "
    "and your prompt contains at least {over} input tokens, for a total of at least {past} tokens.",
    "tgi": "Input validation error: `inputs` tokens + `max_new_tokens` must be <= {context}. "
    "Given: {prompt} `inputs` tokens and {cap} `max_new_tokens`",
    "sglang": "Requested token count exceeds the model's maximum context length of {context} tokens. You requested a "
    "total of {total} tokens: {prompt} tokens from the input messages and {cap} tokens for the completion.",
    "anthropic": "input length and `max_tokens` exceed context limit: {prompt} + {cap} > {context}",
    "unknown words": "Die Anfrage passt nicht.",
}


def counting_together(wording, context, script=order_in):
    def answer(seen):
        prompt, cap, room = seen.tokens, seen.cap, context - seen.cap
        if prompt <= room:
            return script(seen)
        if room < 0 and wording in ("vllm room", "vllm least"):
            return error(400, f"max_tokens={cap} cannot be greater than max_model_len=max_total_tokens={context}.")
        numbers = {"prompt": prompt, "cap": cap, "total": prompt + cap, "room": room, "over": room + 1}
        return error(400, TOGETHER[wording].format(context=context, past=context + 1, **numbers))

    return answer


def a_long_answer(seen):
    """It needs 1,000 tokens, but for the long record."""
    if seen.cap < 1000 and FILLER not in seen.record:
        return Says(calls=[("Order", '{"vendor": "Ac')], finish="length", output_tokens=seen.cap)
    return order_in(seen)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("place", ["a-first", "r0003-later"])
@pytest.mark.parametrize("wording", TOGETHER)
def test_one_long_record_does_not_shrink_the_others_output_limit(project, provider, wording, place):
    provider.script = counting_together(wording, 8192, a_long_answer)
    project.configure(run={"concurrency": 1})
    project.records(dict(sorted((orders(6) | {place: "7 from Birch. " + FILLER * 780}).items())))
    assert project.run()["accepted"] == 7
    assert {seen.cap for seen in provider.requests if "Acme" in seen.record} == {4096}


def test_a_long_record_gets_the_room_that_is_left_and_stays_whole(project, provider):
    provider.context = 8192
    project.configure(model={"split": "off"})
    project.records({"a": "7 from Birch. " + FILLER * 780})
    assert project.run()["accepted"] == 1
    refused, answered = provider.requests
    assert answered.cap == 8192 - refused.tokens


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("context", [4096, 2048])
@pytest.mark.parametrize("wording", TOGETHER)
def test_default_settings_work_in_a_small_context(project, provider, wording, context):
    provider.script = counting_together(wording, context)
    project.records(orders(10))
    summary = project.run()
    assert (summary["accepted"], summary["mode"]) == (10, "tool")
    assert summary["requests"] <= 30


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "prompt too long; exceeded max context length by 9 tokens"),
        error(400, "Messages have too much in them", type="too_many_prompt_tokens"),
        error(400, "prompt is longer than the context length"),
        error(400, "Input tokens exceed the configured limit of 272000 tokens."),
        error(400, "Der Text ist zu lang."),
    ],
    ids=lambda refusal: refusal.body["error"]["message"][:30],
)
def test_too_long_in_any_words_is_split(project, provider, refusal):
    provider.script = lambda seen: refusal if len(seen.record) > 3000 else order_in(seen)
    project.records({"a": "2 from Acme", "long": FILLER * 200 + "7 from Birch."})
    summary = project.run()
    assert (summary["mode"], project.column("qty")) == ("tool", {"a": 2, "long": 7})


def test_too_long_in_other_words_is_that_reason_when_splitting_is_off(project, provider):
    provider.replies(error(400, "prompt too long; exceeded max context length"))
    project.configure(model={"split": "off"})
    project.run()
    assert project.rejects()["a"]["reason"] == "too_long"


def test_an_output_limit_reached_as_a_400_is_truncated(project, provider):
    reached = error(400, "Could not finish the message because max_tokens or model output limit was reached.")
    provider.script = lambda seen: reached if seen.record == "2 from Acme" else order_in(seen)
    project.records(orders(4))
    assert (project.run()["accepted"], project.rejects()["r0002"]["reason"]) == (3, "truncated")


def drawn(alphabet, length):
    return "".join(random.Random(length).choices(alphabet, k=length))


# A text, and the tokens that a character of it takes.
DENSE = {
    "Chinese": (drawn("订单客户数量价格发票日期地址公司产品服务。", 8000), 0.7),
    "a table of numbers": (drawn("0123456789" * 2 + ",.| \n", 11000), 0.9),
    "Thai": (drawn("กขคงจฉชซญดตถทนบปผพ ", 5000), 0.6),
    "English": (FILLER * 500, 0.22),
    "just past the cut": (drawn("0123456789 ", 2600), 1),
}


def cutting_the_front(tokens_a_character, keeps):
    def answer(seen):
        tokens = 300 + int(len("".join(seen.user_texts)) * tokens_a_character)
        read = seen.record if tokens <= keeps else seen.record[-int(keeps / tokens_a_character) :]
        found = re.search(r"(\d+) from (\w+)", read)
        given = {"vendor": "Guessed", "qty": 1} if tokens > keeps else {"no_match": True}
        given = {"vendor": found[2], "qty": int(found[1])} if found else given
        return Says(calls=[("Order", given)], prompt_tokens=min(tokens, keeps))

    return answer


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("script", DENSE)
def test_a_prompt_that_is_cut_in_silence_is_noticed_and_split(project, provider, script):
    text, tokens_a_character = DENSE[script]
    provider.script = cutting_the_front(tokens_a_character, keeps=2050)
    project.records({"a": f"7 from Birch\n{text}"})
    project.run()
    assert project.column("vendor") == {"a": "Birch"}


def test_the_same_count_for_texts_of_different_lengths_is_a_sign_of_a_cut(project, provider):
    provider.script = cutting_the_front(1, keeps=3300)
    project.configure(run={"concurrency": 1})
    project.records({id: f"7 from Birch\n{drawn('abcdef ', length)}" for id, length in (("a", 3500), ("b", 4000))})
    summary = project.run()
    assert project.column("vendor") == {"a": "Birch", "b": "Birch"}
    assert "Redoing 1 record that scripted answered from a prompt" in summary["stderr"]
    assert (summary["accepted"], summary["models"]["scripted"]["accepted"], summary["stale"]) == (2, 2, 0)
    assert summary["replaced"] == 0
    assert project.run()["requests"] == 0


def test_an_honest_count_that_looks_like_a_cut_costs_one_test_and_no_split(project, provider):
    provider.script = lambda seen: Says(
        calls=[("Order", order_in(seen))], prompt_tokens=2050 if seen.cap > 100 else 2110
    )
    project.records({id: f"7 from Birch {id}\n{FILLER * 150}" for id in "abc"})
    summary = project.run()
    assert (summary["accepted"], summary["requests"]) == (3, 4)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("keeps", "length"), [(3000, 3500), (2700, 18_000)], ids=["round", "far too low"])
def test_a_cut_in_a_context_of_any_size_is_noticed_on_the_first_record(project, provider, keeps, length):
    provider.script = cutting_the_front(1, keeps)
    project.records({"a": f"7 from Birch\n{drawn('abcdefghijkl ', length)}"})
    project.run()
    assert project.column("vendor") == {"a": "Birch"}


def with_long_instructions(project, provider, words):
    def answer(seen):
        given = {"vendor": "Guessed", "qty": 1} if seen.tokens > 2050 else order_in(seen)
        return Says(calls=[("Order", given)], prompt_tokens=min(seen.tokens, 2050))

    provider.script = answer
    project.configure(instructions="Read it all. " * (words // 3))


def test_a_short_record_that_is_cut_behind_long_instructions_is_split(project, provider):
    with_long_instructions(project, provider, 1200)
    project.records({"a": f"7 from Birch\n{FILLER * 75}"})
    project.run()
    assert project.column("vendor") == {"a": "Birch"}


def test_instructions_that_alone_are_cut_stop_the_run(project, provider):
    with_long_instructions(project, provider, 6000)
    project.records(orders(3))
    summary = project.run(exit_code=1)
    assert (summary["pending"], "OLLAMA_CONTEXT_LENGTH" in summary["message"]) == (3, True)


def test_rules_of_dashes_that_take_few_tokens_are_no_cut(project, provider):
    provider.script = lambda seen: Says(calls=[("Order", order_in(seen))], prompt_tokens=700)
    project.records({"a": "7 from Birch\n" + ("-" * 120 + "\n") * 150})
    summary = project.run()
    assert (summary["accepted"], summary["requests"]) == (1, 1)
