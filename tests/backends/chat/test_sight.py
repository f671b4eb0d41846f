"""Whether a model sees, and what a server's refusal or silent drop of images leads to. The wordings are real ones."""

import json
from base64 import b64encode

import pytest

from extract.backends.chat.sight import has_digits
from extract.backends.http import Call, Reply
from extract.errors import StopReason
from extract.records import Accepted, Matters, Reason, Unread
from extract.tasks import Deferred
from tests.support.provider import order_in
from tests.support.seeing import digits_on, has_base64, is_a_sight_test, pages_in, scanned, seeing, sizes_in, tried
from tests.support.wire import TOKENS_OF_AN_IMAGE, Http, Says, error

_LLAMA = "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"
REFUSALS = {
    "OpenAI": error(
        400,
        "Invalid content type. image_url is only supported by certain models.",
        param="messages.[0].content.[1].type",
        code=None,
    ),
    "DeepSeek": error(
        400,
        "Failed to deserialize the JSON body into the target type: messages[0]: unknown variant `image_url`, "
        "expected `text`",
    ),
    "Groq": error(400, "messages[1].content must be a string"),
    "OpenRouter": error(404, "No endpoints found that support image input", code=404),
    "vLLM": error(400, "scripted is not a multimodal model"),
    "llama.cpp": error(500, _LLAMA),
    "Ollama 400": error(400, "Multimodal data provided, but model does not support multimodal requests."),
    "Ollama 500": error(500, "Multimodal data provided, but model does not support multimodal requests."),
    "Ollama nested": Http(500, {"error": json.dumps({"error": {"code": 500, "message": _LLAMA}})}),
}
UNKNOWN_REFUSALS = {
    "400": error(400, "invalid message format"),
    "404": Http(404),
    "500": error(500, "boom"),
    "502": error(502, "upstream error"),
}
DROPS = {
    "marked": Says("I only see the text [Unsupported Image]."),
    "guessed": Says("0"),
    "as if asked about a record": Says('{"vendor": "Acme 1357", "qty": 24689}'),
    "declined": Says("I cannot help.", finish="refusal"),
}
ORDERS = [scanned(f"{number} from Acme", id=str(number)) for number in range(1, 7)]


def quantities(outcomes):
    return [outcome.result.values["qty"] for outcome in outcomes]


def with_images(provider):
    return [seen for seen in provider.requests if seen.images and not is_a_sight_test(seen)]


@pytest.mark.parametrize("name", [*REFUSALS, *UNKNOWN_REFUSALS, *DROPS])
def test_a_model_that_refuses_or_drops_images_gets_the_text(project, provider, caplog, name):
    reply = (REFUSALS | UNKNOWN_REFUSALS | DROPS)[name]
    provider.script = lambda seen: reply if seen.images else order_in(seen)
    outcomes, models = tried(project, *ORDERS)
    assert quantities(outcomes) == [1, 2, 3, 4, 5, 6]
    assert (models.account.mode, models.stop_signal.stop, with_images(provider)) == ("tool", None, [])
    assert [len(outcome.attempts) for outcome in outcomes] == [1] * 6
    assert name in UNKNOWN_REFUSALS or len(provider.requests) == 7
    (line,) = caplog.messages
    assert line.startswith("scripted does not see images, so it gets only the text")
    assert not has_base64(line)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_one_test_serves_all_records_and_each_then_goes_alone_with_its_image(project, provider, api):
    project.configure(model={"api": api, "records_per_request": 5, "price": {"input": 1, "output": 1}})
    provider.script = seeing()
    outcomes, models = tried(project, *ORDERS)
    assert quantities(outcomes) == [1, 2, 3, 4, 5, 6]
    assert [sizes_in(seen) for seen in provider.requests] == [[(512, 256)], *[[(200, 280)]] * 6]
    assert [len(outcome.attempts) for outcome in outcomes] == [1] * 6
    assert models.spending.total.cost == pytest.approx(sum(seen.tokens + 20 for seen in provider.requests) / 1e6)


@pytest.mark.parametrize(
    "trouble",
    [error(429, "Slow down"), error(503, "Overloaded"), error(500, "boom"), error(400, "Hiccup")],
    ids=["429", "503", "500", "400"],
)
@pytest.mark.quick_cases(2)
def test_passing_trouble_during_the_test_is_not_taken_for_blindness(project, provider, trouble):
    provider.script = lambda seen: trouble if len(provider.requests) <= 4 else seeing()(seen)
    outcomes, models = tried(project, *ORDERS[:2])
    assert (quantities(outcomes), len(with_images(provider)), models.account.mode) == ([1, 2], 2, "tool")


@pytest.mark.parametrize("status", [400, 404, 500])
def test_an_endpoint_that_answers_only_about_records_gets_the_text(project, provider, status):
    provider.script = lambda seen: order_in(seen) if seen.tools else error(status, "unexpected request")
    outcomes, models = tried(project, *ORDERS[:2])
    assert (quantities(outcomes), models.account.mode, models.stop_signal.stop) == ([1, 2], "tool", None)


def test_an_outage_during_the_test_leaves_the_record_pending(project, provider, caplog):
    provider.script = lambda seen: error(503, "Overloaded")
    (outcome,), models = tried(project, ORDERS[0])
    assert isinstance(outcome.result, Deferred)
    assert "Overloaded" in str(models.stop_signal.stop)
    assert (models.first.backend.sight.sees, caplog.messages) == (None, [])


def test_a_bad_key_stops_the_run_at_the_first_test(project, provider):
    provider.key = "right"
    _, models = tried(project, *ORDERS)
    assert (models.stop_signal.stop.stop_reason, len(provider.requests)) == (StopReason.AUTH, 1)


def test_the_test_finds_an_output_limit_that_the_endpoint_takes(project, provider):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    provider.context = 4000
    provider.script = lambda seen: refusal if "max_tokens" in seen.body else seeing()(seen)
    (outcome,), _ = tried(project, ORDERS[0])
    assert outcome.seen


@pytest.mark.parametrize("first", ["reasoning", "misreading"])
def test_a_model_that_ran_out_of_room_or_misread_one_digit_gets_a_second_test(project, provider, first):
    def script(seen):
        if len(provider.requests) > 1:
            return seeing()(seen)
        if first == "reasoning":
            return Says(finish="length", output_tokens=seen.cap)
        return Says(digits_on(seen.images[0])[:4] + "0")

    provider.script = script
    (outcome,), _ = tried(project, ORDERS[0])
    assert outcome.seen
    assert (provider.requests[1].cap > provider.requests[0].cap) is (first == "reasoning")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((Reply(text), True) for text in ("48215", " 4 8 2 1 5.", "48,215", "The 5 digits: **4, 8, 2, 1 and 5**")),
        (Reply("Four, eight, two, one, five"), True),
        (Reply("1. 4\n2. 8\n3. 2\n4. 1\n5. 5"), True),
        (Reply(calls=[Call("1", "answer", {"digits": [4, 8, 2, 1, 5]})]), True),
        (Reply(message={"reasoning_content": "It shows 48215, so"}), True),
        *((Reply(text), False) for text in ("", "48216", "0123456789", "51284")),
    ],
)
def test_any_form_of_the_digits_counts(reply, expected):
    assert has_digits(reply, "48215") is expected


@pytest.mark.parametrize("name", ["OpenRouter", "llama.cpp"])
def test_a_server_that_passes_the_test_and_then_refuses_images_gets_the_text(project, provider, name):
    provider.script = seeing(lambda seen: REFUSALS[name] if seen.images else order_in(seen))
    outcomes, models = tried(project, *ORDERS[:3])
    assert (quantities(outcomes), models.account.mode, models.stop_signal.stop) == ([1, 2, 3], "tool", None)
    assert not any(outcome.seen for outcome in outcomes)


LONG = scanned("2 from Acme", *(f"Page {number} of the terms" for number in range(2, 8)))


@pytest.mark.parametrize(
    ("refusal", "most", "groups"),
    [
        (error(400, "At most 3 image(s) may be provided in one prompt."), 3, [3, 3, 1]),
        (error(400, "Too many images provided.  This model supports up to 5 images"), 5, [5, 2]),
        (error(413, "Request Entity Too Large", code="request_too_large"), 4, [4, 3]),
        (Http(413, "<html><title>413 Request Entity Too Large</title></html>"), 2, [2, 2, 2, 1]),
        (error(400, "This model's maximum context length is 9000 tokens."), 4, [4, 3]),
        (error(400, "Bad request"), 4, [4, 3]),
    ],
    ids=["vLLM", "Groq's count", "Groq's size", "a proxy", "the context", "no cause"],
)
@pytest.mark.quick_cases(3)
def test_too_many_images_have_the_record_split_by_page(project, provider, refusal, most, groups):
    provider.script = seeing(lambda seen: refusal if len(seen.images) > most else order_in(seen))
    (outcome,), models = tried(project, LONG)
    assert (quantities([outcome]), models.account.mode, outcome.seen) == ([2], "tool", ((0, len(LONG.text)),))
    assert refusal.status != 413 or all(seen.images for seen in provider.requests)
    answered = sorted((pages_in(seen), seen.record) for seen in with_images(provider) if len(seen.images) <= most)
    assert [len(pages) for pages, _ in answered] == groups
    assert [page for pages, _ in answered for page in pages] == [1, 2, 3, 4, 5, 6, 7]
    for pages, text in answered:
        assert [page for page in range(2, 8) if f"Page {page} " in text] == [page for page in pages if page > 1]


def test_an_image_that_is_too_large_is_drawn_smaller_and_in_the_end_left_out(project, provider):
    def script(seen):
        if not seen.images or (seen.record.startswith("1") and sizes_in(seen)[0][0] <= 100):
            return order_in(seen)
        return error(400, f"image exceeds 5 MB maximum: ...{b64encode(seen.images[0]).decode()[99:]}")

    provider.script = seeing(script)
    outcomes, _ = tried(project, *ORDERS[:2])
    assert (quantities(outcomes), [bool(outcome.seen) for outcome in outcomes]) == ([1, 2], [True, False])
    tries = [sizes_in(seen) for seen in provider.requests if seen.record.startswith("2")]
    assert tries == [[(200, 280)], [(140, 196)], [(100, 140)], []]
    assert not has_base64(repr([outcome.attempts for outcome in outcomes]))


def ollama(context, tokens_of_an_image, whole):
    """Drops a message's parts from the front until it fits, at 768 tokens an image. `whole` gets what lost none."""

    def script(seen):
        content = seen.turns[1]["content"]
        parts = [len(part["text"]) // 4 if "text" in part else None for part in content[:-1]] if seen.images else []
        rest = seen.tokens - TOKENS_OF_AN_IMAGE * len(seen.images) - sum(filter(None, parts)) - 9 * len(parts)
        while parts and rest + sum(part or 768 for part in parts) > context:
            parts.pop(0)
        if parts.count(None) == len(seen.images):
            whole.update(pages_in(seen))
        answer = order_in(seen) if parts.count(None) == len(seen.images) else {"vendor": "Wrong", "qty": 0}
        count = rest + sum(part or tokens_of_an_image for part in parts)
        return Says(calls=[(seen.tools[0]["name"], answer)], prompt_tokens=count)

    return seeing(script)


@pytest.mark.parametrize("tokens_of_an_image", [256, 768, 1000])
@pytest.mark.quick_cases(1)
def test_pages_that_a_server_drops_in_silence_are_sent_again_in_parts(project, provider, tokens_of_an_image):
    provider.script = ollama(4096, tokens_of_an_image, whole := set())
    (outcome,), _ = tried(project, LONG)
    assert (outcome.result.values["vendor"], whole) == ("Acme", {1, 2, 3, 4, 5, 6, 7})
    assert "dropped the start of a request with 7 images" in outcome.attempts[0].error


@pytest.mark.parametrize(("tokens_of_an_image", "tests"), [(85, 1), (256, 1), (2500, 0)])
@pytest.mark.quick_cases(1)
def test_an_honest_server_is_not_accused_however_it_counts_images(project, provider, tokens_of_an_image, tests):
    provider.script = ollama(32_000, tokens_of_an_image, set())
    outcomes, _ = tried(project, LONG, LONG, LONG)
    assert [(outcome.parts, len(outcome.attempts)) for outcome in outcomes] == [((), 1)] * 3
    assert len(with_images(provider)) == 3 + tests


def test_always_stops_the_run_for_a_model_that_does_not_see(project, provider):
    project.configure(model={"images": "always"})
    provider.script = lambda seen: REFUSALS["vLLM"]
    _, models = tried(project, *ORDERS)
    told = str(models.stop_signal.stop)
    assert "not a multimodal model" in told
    assert 'set `model.images` to "auto"' in told
    assert len(provider.requests) == 1


def test_always_stops_the_run_for_the_embedded_model(project):
    project.configure(model={"name": "local:a/b", "base_url": None, "images": "always"})
    _, models = tried(project, ORDERS[0])
    assert "local:a/b does not see images: it takes only text" in str(models.stop_signal.stop)


def test_off_sends_neither_an_image_nor_a_test_even_to_a_fallback(project, provider):
    project.configure(model={"images": "off"}, fallback=[{"name": "seer", "base_url": provider.url}])
    (order, photo), _ = tried(project, ORDERS[0], scanned("[Picture]"))
    assert isinstance(order.result, Accepted)
    assert (photo.result.reason, [seen.images for seen in provider.requests]) == (Reason.INCOMPLETE, [[]])


@pytest.mark.parametrize("fallback_sees", [True, False])
def test_writing_that_ocr_could_not_read_goes_to_a_fallback_that_sees(project, provider, fallback_sees):
    project.configure(model={"images": "off"}, fallback=[{"name": "seer", "base_url": provider.url, "images": "auto"}])
    provider.script = seeing() if fallback_sees else lambda seen: DROPS["marked"] if seen.images else order_in(seen)
    (handwritten := scanned("2 from Acme")).unread = (Unread("Page 1 has handwriting.", Matters.UNLESS_SEEN),)
    (outcome,), _ = tried(project, handwritten)
    expected = ("seer", "accepted") if fallback_sees else ("scripted", "rejected")
    assert (outcome.model, outcome.state, outcome.result.answer["qty"], len(provider.requests)) == (*expected, 2, 2)


def test_what_only_a_picture_shows_goes_to_the_fallback_that_sees_with_no_request_before(project, provider):
    project.configure(fallback=[{"name": "seer", "base_url": provider.url}])
    seer = seeing(lambda seen: {"vendor": "Acme", "qty": 9})
    provider.script = lambda seen: seer(seen) if seen.body["model"] == "seer" else DROPS["marked"]
    (outcome,), _ = tried(project, scanned("[Picture]"))
    assert (outcome.model, quantities([outcome])) == ("seer", [9])
    asked = [(seen.body["model"], is_a_sight_test(seen)) for seen in provider.requests]
    assert asked == [("scripted", True), ("seer", True), ("seer", False)]


@pytest.mark.parametrize("images", ["auto", "always"])
def test_a_page_whose_file_is_gone_goes_as_text_unless_images_are_always_wanted(project, provider, images):
    project.configure(model={"images": images})
    provider.script = seeing()
    (gone := scanned("2 from Acme")).files = None
    (outcome,), _ = tried(project, gone)
    assert not outcome.seen
    if images == "auto":
        assert quantities([outcome]) == [2]
    else:
        assert "incomplete: A page cannot go to the model as an image: its file" in outcome.result.with_reason
