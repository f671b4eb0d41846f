"""Messages name a setting or a flag as their caller writes it, and leave everybody else's words alone."""

import logging

import pytest
from pydantic import BaseModel, field_validator

import extract
from tests.support.frames import Order, texts
from tests.support.wire import error

LIKE_OUR_NAMES = "`model.name` or --model, --refresh, `run.max_cost` under [run], extract show"


def test_a_columns_name_is_quoted_as_it_is_in_an_error(apply):
    with pytest.raises(extract.InputError) as caught:
        apply([{LIKE_OUR_NAMES: "2 from Acme"}], Order)
    assert str(caught.value) == (
        f"`data` has no column `text`. It has: {LIKE_OUR_NAMES}. "
        f'Name the one to extract from, as in text="{LIKE_OUR_NAMES}".'
    )


def test_a_providers_words_are_quoted_as_they_are_beside_the_callers_keywords(apply, provider, caplog):
    provider.script = lambda seen: error(404, f"The model does not exist: {LIKE_OUR_NAMES}", code="model_not_found")
    summary = apply(texts(1), Order).summary
    for told in (summary.message, summary.warnings[0], caplog.text):
        assert f"{LIKE_OUR_NAMES}\nCheck `model`, `api` and `base_url`" in told
        assert "That command needs" not in told


def test_what_a_validator_logs_is_left_as_it_is(apply, caplog):
    class Noisy(BaseModel):
        vendor: str

        @field_validator("vendor")
        @classmethod
        def noted(cls, name):
            logging.getLogger("extract").warning(LIKE_OUR_NAMES)
            return name

    assert apply(texts(1), Noisy).summary.warnings == caplog.messages == [LIKE_OUR_NAMES]


def test_a_stop_that_the_databases_own_thread_makes_names_the_keyword(apply, provider, db_project):
    provider.script = lambda seen: {"vendor": "Acme"}
    stored = {"database": db_project.database, "id": "text"}
    summary = apply(texts(60), Order, max_reject_rate=0.5, max_attempts=1, concurrency=1, **stored).summary
    assert (summary.stop_reason, summary.pending > 0) == ("reject_rate", True)
    assert "more than `max_reject_rate` (0.5). See why with `result.rejects`" in summary.message
